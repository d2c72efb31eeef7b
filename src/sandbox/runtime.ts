import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join, relative } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { attempt, Problem } from '../base/problem.ts';
import { Turns } from '../base/turns.ts';
import { quoted, requireProgram, searchPath } from '../files/programs.ts';
import { clearTree, removeTree, statsAt, within } from '../files/walk.ts';
import { didNotStart } from '../messages/sandbox.ts';
import { proxyVariables } from '../network/proxy-variables.ts';
import { ENVIRONMENTS } from '../toolchains/python.ts';
import type { LaunchSpec } from './launch.ts';
import { hoistedDependencies } from './machine.ts';
import { macosSettings } from './macos.ts';
import { type Launch, shellArgv } from './process.ts';
import { filesNamingRoot, relocate, replacePath } from './relocate.ts';
import { wrapBehindProxy } from './runtime-proxy.ts';

const PACKAGE = '@anthropic-ai/sandbox-runtime';

// The runtime names its proxy in `http_proxy`. It would also exempt private addresses, which only the proxy reaches.
const PROXY_VARIABLES = Object.entries(proxyVariables('$http_proxy')).map(([name, value]) => `${name}="${value}"`);

// The runtime tells Java of its proxy there, and on macOS to use IPv4, without which loopback is refused.
const JAVA_OPTIONS = '${JAVA_TOOL_OPTIONS:+"JAVA_TOOL_OPTIONS=$JAVA_TOOL_OPTIONS"}';

/** Lists the whole machine. The runtime takes `/` to mean the folders in it, so the files there are named too. */
function wholeMachine(): string[] {
  const files = readdirSync('/', { withFileTypes: true }).filter((entry) => entry.isFile());
  return ['/', ...files.map(({ name }) => `/${name}`)];
}

/** Opens a toolchain that holds the real project piece by piece around it, as nothing is mounted over that here. */
function without(root: string, path: string): string[] {
  if (path === root) return [];
  if (!within(path, root)) return [path];
  const entries = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isFile() || entry.isDirectory());
  return entries.flatMap(({ name }) => without(root, join(path, name)));
}

/** Finds the runtime's main file, if it is installed. */
export const runtimeEntry = () => attempt(() => createRequire(import.meta.url).resolve(PACKAGE));

// Some of the runtime's settings hold for the whole process, so commands are wrapped one at a time.
const wrapping = new Turns();

/**
 * Makes the working copy work at its own path, as nothing is mounted here. Returns the way to change it back.
 * Commands take turns under this back end, so none is running meanwhile.
 */
function adapt({ root, files, dependencies, binds, moved = [] }: LaunchSpec): () => void {
  const links = binds.flatMap(({ source, target }) =>
    within(root, target) ? [[source, join(files, relative(root, target))] as const] : [],
  );
  const modes = links.map(([, place]) => statsAt(place)?.mode);
  // A command can make an environment too.
  const scripts = () =>
    [...new Set([...ENVIRONMENTS, ...dependencies])].flatMap((folder) => filesNamingRoot(files, folder));
  for (const [source, place] of links) {
    removeTree(place);
    symlinkSync(source, place);
  }
  relocate(files, scripts(), root, files);
  for (const { file, from, to } of moved) relocate(files, [file], from, to);
  return () => {
    for (const [index, [, place]] of links.entries()) {
      removeTree(place);
      if (modes[index]) mkdirSync(place, modes[index]);
    }
    relocate(files, scripts(), files, root);
    for (const { file, from, to } of moved) relocate(files, [file], to, from);
  };
}

/** Links the `node_modules` above the project in above the copy, if that lies as deep. Returns the links. */
function linkHoisted({ root, files }: LaunchSpec): string[] {
  return (files.endsWith(root) ? hoistedDependencies(root) : []).map((folder) => {
    const link = join(files.slice(0, -root.length), folder);
    removeTree(link);
    symlinkSync(folder, link);
    return link;
  });
}

/** Starts a command under sandbox-runtime, where it sees the working copy at the copy's own path. */
export async function runtimeLaunch(spec: LaunchSpec): Promise<Launch> {
  const { root, linkedRoot = root, files, scratch, stateFolder, machine, network, binds, judge, home, tmp } = spec;
  const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime').catch((cause) => {
    throw new Problem('sandbox_failed', didNotStart(`${PACKAGE} is not installed`), { cause });
  });
  const mapped = (content: string) => replacePath(replacePath(content, linkedRoot, root), root, files);
  const macos = process.platform === 'darwin' ? macosSettings(spec) : undefined;

  // The variables go in a file, because arguments are public and the runtime adds variables of its own.
  const variables = join(scratch, 'variables');
  const assignments = Object.entries({ ...spec.environment, HOME: home, TMPDIR: tmp, ...macos?.variables });
  const exports = assignments.map(([name, value]) => `export ${quoted(`${name}=${mapped(value)}`)}\n`);
  writeFileSync(variables, exports.join(''), { mode: 0o600 });
  const bash = requireProgram('bash', root);
  const shell = shellArgv(root, mapped(spec.cwd), mapped(spec.script), spec.setup);
  const start = [bash, '--norc', '-c', '. "$0" && exec "$@"', variables, ...shell].map(quoted);
  const command = ['exec /usr/bin/env -i', JAVA_OPTIONS, ...(judge ? PROXY_VARIABLES : []), ...start].join(' ');

  const helpers = join(dirname(createRequire(import.meta.url).resolve(`${PACKAGE}/package.json`)), 'vendor');
  const toolchains = machine.mounts.flatMap((path) => without(root, path));
  const own = [files, home, macos?.tmp ?? tmp];
  const filesystem = {
    denyRead: [
      ...(macos?.closed ?? wholeMachine()),
      ...[root, stateFolder].filter((path) => within('/usr', path)),
      ...machine.covered,
    ],
    allowRead: [
      ...toolchains,
      ...machine.links.keys(),
      helpers,
      variables,
      ...linkHoisted(spec),
      ...own,
      ...(macos?.open ?? []),
      ...binds.map(({ source }) => source),
    ],
    allowWrite: [...own, ...(macos?.open ?? []), ...binds.flatMap(({ source, writable }) => (writable ? source : []))],
    // The runtime opens these to every sandbox on the machine.
    denyWrite: ['/tmp/claude', '/private/tmp/claude'],
  };
  const PATH = searchPath()
    .filter((folder) => !within(root, folder))
    .join(delimiter);
  const launchOf = (wrapped: string, cleanUp: () => void) => {
    const changeBack = adapt(spec);
    return {
      argv: [bash, '--norc', '-c', `exec ${wrapped}`],
      environment: { PATH },
      cleanUp() {
        cleanUp();
        // The command may have closed its copy to us, and the next scan tells what it left.
        attempt(changeBack);
        if (macos) void clearTree(macos.tmp).catch(() => {});
      },
    };
  };
  // Linux cannot allow sockets by path, and needs not: only the command's own folders are in sight.
  const sockets = macos ? { allowUnixSockets: own } : { allowAllUnixSockets: true };
  const local = { allowLocalBinding: true, ...sockets };
  const noDomains = { allowedDomains: [], deniedDomains: [] };
  const config = { network: local, filesystem, enableWeakerNetworkIsolation: macos?.trustService };
  if (judge) {
    const withProxy = { ...config, network: { ...local, ...noDomains } };
    const request = { module: runtimeEntry() ?? PACKAGE, config: withProxy, command, shell: bash };
    const { wrapped, cleanUp } = await wrapBehindProxy(request, judge, { cwd: scratch, PATH });
    return launchOf(wrapped, cleanUp);
  }
  // Here the runtime is never initialised, so it starts no proxy: a list of domains cuts the network off whole.
  const wrapped = await wrapping.run(async () => {
    SandboxManager.updateConfig(config as SandboxRuntimeConfig);
    return SandboxManager.wrapWithSandbox(command, bash, { filesystem, ...(network ? {} : { network: noDomains }) });
  });
  return launchOf(wrapped, () => SandboxManager.cleanupAfterCommand());
}
