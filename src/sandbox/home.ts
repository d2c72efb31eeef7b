import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realOrNothing } from '../files/paths.ts';
import { quoted } from '../files/programs.ts';
import { within } from '../files/walk.ts';
import type { MountedCache } from './caches.ts';
import type { Bind } from './launch.ts';
import type { Machine } from './machine.ts';
import { expandHome, inHome } from './persons.ts';
import type { SandboxPlan } from './plan.ts';

// This is not the real home's path: toolchains are mounted there, and a command must not own the folders above a mount.
export const HOME = '/run/duckgate/home';

/**
 * Writes a shell line that makes a path of the command's own `HOME` a link, and moves aside what a tool has made there.
 * It runs inside the sandbox, where a link that another command left can lead nowhere.
 */
function linkLine(inner: string, target: string): string {
  const [place, to] = [`~/${quoted(inner)}`, quoted(target)];
  const makeRoom = `[[ -L ${place} || ! -e ${place} ]] || mv ${place} ${place}.$RANDOM`;
  return `[[ ${place} -ef ${to} ]] || { ${makeRoom}; mkdir -p ~/${quoted(dirname(inner))} && ln -sfn ${to} ${place}; }`;
}

interface Furniture {
  readonly machine: Machine;
  readonly caches: readonly MountedCache[];
  /** Names a folder of this command alone. */
  readonly scratch: string;
  /** Names the command's `HOME`, as the gate reaches it. */
  readonly home: string;
  readonly proxy?: string;
}

/** Shows a command's tools their folders, caches and settings, by variables and by links in its `HOME`. */
export function furnishHome(plan: SandboxPlan, { machine, caches, scratch, home, proxy }: Furniture) {
  const mounts = plan.backend !== 'srt';
  const links = new Map(machine.homeLinks);
  for (const path of plan.mounts) {
    const inner = join(path.slice(2)).replace(/\/$/, '');
    const real = path.startsWith('~/') && !inner.startsWith('..') && realOrNothing(expandHome(path));
    if (real && machine.mounts.some((mount) => within(mount, real))) links.set(inner, real);
  }

  const binds: Bind[] = caches.map(({ bind }) => bind);
  const environment = { ...machine.variables };
  for (const [name, value] of Object.entries(plan.toolchains.environment))
    environment[name] = value.replace('$HOME', () => (mounts ? HOME : home));
  for (const { cache, seenAt } of caches) {
    links.set(inHome(cache), seenAt);
    for (const [name, way] of Object.entries(cache.tells ?? {}))
      if (mounts || way === '.') environment[name] = join(seenAt, way);
  }

  // Each command has its own copies, as they hold its proxy's secret.
  const source = join(scratch, 'settings');
  const target = mounts ? '/run/duckgate/settings' : source;
  const way = { isOffline: plan.reach === 'offline', proxy: proxy ? new URL(proxy) : undefined };
  const toldFolders = caches.flatMap(({ cache, seenAt }) => (mounts && cache.tells ? dirname(seenAt) : []));
  mkdirSync(source);
  binds.push({ source, target, writable: true });
  for (const { settings, path, text } of plan.toolchains.settings) {
    const inner = inHome(settings);
    mkdirSync(dirname(join(source, inner)), { recursive: true });
    writeFileSync(join(source, inner), settings.amend?.(text, way) ?? text);
    links.set(inner, join(target, inner));
    // A tool that is told of the person's own folder looks for its settings there.
    if (path && toldFolders.includes(dirname(path)) && !within(dirname(path), expandHome('~')))
      binds.push({ source: join(source, inner), target: path, writable: false });
  }
  return { binds, environment, setup: [...links].map(([inner, to]) => linkLine(inner, to)) };
}
