import { ALLOWED_TOOLS_FILE, POLICY_FILE } from './names.ts';
import { foldCase, folded, patternSet } from './patterns.ts';

/** Lists the files through which a writer could switch the guard off. */
export const PROTECTED_NAMES = [
  POLICY_FILE,
  '.git',
  ALLOWED_TOOLS_FILE,
  '.mcp.json',
  '.claude',
  '.codex',
  '.gemini',
  '.opencode',
  'opencode.json',
  'opencode.jsonc',
  '.cursor',
  '.vscode/mcp.json',
];

/** Lists the files that other programs act on later, outside any sandbox. */
const ACTING_LATER = [
  ...['package.json', '.npmrc', '.yarnrc', '.yarnrc.yml', '.pnpmfile.cjs', 'Makefile', '.envrc', 'mise.toml'],
  ...['.github/workflows', '.github/actions', '.gitea/workflows', '.forgejo/workflows', '.gitlab-ci.yml'],
  ...['.circleci', '.buildkite', '.ci', 'Jenkinsfile', 'azure-pipelines.yml', 'bitbucket-pipelines.yml'],
  ...['.husky', '.githooks', '.pre-commit-config.yaml', 'lefthook.yml', '.gitattributes', '.gitmodules'],
  ...['.vscode', '.idea', '.zed', '.devcontainer', '*.code-workspace'],
  ...['AGENTS.md', 'CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md', '.cursorrules', '.github/copilot-instructions.md'],
];

/** Names the folder where files wait while a change is applied. */
export const sideFolderName = (tag: string) => `.duckgate-${tag}.tmp`;
/** Names a file that a change or an undo could not put in its place, saved beside it for the person. */
export const savedName = (name: string, tag: string) => `${[...name].slice(0, 40).join('')}.duckgate-${tag}.saved`;
// A side folder or a saved file may hold what is denied under its own name.
const SET_ASIDE = [sideFolderName('*'), savedName('*', '*')];

const atAnyDepth = (names: readonly string[]) =>
  patternSet(
    'deny',
    names.map((name) => `**/${name}`),
  );
const unwritable = atAnyDepth([...PROTECTED_NAMES, ...SET_ASIDE]);
const unreadable = atAnyDepth(['.git', ...SET_ASIDE]);
const actingLater = atAnyDepth(ACTING_LATER);

/** Lists the places, from the root, that are protected for what they are, whatever their name. */
export interface ProtectedPlaces {
  readonly unreadable: readonly string[];
  readonly unwritable: readonly string[];
}

function within(places: readonly string[], path: string): boolean {
  if (places.length === 0) return false;
  const inner = `${folded(path)}/`;
  return places.some((place) => place === '' || inner.startsWith(`${folded(place)}/`));
}

export function isProtected(places: ProtectedPlaces, access: 'read' | 'write', path: string): boolean {
  if (within(places.unreadable, path)) return true;
  return access === 'read' ? unreadable.covers(path) : unwritable.covers(path) || within(places.unwritable, path);
}

/** Lists the protected files that a symlink at `path` would supply, as one named `.vscode` supplies `mcp.json`. */
export function protectedThrough(path: string): string[] {
  const name = foldCase(path.slice(path.lastIndexOf('/') + 1));
  return PROTECTED_NAMES.filter((each) => each.startsWith(`${name}/`)).map((each) => path + each.slice(name.length));
}

export const actsLater = (path: string) => actingLater.covers(path);
