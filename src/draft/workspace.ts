import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { sameEntry, type Update } from '../files/change.ts';
import { checkFresh } from '../files/freshness.ts';
import { changesetTooLarge } from '../messages/limits.ts';
import type { Project } from '../project/project.ts';
import { makeScratchFolder, removeScratchFolder } from '../sandbox/backends.ts';
import { type DraftEdit, draftDigest, draftEdit, draftEdits, draftOutputs, draftVersion } from '../store/drafts.ts';
import { type Drafted, LaidOutDraft } from '../workspace/draft-layer.ts';
import { apply as applyToProject, lockAndRecover, recover } from '../workspace/journal.ts';
import { commandRunner } from '../workspace/live.ts';
import { treeOf, treeReader } from '../workspace/tree-reader.ts';
import type { Applier, Workspace } from '../workspace/workspace.ts';
import { baseOf, changeDraft, draftsBeneath, keepOutputs } from './records.ts';

/** The project with a task's draft on top, and beneath that the drafts of the tasks above it. */
export function draftWorkspace(project: Project, id: string): Workspace & { layOut(): Promise<void> } {
  const { root, store } = project;
  const scratch = makeScratchFolder(store.folder);
  const layer = new LaidOutDraft(root, join(scratch, 'draft'));
  const tree = treeOf(root, layer);
  const reader = treeReader(project, tree);
  const commands = commandRunner(project, tree);
  const stack = [...draftsBeneath(store, id), id];
  const versionsNow = () => stack.map((draft) => draftVersion(store, draft)).join();
  let laidOut = '';
  let work: Promise<unknown> = Promise.resolve();
  const inOrder = (step: () => Promise<void>) => {
    const done = work.then(step);
    work = done.catch(() => {});
    return done;
  };

  async function layOutAll(): Promise<void> {
    const versions = versionsNow();
    if (versions === laidOut) return;
    const wanted = new Map<string, Drafted>();
    for (const draft of stack) {
      for (const { path, after } of draftEdits(store, draft)) wanted.set(path, { after, isOutput: false });
      for (const { path, after } of draftOutputs(store, draft)) wanted.set(path, { after, isOutput: true });
    }
    await layer.replace(wanted);
    laidOut = versions;
  }

  /** One transaction, so it is whole or absent. The person's files are not touched, so it needs no journal. */
  async function apply(
    { role, byCommand, byMerge, offered, complete }: Applier,
    { changes, copies }: Update,
  ): Promise<void> {
    const edits = [...checkFresh(tree, changes), ...changes].map((change): DraftEdit => {
      const { path, after, encoding } = change;
      const earlier = draftEdit(store, id, path);
      return {
        path,
        before: baseOf(project, id, change),
        after,
        encoding,
        role,
        byCommand: byCommand ?? earlier?.byCommand,
        byMerge: byMerge?.includes(path),
        offered: byMerge ? earlier?.offered : offered?.includes(path),
      };
    });
    if (layer.edited.size + changes.filter(({ path }) => !layer.paths.has(path)).length > LIMITS.changesetFiles) {
      throw changesetTooLarge();
    }
    const outputs = (await keepOutputs(store, copies)).map((output) => ({ ...output, role, byCommand }));
    const differing = edits.filter(({ before, after }) => !sameEntry(before, after));
    const settled = edits.filter(({ before, after }) => sameEntry(before, after)).map(({ path }) => path);
    await store.transactionWhenFree(() => {
      changeDraft(store, id, { edits: differing, outputs, settled });
      complete?.();
    });
    // What a settled path shows depends on the drafts beneath, so only the plain case is laid out piecemeal.
    if (settled.length > 0) return layOutAll();
    const drafted = (rows: readonly Pick<Drafted & { path: string }, 'path' | 'after'>[], isOutput: boolean) =>
      rows.map(({ path, after }) => [path, { after, isOutput }] as const);
    await layer.update(new Map([...drafted(differing, false), ...drafted(outputs, true)]));
    laidOut = versionsNow();
  }

  return {
    ...reader,
    draft: id,
    layOut: () => inOrder(layOutAll),
    run: commands.run,
    checkFresh: (changes) => void checkFresh(tree, changes),
    fingerprint: async () => [await reader.fingerprint(), ...stack.map((draft) => draftDigest(store, draft))].join(),
    catchUp: (signal) => recover(project, signal).finally(() => inOrder(layOutAll)),
    async takeTurn(signal) {
      const release = await lockAndRecover(project, signal);
      await inOrder(layOutAll).catch((error) => {
        release();
        throw error;
      });
      return {
        release,
        // A branch switch changes the project beneath the draft, and the draft stays on top.
        apply: (by, update) =>
          update.branch ? applyToProject(project, by, update) : inOrder(() => apply(by, update)).then(() => []),
      };
    },
    async close() {
      await commands.close();
      removeScratchFolder(scratch);
    },
  };
}
