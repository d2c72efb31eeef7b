import { mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { requireProgram } from '../files/programs.ts';
import { removeTree, statsAt, within } from '../files/walk.ts';
import { HOME } from './home.ts';
import type { Bind, LaunchSpec } from './launch.ts';
import { type Launch, shellArgv } from './process.ts';
import { seccompFilter } from './seccomp.ts';

/** Clears the way to each mount point: `/tmp` outlives a command, which may have left a link there. */
function clearMountPoints({ root, machine, binds, tmp }: LaunchSpec): void {
  const inTmp = (path: string) => path !== '/tmp' && within('/tmp', path);
  const clearWayTo = (folder: string) => {
    if (!inTmp(folder)) return;
    clearWayTo(dirname(folder));
    const place = join(tmp, folder.slice('/tmp'.length));
    if (statsAt(place)?.isDirectory()) return;
    rmSync(place, { force: true });
    mkdirSync(place);
  };
  const outside = binds.map(({ target }) => target).filter((target) => !within(root, target));
  for (const path of [root, ...machine.mounts, ...outside].filter(inTmp)) {
    clearWayTo(statsAt(path)?.isFile() ? dirname(path) : path);
    const place = join(tmp, path.slice('/tmp'.length));
    if (statsAt(place)?.isSymbolicLink()) rmSync(place);
  }
  for (const path of [...machine.links.keys()].filter(inTmp)) {
    clearWayTo(dirname(path));
    removeTree(join(tmp, path.slice('/tmp'.length)));
  }
}

const mountOptions = ({ source, target, writable, overlay }: Bind) =>
  overlay
    ? ['--overlay-src', overlay.lower, '--overlay', source, overlay.work, target]
    : [writable ? '--bind' : '--ro-bind', source, target];

/** Starts a command under bubblewrap, with the working copy at the root's own path. */
export function bubblewrapLaunch(spec: LaunchSpec): Launch {
  const { root, files, stateFolder, machine, network, binds, enter, home, tmp, cwd, script, setup } = spec;
  clearMountPoints(spec);
  const underSystem = [homedir(), stateFolder].filter((folder) => within('/usr', folder) && statsAt(folder));
  const asThePerson = ['--unshare-user', '--uid', String(process.getuid?.()), '--gid', String(process.getgid?.())];
  const filter = seccompFilter();
  return {
    argv: [
      ...(enter ?? []),
      requireProgram('bwrap', root),
      ...['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent', '--bind', tmp, '/tmp'],
      // The filter keeps an agent that has the terminal from typing into it.
      ...(spec.streams === 'terminal' && filter ? [] : ['--new-session']),
      ...machine.mounts.flatMap((path) => ['--ro-bind', path, path]),
      ...machine.covered.flatMap((path) => ['--dev-bind', '/dev/null', path]),
      ...[...machine.links].flatMap(([path, target]) => ['--symlink', target, path]),
      ...(network || enter ? ['--share-net'] : []),
      ...(enter ? asThePerson : []),
      ...underSystem.flatMap((folder) => ['--tmpfs', folder]),
      ...['--proc', '/proc', '--dev', '/dev', '--bind', home, HOME],
      ...['--bind', files, root],
      ...binds.flatMap(mountOptions),
      ...(filter ? ['--seccomp', '5'] : []),
      ...['--remount-ro', '/', '--info-fd', '3', '--'],
      ...shellArgv(root, cwd, script, setup),
    ],
    // This avoids `--setenv`: anyone on the machine can read a process's arguments.
    environment: { ...spec.environment, HOME, TMPDIR: '/tmp' },
    reportsInit: true,
    input: filter,
    streams: spec.streams,
  };
}
