import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { requireProgram } from '../files/programs.ts';
import type { LaunchSpec } from './launch.ts';

// macOS programs read all over the system, so there the places that hold people's files are closed instead.
const PERSONAL = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', '/private/var/root'];
// The system's bash 3.2 puts here-documents there, whatever TMPDIR says.
const HERE_DOCUMENTS = ['/private/tmp/sh-thd*', '/private/var/tmp/sh-thd*'];

/** Gives what a command needs under sandbox-runtime on macOS alone. The caller removes `tmp` when the command ends. */
export function macosSettings({ root, stateFolder, network, judge }: LaunchSpec) {
  // `mktemp`, Java and Xcode's shims ask the system for this folder, and it adds the suffix below.
  const system = execFileSync(requireProgram('getconf', root), ['DARWIN_USER_TEMP_DIR'], { encoding: 'utf8' });
  // The name is short, as a socket's path ends at 104 bytes.
  const tmp = mkdtempSync(join(system.trim(), 'dg-'));
  return {
    tmp: realpathSync(tmp),
    variables: { TMPDIR: tmp, TMPPREFIX: join(tmp, 'zsh'), DIRHELPER_USER_DIR_SUFFIX: basename(tmp) },
    closed: [...PERSONAL, homedir(), root, stateFolder],
    open: HERE_DOCUMENTS,
    // Go checks certificates through a system service, which fetches past the proxy. So others go without it.
    trustService: network || (judge !== undefined && existsSync(join(root, 'go.mod'))),
  };
}
