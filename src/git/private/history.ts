import { join } from 'node:path';
import { inSlices } from '../../base/pacing.ts';
import * as say from '../../messages/private-git.ts';
import { SUBMODULE_MODE } from '../raw-diff.ts';
import { asLines, linesOf } from '../run.ts';
import { Contents, newestCommits } from './commits.ts';
import type { Index, Limits, ObjectPool, Template } from './object-pool.ts';
import { writePlaceholders } from './placeholders.ts';
import type { RealRepository } from './real-repository.ts';
import type { Git } from './run.ts';
import type { Visibility } from './visibility.ts';

/** Builds the repository with the real commits, where a placeholder stands for each blob that is hidden. */
export class History {
  /** Counts the most commits that the last update took for `HEAD`, or for the refs. */
  commitCount = 0;
  private readonly contents = new Contents();
  /** Lists each object in the pool, and whether it was hidden when it was stored. */
  private readonly stored = new Map<string, boolean>();
  private storedBytes = 0;
  /** Says that the pool also has placeholders for blobs that a partial clone has not fetched. */
  private isPartial = false;
  /** Lists blobs that commands saw as files under the rules with this key. An edit does not hide them again. */
  private seen = { key: '', blobs: new Set<string>() };
  private readonly placeholders = new Set<string>();
  private checkedOut: { readonly key: string; readonly index: Index; readonly skipped: string[] } | undefined;

  constructor(
    readonly pool: ObjectPool,
    private readonly real: RealRepository,
    private readonly limits: Limits,
  ) {}

  /**
   * Brings the pool up to date. `anchors` are commits that the agent's work needs, though no branch may have them.
   * `outdated` means that a stored blob is now to be hidden, or shown, and that a new pool is needed.
   */
  async update(visibility: Visibility, anchors: readonly string[]): Promise<Template | 'outdated' | 'too large'> {
    const { real, pool, limits } = this;
    const [head, allRefs, realShallow] = await Promise.all([real.head(), real.refs(), real.shallowCommits()]);
    const reader = await pool.reader(realShallow);
    // `HEAD` is asked about by itself, as it may be much older than the other branches.
    const tips = [[...(head.commit ? [head.commit] : []), ...anchors], allRefs.map(({ commit }) => commit)];
    const lists = await Promise.all(tips.map((some) => newestCommits(reader, some, limits.commits)));
    const commits = new Map(lists.flatMap((list) => [...list]));
    this.commitCount = Math.max(...lists.map(({ size }) => size));
    const refs = allRefs.filter(({ commit }) => commits.has(commit));
    const cut = [...commits].flatMap(([id, { parents }]) => (parents.every((at) => commits.has(at)) ? [] : id));

    await this.contents.add(reader, commits);
    const hiddenFiles = await visibility.hiddenAmong(this.contents.versions.keys());
    const hiddenBlobs = await this.blobsToHide(hiddenFiles, visibility);
    const problem = await this.copyObjects(
      reader,
      refs.map(({ id }) => id),
      hiddenBlobs,
    );
    if (problem) return problem;

    const isCut = cut.length > 0 || refs.length < allRefs.length;
    const { index, skipped } = await this.checkOut(head.commit, hiddenFiles);
    return {
      pool,
      head,
      refs,
      shallow: [...new Set([...cut, ...realShallow.filter((id) => commits.has(id))])],
      index,
      history: { has: (id) => this.stored.has(id), isPlaceholder: (id) => this.placeholders.has(id), skipped },
      notes: [...(isCut ? [say.historyCut(commits.size)] : []), ...(this.isPartial ? [say.partialClone] : [])],
    };
  }

  /** Finds each blob that has stood at a hidden path, unless a file that commands see has the very same content. */
  private async blobsToHide(hiddenFiles: ReadonlySet<string>, visibility: Visibility): Promise<Set<string>> {
    const { versions } = this.contents;
    const { git } = this.pool;
    const { key } = visibility.view.rules;
    if (this.seen.key !== key) {
      const emptyBlob = await git(['hash-object', '--stdin']);
      this.seen = { key, blobs: new Set(linesOf(emptyBlob)) };
    }
    const hidden = new Set<string>();
    await inSlices(hiddenFiles, (file) => {
      for (const id of versions.get(file)?.split(' ') ?? []) if (!this.seen.blobs.has(id)) hidden.add(id);
    });
    const twins: string[] = [];
    await inSlices(versions, ([file, ids]) => {
      if (ids.split(' ').some((id) => hidden.has(id)) && visibility.kindOf(file) === 'file') twins.push(file);
    });
    if (twins.length === 0) return hidden;
    for (const id of linesOf(await git(['hash-object', '--stdin-paths'], asLines(twins)))) {
      this.seen.blobs.add(id);
      hidden.delete(id);
    }
    return hidden;
  }

  private async copyObjects(reader: Git, tags: readonly string[], hidden: ReadonlySet<string>) {
    const { contents, stored, pool } = this;
    const wanted = new Set<string>();
    const placeholders = new Set<string>();
    let outdated = false;
    await inSlices([...tags, ...contents.structure, ...contents.versions.values()], (ids) => {
      for (const id of ids.split(' ')) {
        if (!stored.has(id)) (hidden.has(id) ? placeholders : wanted).add(id);
        else if (stored.get(id) !== hidden.has(id)) outdated = true;
      }
    });
    if (outdated) return 'outdated';

    if (wanted.size > 0) {
      const sizes = await reader(['cat-file', '--buffer', '--batch-check=%(objectsize:disk)'], asLines(wanted));
      await inSlices(sizes.matchAll(/.+/g), ([line]) => {
        const [first = '', missing] = line.split(' ');
        if (!missing) this.storedBytes += Number(first);
        else if (wanted.delete(first)) placeholders.add(first);
        this.isPartial ||= Boolean(missing);
      });
      if (this.storedBytes > this.limits.bytes) return 'too large';
      // Given a list, git packs just those objects, and stores one whole if the base of its delta is not among them.
      await reader(['pack-objects', '--quiet', '--window=0', join(pool.objects, 'pack/pack')], asLines(wanted));
    }
    await writePlaceholders(pool.objects, [...placeholders], this.real.objectFormat);
    await inSlices([...wanted, ...placeholders], (id) => stored.set(id, hidden.has(id)));
    for (const id of placeholders) this.placeholders.add(id);
    return undefined;
  }

  /** Makes an index that matches the commit. Git is told to pass over each file that it could not compare inside. */
  private async checkOut(commit: string, hiddenFiles: ReadonlySet<string>) {
    const { pool } = this;
    const key = JSON.stringify([commit, [...hiddenFiles]]);
    if (this.checkedOut?.key === key) return this.checkedOut;

    // `--reset` keeps what the index knows of unchanged files, so they are not read again.
    await pool.git(commit ? ['read-tree', '--reset', '-i', commit] : ['read-tree', '--empty']);
    const [listed, sparse, filtered, folders] = await Promise.all([
      pool.git(['ls-files', '-t']),
      this.real.skipped(),
      // No filter runs inside, so a file of Git LFS would never match its blob.
      pool.git(['ls-files', '--', '.', ':(exclude,attr:!filter)', ':(exclude,attr:-filter)']),
      commit && pool.git(['ls-tree', '-r', '-d', commit]),
    ]);
    const submodules = linesOf(folders).flatMap((line) =>
      line.startsWith(SUBMODULE_MODE) ? line.slice(line.indexOf('\t') + 1) : [],
    );
    const incomparable = new Set([...hiddenFiles, ...sparse, ...linesOf(filtered), ...submodules]);
    const skip: string[] = [];
    const unskip: string[] = [];
    await inSlices(listed.matchAll(/.+/g), ([line]) => {
      const file = line.slice(2);
      const skipped = incomparable.has(file);
      if (skipped !== line.startsWith('S')) (skipped ? skip : unskip).push(file);
    });
    await pool.updateIndex(['--skip-worktree'], skip);
    await pool.updateIndex(['--no-skip-worktree'], unskip);
    await pool.git(['update-index', '-q', '--refresh']);
    this.checkedOut = { key, index: pool.index(), skipped: [...incomparable] };
    return this.checkedOut;
  }
}
