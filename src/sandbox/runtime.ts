import { readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { Problem } from '../base/problem.ts';
import { didNotStart } from '../messages/sandbox.ts';
import { CopyLayer } from './copy.ts';
import type { LaunchSpec } from './layer.ts';
import { type Launch, shellArgv } from './process.ts';
import { quoted, requireProgram, searchPath } from './programs.ts';
import { within } from './tree.ts';

const PACKAGE = '@anthropic-ai/sandbox-runtime';
// macOS programs read all over the system, so there the places that hold people's files are closed instead.
const PERSONAL_ON_MACOS = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', '/private/var/root'];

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

/** The copy under sandbox-runtime, which mounts nothing: the command sees the copy at the copy's own path. */
export class RuntimeLayer extends CopyLayer {
  readonly alias = this.files;

  override async launch(spec: LaunchSpec): Promise<Launch> {
    const { root, stateFolder, machine, network, binds, home, tmp } = spec;
    const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime').catch((cause) => {
      throw new Problem('sandbox_failed', didNotStart(`${PACKAGE} is not installed`), { cause });
    });
    const mapped = (content: string) => replacePath(content, root, this.files);
    for (const { source, target } of binds) if (within(root, target)) this.link(relative(root, target), source);

    // A file, because arguments are public and the runtime adds variables of its own.
    const variables = join(this.files, '../../variables');
    const assignments = Object.entries({ ...spec.environment, HOME: home, TMPDIR: tmp });
    const exports = assignments.map(([name, value]) => `export ${quoted(`${name}=${mapped(value)}`)}\n`);
    writeFileSync(variables, exports.join(''), { mode: 0o600 });
    const bash = requireProgram('bash', root);
    const shell = shellArgv(root, mapped(spec.cwd), mapped(spec.script), spec.setup);
    const command = ['/usr/bin/env', '-i', bash, '--norc', '-c', '. "$0" && exec "$@"', variables, ...shell];

    const helpers = join(dirname(createRequire(import.meta.url).resolve(`${PACKAGE}/package.json`)), 'vendor');
    const closed =
      process.platform === 'darwin' ? [...PERSONAL_ON_MACOS, homedir(), root, stateFolder] : wholeMachine();
    const toolchains = machine.mounts.flatMap((path) => without(root, path));
    const own = [this.files, home, tmp];
    const filesystem = {
      denyRead: [...closed, ...[root, stateFolder].filter((path) => within('/usr', path))],
      allowRead: [
        ...toolchains,
        ...machine.links.keys(),
        helpers,
        variables,
        ...own,
        ...binds.map(({ source }) => source),
      ],
      allowWrite: [...own, ...binds.flatMap(({ source, writable }) => (writable ? source : []))],
      // The runtime opens these to every sandbox on the machine.
      denyWrite: ['/tmp/claude', '/private/tmp/claude'],
    };
    // The runtime is never initialised, so it starts no proxy: a list of domains cuts the network off whole.
    SandboxManager.updateConfig({ network: { allowLocalBinding: true }, filesystem } as SandboxRuntimeConfig);
    const wrapped = await SandboxManager.wrapWithSandbox(`exec ${command.map(quoted).join(' ')}`, bash, {
      filesystem,
      ...(network ? {} : { network: { allowedDomains: [], deniedDomains: [] } }),
    });
    const outsideProject = searchPath().filter((folder) => !within(root, folder));
    return {
      argv: [bash, '--norc', '-c', `exec ${wrapped}`],
      environment: { PATH: outsideProject.join(delimiter) },
      cleanUp: () => SandboxManager.cleanupAfterCommand(),
    };
  }
}
