import { lstatSync, readdirSync } from 'node:fs';
import { folded } from '../policy/patterns.ts';
import { parentOf } from './parent.ts';
import type { Tree } from './tree.ts';

// macOS, and Windows drives under WSL, answer to `Button.ts` with `button.ts`. Duckgate's paths are spelled as on disk.

const known = new Map<string, boolean>();

/** Tries one of the root's own names in another case. */
export function ignoresCase(root: string): boolean {
  const answer = known.get(root);
  if (answer !== undefined) return answer;
  const names = readdirSync(root);
  const unlisted = names
    .flatMap((name) => (/^[ -~]+$/.test(name) ? [name.toUpperCase(), name.toLowerCase()] : []))
    .find((name) => !names.includes(name));
  if (unlisted === undefined) return false;
  known.set(root, lstatSync(`${root}/${unlisted}`, { throwIfNoEntry: false }) !== undefined);
  return ignoresCase(root);
}

/** Finds those of `paths`, and of the folders above them, that differ from another only in case. */
export function caseTwins(paths: Iterable<string>): Set<string> {
  const first = new Map<string, string>();
  const twins = new Set<string>();
  for (let path of paths) {
    for (; path !== ''; path = parentOf(path)) {
      const other = first.get(folded(path));
      if (other === path) break;
      if (other === undefined) first.set(folded(path), path);
      else twins.add(other).add(path);
    }
  }
  return twins;
}

/** Returns `tree`, in which the two ends of a rename that changes only case are told apart. */
export function tellingApart(tree: Tree, paths: Iterable<string>): Tree {
  const twins = caseTwins(paths);
  return twins.size === 0 ? tree : { ...tree, mustMatchCase: (path) => twins.has(path) };
}
