import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { realOrNothing } from '../files/paths.ts';
import { PNPM_SETTINGS } from './pnpm.ts';
import { quoted } from './programs.ts';
import type { Machine } from './toolchains.ts';
import { within } from './tree.ts';

// For tests that commit in a repository of their own. The person's name and address stay private.
const GIT_SETTINGS = '[user]\n\tname = Duckgate sandbox\n\temail = sandbox@duckgate.invalid\n';

const inHome = (path: string) => `~/${quoted(path)}`;

/** A shell line that runs `make` unless `HOME` has `path` already. */
function unlessPresent(path: string, make: string): string {
  const parent = path.includes('/') ? `mkdir -p ${inHome(dirname(path))} && ` : '';
  return `[[ -e ${inHome(path)} || -L ${inHome(path)} ]] || { ${parent}${make} ${inHome(path)}; }`;
}

/**
 * Shell lines that furnish a command's `HOME`. They run inside the sandbox, where a link that another command
 * left there can lead nowhere. Those of `mounts` that start with `~/` appear under it too.
 */
export function furnishHome(mounts: readonly string[], machine: Machine, pnpmStore: string | undefined): string[] {
  const links = mounts.flatMap((path) => {
    const inner = join(path.slice(2)).replace(/\/$/, '');
    const real = path.startsWith('~/') && !inner.startsWith('..') && realOrNothing(join(homedir(), inner));
    return real && machine.mounts.some((mount) => within(mount, real))
      ? unlessPresent(inner, `ln -s ${quoted(real)}`)
      : [];
  });
  const write = (path: string, content: string) => unlessPresent(path, `printf %s ${quoted(content)} >`);
  // Not a variable, about which npm would warn.
  const pnpm = pnpmStore ? [write(PNPM_SETTINGS, `store-dir=${pnpmStore}\n`)] : [];
  return [...links, write('.gitconfig', GIT_SETTINGS), ...pnpm];
}
