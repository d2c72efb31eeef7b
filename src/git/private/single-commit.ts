import { accessSync, constants, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { inSlices } from '../../base/pacing.ts';
import * as say from '../../messages/private-git.ts';
import { SUBMODULE_MODE } from '../raw-diff.ts';
import { asLines } from '../run.ts';
import type { Limits, ObjectPool, Template } from './object-pool.ts';
import type { HeadRef, ListedFile, RealRepository } from './real-repository.ts';
import { unquote } from './run.ts';
import type { Visibility } from './visibility.ts';

/** Returns a file's size, unless it has gone meanwhile or is closed to us. */
function readableSize(file: string): number | undefined {
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return 0;
    accessSync(file, constants.R_OK);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Builds the repository without history: one commit of the files as commands first saw them, made anew when the real
 * `HEAD` moves. In between, edits show as modified, and the index follows the files that come and go.
 */
export class SingleCommit {
  /** Holds the size of each file in the index. */
  private readonly indexed = new Map<string, number>();
  private readonly everStored = new Set<string>();
  private last: { readonly realHead: HeadRef; readonly template: Template } | undefined;

  constructor(
    readonly pool: ObjectPool,
    private readonly real: RealRepository,
    private readonly limits: Limits,
  ) {}

  /** Updates the template, or returns `outdated` if the pool holds a file that is now hidden and must be replaced. */
  async update(visibility: Visibility): Promise<Template | 'outdated'> {
    const { real, pool, indexed, last } = this;
    const [realHead, tracked, untracked, hidden] = await Promise.all([
      real.head(),
      real.tracked(),
      real.untracked(),
      visibility.hiddenAmong(this.everStored),
    ]);
    if (hidden.size > 0) return 'outdated';

    const wanted = new Map<string, ListedFile>();
    await inSlices([...tracked, ...untracked], (entry) => {
      const kind = visibility.kindOf(entry.spelled);
      if (kind && (kind === 'folder') === Boolean(entry.submodule)) wanted.set(entry.spelled, entry);
    });
    const gone = [...indexed.keys()].filter((file) => !wanted.has(file));
    await pool.updateIndex(['--force-remove'], gone);
    for (const file of gone) indexed.delete(file);

    const headMoved = realHead.commit !== last?.realHead.commit;
    const { added, tooLarge } = await this.add([...wanted.values()], headMoved);
    const commit = headMoved ? await this.commit() : last.template.head.commit;
    const { branch } = realHead;
    const template = {
      pool,
      head: { branch, commit },
      refs: branch ? [{ name: branch, id: commit, commit }] : [],
      shallow: [],
      index: headMoved || added + gone.length > 0 ? pool.index() : last.template.index,
      notes: tooLarge.length > 0 ? [say.filesLeftOut(tooLarge)] : [],
    };
    this.last = { realHead, template };
    return template;
  }

  /** Adds the entries that the index lacks. With `again`, git also looks at those that it has. */
  private async add(entries: readonly ListedFile[], again: boolean) {
    const { real, pool, indexed, limits } = this;
    const files: string[] = [];
    const submodules: ListedFile[] = [];
    const tooLarge: string[] = [];
    let total = [...indexed.values()].reduce((sum, size) => sum + size, 0);
    await inSlices(entries, (entry) => {
      const { spelled, submodule } = entry;
      if (indexed.has(spelled) && !again) return;
      const size = submodule ? 0 : readableSize(join(real.top, unquote(spelled)));
      if (size === undefined) return;
      const growth = size - (indexed.get(spelled) ?? 0);
      if (size > limits.fileBytes || total + growth > limits.bytes) {
        return tooLarge.push(real.projectPath(spelled) ?? spelled);
      }
      total += growth;
      indexed.set(spelled, size);
      if (submodule) return submodules.push(entry);
      this.everStored.add(spelled);
      return files.push(spelled);
    });
    await pool.updateIndex(['--add', '--remove', '--replace'], files);
    if (submodules.length > 0) {
      const lines = submodules.map(({ submodule, spelled }) => `${SUBMODULE_MODE} ${submodule}\t${spelled}`);
      await pool.git(['update-index', '--index-info'], asLines(lines));
      // A submodule's own `.git` is an empty folder inside, at which `git status` would stop.
      await pool.updateIndex(
        ['--skip-worktree'],
        submodules.map(({ spelled }) => spelled),
      );
    }
    return { added: files.length + submodules.length, tooLarge };
  }

  private async commit(): Promise<string> {
    const tree = (await this.pool.git(['write-tree'])).trim();
    return (await this.pool.git(['commit-tree', tree], say.snapshotMessage.en)).trim();
  }
}
