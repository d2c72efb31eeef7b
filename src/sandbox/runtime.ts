import { lstatSync, readdirSync, readFileSync, type Stats, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { Problem } from '../base/problem.ts';
import { didNotStart } from '../messages/sandbox.ts';
import { CopyLayer } from './copy.ts';
import type { LaunchSpec, Writes } from './layer.ts';
import { PNPM_RECORD, type PnpmStore } from './pnpm.ts';
import { type Launch, shellArgv } from './process.ts';
import { quoted, requireProgram, searchPath } from './programs.ts';
import { wrapBehindProxy } from './runtime-proxy.ts';
import { hoistedDependencies } from './toolchains.ts';
import { lookupIn, removeTree, within } from './tree.ts';
import type { View } from './view.ts';

const PACKAGE = '@anthropic-ai/sandbox-runtime';
// macOS programs read all over the system, so there the places that hold people's files are closed instead.
const PERSONAL_ON_MACOS = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', '/private/var/root'];

// The runtime names its proxy in `http_proxy`. It would also exempt private addresses, which only the proxy reaches.
const PROXY_VARIABLES = [
  ...['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY', 'YARN_HTTPS_PROXY'].map(
    (name) => `${name}="$http_proxy"`,
  ),
  ...['no_proxy', 'NO_PROXY'].map((name) => `${name}=localhost,127.0.0.1,::1`),
  'NODE_USE_ENV_PROXY=1',
];

/** The runtime takes `/` to mean the folders in it, so the files there are named too. */
function wholeMachine(): string[] {
  const files = readdirSync('/', { withFileTypes: true }).filter((entry) => entry.isFile());
  return ['/', ...files.map(({ name }) => `/${name}`)];
}

/** Nothing is mounted over the real project here, so a toolchain that holds it is opened piece by piece around it. */
function without(root: string, path: string): string[] {
  if (path === root) return [];
  if (!within(path, root)) return [path];
  const entries = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isFile() || entry.isDirectory());
  return entries.flatMap(({ name }) => without(root, join(path, name)));
}

/** Replaces a folder's path where it stands whole, not where it is part of another. */
export function replacePath(content: string, from: string, to: string): string {
  const pattern = new RegExp(`(?<![\\w.-])${from.replace(/[^\w/]/g, '\\$&')}(?![\\w.-])`, 'g');
  return content.replace(pattern, () => to);
}

/** Makes pnpm's record in the tree `files` name another store. Returns its stats, if there is one. */
function rewriteRecord(files: string, from: string, to: string): Stats | undefined {
  if (!lookupIn(files)(PNPM_RECORD)?.isFile()) return undefined;
  const place = join(files, PNPM_RECORD);
  const content = replacePath(readFileSync(place, 'utf8'), from, to);
  // It may be read-only, or share its content with another name.
  removeTree(place);
  writeFileSync(place, content, { flag: 'wx' });
  return lstatSync(place);
}

/** The copy under sandbox-runtime, which mounts nothing: the command sees the copy at the copy's own path. */
export class RuntimeLayer extends CopyLayer {
  readonly alias = this.files;
  private pnpmStore: PnpmStore | undefined;

  /** The copy lies as deep as the project, so that relative paths to what is above it can be made to work. */
  constructor(folder: string, root: string) {
    super(folder, root, hoistedDependencies(root).length > 0 ? root : undefined);
  }

  override async takeWrites(view: View, into: string): Promise<Writes> {
    const { written, removed } = await super.takeWrites(view, into);
    const record = this.pnpmStore && rewriteRecord(into, this.pnpmStore.own, this.pnpmStore.path);
    return { written: record ? new Map([...written, [PNPM_RECORD, record]]) : written, removed };
  }

  override async launch(spec: LaunchSpec): Promise<Launch> {
    const { root, stateFolder, machine, network, binds, judge, pnpmStore, home, tmp } = spec;
    const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime').catch((cause) => {
      throw new Problem('sandbox_failed', didNotStart(`${PACKAGE} is not installed`), { cause });
    });
    const mapped = (content: string) => replacePath(content, root, this.files);
    for (const { source, target } of binds) if (within(root, target)) this.link(relative(root, target), source);
    const above = join(this.folder, 'copy');
    const hoisted = this.files === join(above, root) ? hoistedDependencies(root) : [];
    for (const folder of hoisted) {
      removeTree(join(above, folder));
      symlinkSync(folder, join(above, folder));
    }
    this.pnpmStore = pnpmStore;
    const record = pnpmStore && rewriteRecord(this.files, pnpmStore.path, pnpmStore.own);
    if (record) this.remember(PNPM_RECORD, record);

    // A file, because arguments are public and the runtime adds variables of its own.
    const variables = join(this.folder, 'variables');
    const assignments = Object.entries({ ...spec.environment, HOME: home, TMPDIR: tmp });
    const exports = assignments.map(([name, value]) => `export ${quoted(`${name}=${mapped(value)}`)}\n`);
    writeFileSync(variables, exports.join(''), { mode: 0o600 });
    const bash = requireProgram('bash', root);
    const shell = shellArgv(root, mapped(spec.cwd), mapped(spec.script), spec.setup);
    const start = [bash, '--norc', '-c', '. "$0" && exec "$@"', variables, ...shell].map(quoted);
    const command = ['exec /usr/bin/env -i', ...(judge ? PROXY_VARIABLES : []), ...start].join(' ');

    const helpers = join(dirname(createRequire(import.meta.url).resolve(`${PACKAGE}/package.json`)), 'vendor');
    const closed =
      process.platform === 'darwin' ? [...PERSONAL_ON_MACOS, homedir(), root, stateFolder] : wholeMachine();
    const toolchains = machine.mounts.flatMap((path) => without(root, path));
    const own = [this.files, home, tmp, ...(pnpmStore ? [pnpmStore.own] : [])];
    const filesystem = {
      denyRead: [...closed, ...[root, stateFolder].filter((path) => within('/usr', path))],
      allowRead: [
        ...toolchains,
        ...machine.links.keys(),
        helpers,
        variables,
        ...hoisted.map((folder) => join(above, folder)),
        ...own,
        ...binds.map(({ source }) => source),
      ],
      allowWrite: [...own, ...binds.flatMap(({ source, writable }) => (writable ? source : []))],
      // The runtime opens these to every sandbox on the machine.
      denyWrite: ['/tmp/claude', '/private/tmp/claude'],
    };
    const PATH = searchPath()
      .filter((folder) => !within(root, folder))
      .join(delimiter);
    const launchOf = (wrapped: string, cleanUp: () => void) => ({
      argv: [bash, '--norc', '-c', `exec ${wrapped}`],
      environment: { PATH },
      cleanUp,
    });
    const noDomains = { allowedDomains: [], deniedDomains: [] };
    if (judge) {
      const config = { network: { ...noDomains, allowLocalBinding: true }, filesystem };
      const request = { module: createRequire(import.meta.url).resolve(PACKAGE), config, command, shell: bash };
      const { wrapped, cleanUp } = await wrapBehindProxy(request, judge, { cwd: this.folder, PATH });
      return launchOf(wrapped, cleanUp);
    }
    // Here the runtime is never initialised, so it starts no proxy: a list of domains cuts the network off whole.
    SandboxManager.updateConfig({ network: { allowLocalBinding: true }, filesystem } as SandboxRuntimeConfig);
    const wrapped = await SandboxManager.wrapWithSandbox(command, bash, {
      filesystem,
      ...(network ? {} : { network: noDomains }),
    });
    return launchOf(wrapped, () => SandboxManager.cleanupAfterCommand());
  }
}
