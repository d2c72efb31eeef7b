import { spawnSync } from 'node:child_process';
import { quoted, requireProgram } from '../files/programs.ts';

export interface Overlay {
  /** Lowest first. */
  readonly lower: readonly string[];
  /** Where writes go, and the kernel's own folder beside it. Without them it is read-only. */
  readonly writable?: { readonly upper: string; readonly work: string };
  readonly target: string;
}

/** How the project gets into a sandbox. */
export interface Mounting {
  /** Runs first, and then starts bubblewrap as user 0 of a namespace that holds the mounts. */
  readonly before?: readonly string[];
  /** Options for bubblewrap. */
  readonly args: readonly string[];
}

const minorVersions = new Map<string, number>();

/** The 12 of bubblewrap 0.12. It is `NaN` if bubblewrap does not say. */
export function bubblewrapMinor(root: string): number {
  const bwrap = requireProgram('bwrap', root);
  const known = minorVersions.get(bwrap);
  if (known) return known;
  const [, major, minor] = /(\d+)\.(\d+)/.exec(spawnSync(bwrap, ['--version'], { env: {} }).stdout?.toString()) ?? [];
  minorVersions.set(bwrap, Number(major) * 100 + Number(minor));
  return Number(major) * 100 + Number(minor);
}

export function mountProgram(root: string): string {
  return `${quoted(requireProgram('mount', root))} --no-mtab --no-canonicalize`;
}

/** Folders are named by descriptor, as a comma or a colon in a path would be read as part of the options. */
function mountCommand(root: string, { lower, writable, target }: Overlay): string {
  const opened: string[] = [];
  const open = (folder: string) => {
    const descriptor = 10 + opened.length;
    opened.push(`${descriptor}<${quoted(folder)}`);
    return `/proc/self/fd/${descriptor}`;
  };
  const options = ['userxattr', `lowerdir=${lower.toReversed().map(open).join(':')}`];
  if (writable) options.push(`upperdir=${open(writable.upper)}`, `workdir=${open(writable.work)}`);
  return `${mountProgram(root)} -t overlay -o ${options.join()} overlay ${quoted(target)} ${opened.join(' ')}`;
}

/**
 * A command that mounts `overlays` in a namespace of its own, runs the shell line `then`, and becomes its arguments.
 * bubblewrap makes that namespace, because Ubuntu's AppArmor would not let `unshare` do it.
 */
export function withOverlays(root: string, overlays: readonly Overlay[], then = ''): string[] {
  const script = ['set -e', ...overlays.map((overlay) => mountCommand(root, overlay)), then, 'exec "$@"'].join('\n');
  return [
    ...[requireProgram('bwrap', root), '--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL'],
    ...['--die-with-parent', '--dev-bind', '/', '/', '--'],
    ...[requireProgram('bash', root), '--norc', '-p', '-c', script, 'bash'],
  ];
}

/** From 0.11 bubblewrap mounts overlays itself. That is quicker, and works where its children are denied mounts. */
export function mountOverlay(root: string, overlay: Overlay): Mounting {
  const { lower, writable, target } = overlay;
  if (bubblewrapMinor(root) < 11) return { before: withOverlays(root, [overlay]), args: ['--bind', target, target] };
  const top = writable ? ['--overlay', writable.upper, writable.work] : ['--ro-overlay'];
  return { args: [...lower.flatMap((layer) => ['--overlay-src', layer]), ...top, target] };
}
