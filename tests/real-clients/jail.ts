import { realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { missing } from '../support/programs.ts';

export const cannotJail = missing('bwrap', 'sudo apt-get install bubblewrap') || missing('socat');

const repository = realpathSync(fileURLToPath(new URL('../..', import.meta.url)));
export const MODEL_PORT = 4010;
export const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache', '/etc/hosts'];

/**
 * The command line that runs `command` with loopback only, no variables but `env`, and nothing of this
 * machine but its programs, this repository and `folder`. So no real account or setting can be reached.
 * `sockets` gives the Unix socket that each port inside leads to.
 */
export function jailed(command, { folder, cwd, sockets, env }) {
  const nodeFolder = dirname(realpathSync(process.execPath));
  const readOnly = [...SYSTEM, nodeFolder, repository, realpathSync(join(repository, 'node_modules'))];
  const variables = { PATH: `${folder}/bin:${nodeFolder}:/usr/bin:/bin`, LANG: 'C.UTF-8', SHELL: '/bin/bash', ...env };
  const bridges = Object.entries(sockets).flatMap(([port, socket]) => [
    ...['/bin/sh', '-c', `socat TCP-LISTEN:${port},bind=127.0.0.1,fork UNIX-CONNECT:"$0" 2>/dev/null & exec "$@"`],
    socket,
  ]);
  return [
    'bwrap',
    ...['--unshare-all', '--die-with-parent', '--clearenv'],
    // Claude Code refuses its most permissive mode to root.
    ...['--unshare-user', '--uid', '1000', '--gid', '1000'],
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    ...readOnly.flatMap((path) => ['--ro-bind-try', path, path]),
    ...['--bind', folder, folder, '--chdir', cwd],
    ...Object.entries(variables).flatMap(([name, value]) => ['--setenv', name, value]),
    ...bridges,
    ...command,
  ];
}

export const NOBODY = '65534';

/** The outermost folder on the way to `path` that only its owner can enter. */
const closedAbove = (path) =>
  path === '/'
    ? undefined
    : (closedAbove(dirname(path)) ?? (statSync(dirname(path)).mode & 1 ? undefined : dirname(path)));

/** What root puts before a command to run it as an ordinary user, though this checkout may lie in root's home. */
export function asNobody() {
  const ours = ['dist', 'package.json', 'node_modules', 'tests'].map((name) => join(repository, name));
  const hidden = [...ours, dirname(realpathSync(process.execPath))].filter(closedAbove);
  return [
    ...['bwrap', '--dev-bind', '/', '/'],
    ...[...new Set(hidden.map(closedAbove))].flatMap((folder) => ['--tmpfs', folder]),
    ...hidden.flatMap((path) => ['--dir', dirname(path), '--ro-bind', path, path]),
    ...['setpriv', '--reuid', NOBODY, '--regid', NOBODY, '--clear-groups'],
  ];
}
