import type { Shown } from '../git/private/visibility.ts';
import { kindOf } from './ledger.ts';
import type { WorkingCopy } from './working-copy.ts';

/** Gives what the private repository needs to know of a working copy. */
export function shownBy({ root, view, ledger, covered }: WorkingCopy): Shown {
  return {
    root,
    rules: view.rules,
    version: `${view.version} ${view.ignored.version} ${covered.length}`,
    namesVersion: ledger.namesVersion,
    // Git's own version of a generated file holds the real values.
    kindAt: (path) =>
      view.generated.has(path) || covered.includes(path) ? undefined : kindOf(ledger.placed.get(path)),
    isHidden: (path) => view.isHidden(path) || covered.includes(path),
    isOnTheWay: (folder) => view.isOnTheWay(folder),
    ignoredPaths: () => view.ignored.paths,
    generatedPaths: () => view.generated.paths,
  };
}
