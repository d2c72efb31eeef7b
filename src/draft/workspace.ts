import { sha256 } from '../base/ids.ts';
import { LIMITS } from '../base/limits.ts';
import { type Changeset, changedFiles, type FileChange, sameEntry } from '../files/change.ts';
import { defaultMode } from '../files/entries.ts';
import { statsInside } from '../files/freshness.ts';
import { foldersAbove } from '../files/paths.ts';
import type { Tree } from '../files/tree.ts';
import { mergeEntry } from '../git/merge-file.ts';
import { changesetTooLarge } from '../messages/limits.ts';
import type { Project } from '../project/project.ts';
import { draftGit } from '../store/draft-git.ts';
import { type DraftEdit, draftEdit, draftedFiles, draftHashes } from '../store/drafts.ts';
import { apply as applyToProject, lockAndRecover, recover } from '../workspace/journal.ts';
import { workspaceParts } from '../workspace/parts.ts';
import type { Applier, Workspace } from '../workspace/workspace.ts';
import { StoredLayer, shownOf } from './layer.ts';
import { changeDraft, draftsBeneath, editAfter, meaningful } from './records.ts';

function missingFolders(tree: Tree, changes: Changeset): FileChange[] {
  const changed = new Set(changes.map(({ path }) => path));
  const needed = new Set(changes.flatMap(({ path, after }) => (after ? foldersAbove(path) : [])));
  return [...needed]
    .filter((path) => !changed.has(path) && !statsInside(tree, path))
    .map((path) => ({ path, before: null, after: { type: 'folder', mode: defaultMode('folder') } }));
}

/**
 * Opens the project with a task's draft on top, and beneath that the drafts of the tasks above it. With `isTrial`, what
 * its commands leave is for nobody else.
 */
export function draftWorkspace(project: Project, id: string, { isTrial = false } = {}): Workspace {
  const { root, store } = project;
  const stack = [...draftsBeneath(store, id), id];
  const layer = new StoredLayer(store, stack);
  const { parts, commands } = workspaceParts(project, {
    id: isTrial ? undefined : id,
    layer,
    position: () => draftGit(store, id),
  });

  async function editFor({ role, marks, reverts, touches }: Applier, change: FileChange): Promise<DraftEdit> {
    const { path, before, after } = change;
    const earlier = draftEdit(store, id, path);
    const own = marks?.get(path);
    const authored = {
      role,
      ...own,
      byCommand: own?.byCommand ?? earlier?.byCommand,
    };
    if (reverts?.has(path)) return { path, before, after, ...authored, ...reverts.get(path) };
    const next = editAfter(earlier, change, touches?.has(path));
    if (!earlier || sameEntry(shownOf(earlier), before)) return { ...next, ...authored };
    // The draft has changed here since a job wrote this. Where the two do not merge, the later stands, on its own base.
    const merged = await mergeEntry(root, before, after, shownOf(earlier));
    if (merged !== undefined) return { ...editAfter(earlier, { ...change, after: merged }), ...authored };
    return { path, before: earlier.origin === undefined ? earlier.before : earlier.origin, after, ...authored };
  }

  /** Writes to the draft in one transaction. The person's files are not touched, so it needs no journal. */
  async function apply(by: Applier, changes: Changeset): Promise<string[]> {
    const added = changedFiles(changes).filter(({ path }) => !layer.paths.get(path)).length;
    if (added > 0 && draftedFiles(store, id).length + added > LIMITS.changesetFiles) throw changesetTooLarge();
    const all: DraftEdit[] = [];
    for (const change of [...missingFolders(parts.beneath, changes), ...changes]) all.push(await editFor(by, change));
    const edits = meaningful(all, draftGit(store, id).head !== undefined);
    const paths = all.map(({ path }) => path);
    await store.transactionWhenFree(() => {
      if (paths.length > 0 || by.complete) changeDraft(store, id, { edits, settled: paths });
      by.complete?.();
    });
    const changed = layer.refresh(paths);
    await commands()?.settle(by.touches, changed);
    return [];
  }

  async function catchUp(): Promise<void> {
    const changed = layer.refresh();
    await commands()?.catchUp(changed);
  }

  return {
    ...parts,
    draft: id,
    // The hash stays the same once a subtask's draft has gone into its parent's.
    async fingerprint() {
      const drafted = Object.entries(Object.assign({}, ...stack.map((draft) => draftHashes(store, draft)))).sort();
      return sha256(JSON.stringify([await parts.fingerprint(), drafted]));
    },
    run(command) {
      // A job must not go on seeing what the person has landed or discarded.
      const stop = command.background ? store.notifier.listen(() => void catchUp().catch(() => {})) : undefined;
      return parts.run(command).finally(stop);
    },
    catchUp: (signal) => recover(project, signal).finally(catchUp),
    async takeTurn(signal) {
      const release = await lockAndRecover(project, signal);
      await catchUp().catch((error) => {
        release();
        throw error;
      });
      // A branch switch changes the project beneath the draft, and the draft stays on top.
      return {
        release,
        apply: (by, update) => (update.branch ? applyToProject(project, by, update) : apply(by, update.changes)),
      };
    },
  };
}
