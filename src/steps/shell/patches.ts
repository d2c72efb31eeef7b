import { parentOf } from '../../files/paths.ts';
import { dependencyFolderOf } from '../../policy/names.ts';
import type { Touch } from '../../working-copy/ledger.ts';

// Tools keep their caches among the dependencies.
const CACHE = /\/(\.[^/]+|__pycache__)\//;
// A package manager writes its own account with each install, whichever command started it.
const ACCOUNT = /\/(\.package-lock\.json|\.modules\.yaml|\.yarn-(integrity|state\.yml)|[^/]+\.dist-info\/RECORD)$/;
const LONGEST_PAUSE_MS = 30_000;

const metAt = new WeakMap<Touch, number>();
const installed = new WeakSet<Touch>();

/** Names the folders among the dependencies that something other than an install has changed. */
export function patchedFolders(all: readonly (readonly [path: string, touch: Touch])[], isInstall = false): string[] {
  // A touch at 0 was left by an earlier server.
  const touches = all.filter(
    ([path, touch]) => touch.at > 0 && !touch.stats?.isDirectory() && !installed.has(touch) && dependencyFolderOf(path),
  );
  const fresh = touches.filter(([, touch]) => !metAt.has(touch));
  let since = performance.now();
  for (const [, touch] of fresh) metAt.set(touch, since);

  // In a job or a whole agent, many snapshots meet an install before its account does. So it reaches back to a pause,
  // and a patch just before it passes for a part of it.
  const [, account] = fresh.find(([path]) => isInstall || ACCOUNT.test(path)) ?? [];
  const when = (touch: Touch) => metAt.get(touch) ?? 0;
  const inPackages = touches.filter(([path]) => !CACHE.test(`${path.slice(dependencyFolderOf(path)?.length)}/`));
  const sameCommand = inPackages.flatMap(([, touch]) =>
    account && (touch.at === account.at || when(touch) === since) ? touch : [],
  );
  for (const touch of sameCommand.sort((a, b) => when(b) - when(a))) {
    if (when(touch) < since - LONGEST_PAUSE_MS) break;
    since = when(touch);
    installed.add(touch);
  }

  const patches = inPackages.filter(([, touch]) => touch.ignoredAt && !installed.has(touch));
  return [...new Set(patches.map(([path]) => parentOf(path)))];
}
