import { programIsWritable } from '../../messages/upstream.ts';
import { EffectivePolicy } from '../effective.ts';
import { type AuthContext, isDenial } from '../effects.ts';
import { judgeWrite } from '../judge-paths.ts';
import { patternSet } from '../patterns.ts';
import type { Permissions } from '../permissions.ts';
import { isProtected, type ProtectedPlaces } from '../protected.ts';
import type { KeyPath, ServerSettings } from '../schema.ts';
import type { LintRule } from './rule.ts';

const SCRIPT = /\.([cm]?[jt]sx?|py[cz]?|rb|pl|php|lua|(ba|z)?sh|ps1|jar|go|wasm|node|so|dll|exe)$/i;
const INTERPRETER = /^(node|deno|bun|tsx|ts-node|python[\d.]*|ruby|perl|php|(ba|z|da)?sh|env)$/;
// These launchers look in the project for what to run, before anywhere else.
const LAUNCHER = /^(npx|npm|pnpm|pnpx|yarn|bunx)$/;
// Followed by `run`, these build or install what the project's manifest says.
const MANIFESTS = new Map([
  ...['uv', 'poetry', 'pdm', 'hatch'].map((name): [string, string] => [name, 'pyproject.toml']),
  ['pipenv', 'Pipfile'],
  ['bun', 'package.json'],
  ['cargo', 'Cargo.toml'],
]);
// With one of these, the manifest is another folder's, or none.
const ELSEWHERE = /^(--directory|--project|--no-project|--manifest-path|--cwd|-C)$/;

/** Lists the paths that decide what the program does. Other paths among its arguments are its data. */
function codeOf({ command = '', args = [], env = {} }: ServerSettings, expand: (value: string) => string): string[] {
  const wordsIn = (value: string) => [value, ...value.split(/[\s=;&|"']+/)].filter(Boolean);
  const program = expand(command);
  const name = program.slice(program.lastIndexOf('/') + 1);
  const words = args.map(expand).flatMap(wordsIn);
  const [first] = words.filter((word) => !word.startsWith('-'));
  const module = args.includes('-m') ? args[args.indexOf('-m') + 1]?.replaceAll('.', '/') : undefined;
  const runsProject = words.includes('run') && !words.some((word) => ELSEWHERE.test(word));
  const manifest = runsProject && MANIFESTS.get(name);
  const searched = expand(env.PATH ?? '').split(':');
  return [
    ...(program.includes('/') ? [program] : env.PATH ? searched.map((folder) => `${folder || '.'}/${program}`) : []),
    ...[...words, ...Object.values(env).map(expand).flatMap(wordsIn)].filter((word) => SCRIPT.test(word)),
    ...(INTERPRETER.test(name) && first && !/\s/.test(first) ? [first] : []),
    ...(INTERPRETER.test(name) && module ? [`${module}.py`, `${module}/__init__.py`] : []),
    ...(LAUNCHER.test(name) ? ['package.json', '.npmrc', `node_modules/.bin/${first}`] : []),
    ...(manifest ? [manifest] : []),
  ];
}

/** Tests whether the role can write a path: by a file tool, by a command's `write_paths`, or as kept output. */
function canWrite(permissions: Permissions, protectedPlaces: ProtectedPlaces, path: string): boolean {
  if (isProtected(protectedPlaces, 'write', path)) return false;
  const auth: AuthContext = {
    policy: new EffectivePolicy(permissions),
    protectedPlaces,
    mode: 'standard',
    tasks: [],
    work: 'open',
  };
  if (!judgeWrite(auth, permissions, { real: path, label: path }).some(isDenial)) return true;
  const ofCommands = permissions.commands.flatMap(({ writePaths, outputPaths }) => [...writePaths, ...outputPaths]);
  return patternSet('allow', [...ofCommands, ...permissions.sandbox.outputPaths]).covers(path);
}

/** Flags a server or notify command that an agent can write. They run unconfined, so it could run anything, unasked. */
export const writablePrograms: LintRule = function* ({ policy, everyone, locate, expand, protectedPlaces }) {
  const { servers = {}, approval } = policy.data;
  const programs: [KeyPath, ServerSettings | undefined][] = [
    ...Object.entries(servers).map(([name, server]): [KeyPath, ServerSettings] => [['servers', name], server]),
    [['approval', 'notify'], approval.notify],
  ];
  for (const [at, settings] of programs) {
    if (!settings?.command) continue;
    for (const path of codeOf(settings, expand).flatMap(locate)) {
      const writer = everyone.find((permissions) => canWrite(permissions, protectedPlaces, path));
      if (!writer) continue;
      const text = programIsWritable(at.join('.'), path, writer.role);
      yield { code: 'program_writable', line: policy.ruleAt(at).line, text, isError: true };
      break;
    }
  }
};
