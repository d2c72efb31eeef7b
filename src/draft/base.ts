import { attempt } from '../base/problem.ts';
import { type Entry, isFolder, sameEntry } from '../files/change.ts';
import { filesOf } from '../git/checkout.ts';
import { holdsPlaceholder } from '../git/private/placeholders.ts';
import { unquote } from '../git/private/run.ts';
import { changesBetween, type RawChange, touchesSubmodule } from '../git/raw-diff.ts';
import { inQuarantine, projectPath, type Repository } from '../git/repository.ts';
import { git, linesOf } from '../git/run.ts';
import { startOf } from '../git/series.ts';
import type { WorkingCopy } from '../working-copy/working-copy.ts';

// A draft holds only what the agent made. When its `HEAD` comes to build on other real commits, as after a checkout
// or a rebase, what those commits changed becomes the base of the draft's edits, and is neither judged nor reviewed.

/** Leaves out each commit that another one already has. */
export async function latestOf(repository: Repository, commits: readonly string[]): Promise<readonly string[]> {
  if (commits.length < 2) return commits;
  const latest = linesOf(await git(repository, ['merge-base', '--independent', ...commits]));
  return commits.filter((id) => latest.includes(id));
}

/** Gives `entry` the mode of `like`, unless only one is executable. That is all that git knows of a mode. */
export function withModeOf(entry: Entry | null, like: Entry | null | undefined): Entry | null {
  if (!entry || entry.type === 'symlink' || entry.type !== like?.type) return entry;
  return (entry.mode ^ like.mode) & 0o100 ? entry : { ...entry, mode: like.mode };
}

/** Finds what lies beneath the draft at each path that differs between two sets of real commits. */
export function baseChanges(real: Repository, copy: WorkingCopy, from: readonly string[], to: readonly string[]) {
  const { history } = copy.repository?.source?.template ?? {};
  const isPlaceholder = (id: string) => history?.isPlaceholder(id) !== false;
  // Git passes over these in the copy, so they stay as they are there.
  const skipped = new Set(history?.skipped.map(unquote));
  return inQuarantine(real, async (repository) => {
    const treeOf = async (bases: readonly string[]) =>
      (await startOf(repository, bases.slice(0, 2)).catch(() => startOf(repository, bases.slice(0, 1)))).tree;
    const [old, merged, first] = await Promise.all([treeOf(from), treeOf(to), treeOf(to.slice(0, 1))]);
    const pathsOf = (raw: readonly RawChange[]) => raw.flatMap(({ fromTop }) => projectPath(repository, fromTop) ?? []);
    const changed = (await changesBetween(repository, old, merged)).filter(
      (change) => !touchesSubmodule(change) && !skipped.has(change.fromTop),
    );
    const sinceFirst = to.length > 1 ? await changesBetween(repository, first, merged) : [];
    const isHidden = ({ before, after }: RawChange) => isPlaceholder(before.id) || isPlaceholder(after.id);
    const hidden = new Set(pathsOf([...changed, ...sinceFirst].filter(isHidden)));
    const shown = pathsOf(changed).filter((path) => !hidden.has(path));
    const files = await filesOf(repository, merged, shown);
    // Git's merge could have carried hidden content anywhere, so its result counts only where the copy has it already.
    const fallback = to.length > 1 ? await filesOf(repository, first, shown) : files;

    const entries = new Map<string, Entry | null>();
    for (const path of new Set([...files.keys(), ...hidden])) {
      const held = attempt(() => copy.read(path));
      const [file, base] = [files.get(path), fallback.get(path)];
      const isAsCommitted = file !== undefined && sameEntry(withModeOf(file, held), held ?? null);
      // A folder stays for whatever else it holds.
      const isOnlyFolder = file === null && isFolder(held ?? null);
      if (held === undefined) continue;
      if (isAsCommitted || isOnlyFolder || holdsPlaceholder(held)) entries.set(path, held);
      else if (base !== undefined) entries.set(path, withModeOf(base, held));
    }
    return entries;
  });
}
