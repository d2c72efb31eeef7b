import { gitProblems } from '../messages/git-problems.ts';
import { entryOf, readBlobs } from './blobs.ts';
import { mergeEntry } from './merge-file.ts';
import { changesBetween, parseRaw, RAW_FORMAT } from './raw-diff.ts';
import type { Repository } from './repository.ts';
import { git } from './run.ts';
import { statusEntries } from './status.ts';

// This file keeps what the person has staged when their branch moves beneath it.

export const changedInIndex = async (repository: Repository, tree: string) =>
  parseRaw(await git(repository, ['diff-index', '--cached', ...RAW_FORMAT, tree, '--']));

/** Lists the changes between two commits, with what is staged merged in. Where they conflict, the commit's stands. */
export async function withStagedWork(repository: Repository, from: string, to: string) {
  const staged = new Map((await changedInIndex(repository, from)).map(({ fromTop, after }) => [fromTop, after]));
  const changes = [];
  for (const change of await changesBetween(repository, from, to)) {
    const own = staged.get(change.fromTop);
    const versions = own ? [change.before, change.after, own] : [];
    const blobs = await readBlobs(repository, versions);
    const [base = null, ours = null, theirs = null] = versions.map((version) => entryOf(blobs, version));
    const merged = own ? await mergeEntry(repository.root, base, ours, theirs) : null;
    const stored = merged?.type === 'file' && {
      id: await git(repository, ['hash-object', '-w', '--no-filters', '--stdin'], { input: merged.bytes }),
      mode: `100${merged.mode.toString(8)}`,
    };
    changes.push({ ...change, after: stored || change.after, conflicts: merged === undefined });
  }
  return changes;
}

/** Throws if that would lose a staged version that is not in the person's file too. Call it in a quarantine. */
export async function requireStagedKept(repository: Repository, from: string, to: string): Promise<void> {
  const paths = (await withStagedWork(repository, from, to)).flatMap(({ fromTop, conflicts }) =>
    conflicts ? fromTop.slice(repository.prefix.length) : [],
  );
  const status = paths.length > 0 ? await statusEntries(repository, paths) : [];
  const lost = paths.filter((path) => status.some((entry) => entry.path === path && entry.code[1] !== ' '));
  if (lost.length > 0) throw gitProblems.stagedInTheWay(lost);
}
