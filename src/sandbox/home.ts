import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { realOrNothing } from '../files/paths.ts';
import { quoted } from '../files/programs.ts';
import { within } from '../files/walk.ts';
import type { Machine } from './toolchains.ts';

const inHome = (path: string) => `~/${quoted(path)}`;

/**
 * Shell lines that link those of `mounts` that start with `~/` into a command's own `HOME`.
 * They run inside the sandbox, where a link that another command left there can lead nowhere.
 */
export function homeLinks(mounts: readonly string[], machine: Machine): string[] {
  return mounts.flatMap((path) => {
    const inner = join(path.slice(2)).replace(/\/$/, '');
    const real = path.startsWith('~/') && !inner.startsWith('..') && realOrNothing(join(homedir(), inner));
    if (!real || !machine.mounts.some((mount) => within(mount, real))) return [];
    const place = inHome(inner);
    return `[[ -e ${place} || -L ${place} ]] || { mkdir -p ${inHome(dirname(inner))} && ln -s ${quoted(real)} ${place}; }`;
  });
}
