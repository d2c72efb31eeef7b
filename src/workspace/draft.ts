import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { type Changeset, type FileChange, isFolder, sameEntry, type Update } from '../files/change.ts';
import { defaultMode } from '../files/entries.ts';
import { childOf, parentOf } from '../files/paths.ts';
import { stale } from '../messages/files.ts';
import { changesetTooLarge } from '../messages/limits.ts';
import type { Project } from '../project/project.ts';
import { makeScratchFolder, removeScratchFolder } from '../sandbox/backends.ts';
import {
  type DraftEdit,
  draftDigest,
  draftEdit,
  draftEdits,
  draftOutputs,
  draftVersion,
  holdDraft,
} from '../store/drafts.ts';
import { type Drafted, LaidOutDraft } from './draft-layer.ts';
import { changeDraft, draftsBeneath, keepOutputs } from './draft-records.ts';
import { lockAndRecover, recover } from './journal.ts';
import { commandRunner } from './live.ts';
import { treeReader } from './tree-reader.ts';
import type { Applier, Workspace, WorkspaceReader } from './workspace.ts';

/** Throws `stale` unless the changes fit. Returns the folders that have to be made for them. */
function checkFresh(reader: Pick<WorkspaceReader, 'read' | 'stat' | 'namesIn'>, changes: Changeset): FileChange[] {
  const planned = new Set(changes.map(({ path }) => path));
  const missing: FileChange[] = [];
  for (const { path, before, after } of changes) {
    const isBelowFolder = parentOf(path) === '' || reader.stat(parentOf(path))?.isDirectory();
    if (!sameEntry(isBelowFolder ? reader.read(path) : null, before)) throw stale(path);
    const goesAway = isFolder(before) && !isFolder(after);
    if (goesAway && reader.namesIn(path).some((name) => !planned.has(childOf(path, name)))) throw stale(path);
    for (let folder = parentOf(path); after && folder !== '' && !planned.has(folder); folder = parentOf(folder)) {
      const stats = reader.stat(folder);
      if (stats && !stats.isDirectory()) throw stale(folder);
      if (stats) continue;
      planned.add(folder);
      missing.push({ path: folder, before: null, after: { type: 'folder', mode: defaultMode('folder') } });
    }
  }
  return missing;
}

/** The project with a task's draft on top, and beneath that the drafts of the tasks above it. */
export function draftWorkspace(project: Project, id: string): Workspace & { layOut(): Promise<void> } {
  const { root, store } = project;
  const scratch = makeScratchFolder(store.folder);
  const layer = new LaidOutDraft(root, join(scratch, 'draft'));
  const tree = { root, draft: layer };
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
  async function apply({ role, byCommand }: Applier, { changes, copies }: Update): Promise<void> {
    const edits = [...checkFresh(reader, changes), ...changes].map(({ path, before, after }): DraftEdit => {
      const earlier = draftEdit(store, id, path);
      const base = earlier ? (earlier.theirs === undefined ? earlier.before : earlier.theirs) : before;
      return { path, before: base, after, role, byCommand: byCommand ?? earlier?.byCommand };
    });
    if (layer.edited.size + changes.filter(({ path }) => !layer.paths.has(path)).length > LIMITS.changesetFiles) {
      throw changesetTooLarge();
    }
    const outputs = (await keepOutputs(store, copies)).map((output) => ({ ...output, role, byCommand }));
    const differing = edits.filter(({ before, after }) => !sameEntry(before, after));
    const settled = edits.filter(({ before, after }) => sameEntry(before, after)).map(({ path }) => path);
    await store.transactionWhenFree(() => {
      changeDraft(store, id, { edits: differing, outputs, settled });
      holdDraft(store, id, store.presence.owner);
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
    checkFresh: (changes) => void checkFresh(reader, changes),
    fingerprint: async () => [await reader.fingerprint(), ...stack.map((draft) => draftDigest(store, draft))].join(),
    catchUp: (signal) => recover(project, signal).finally(() => inOrder(layOutAll)),
    async takeTurn(signal) {
      const release = await lockAndRecover(project, signal);
      await inOrder(layOutAll).catch((error) => {
        release();
        throw error;
      });
      return { release, apply: (by, update) => inOrder(() => apply(by, update)).then(() => []) };
    },
    async close() {
      await commands.close();
      removeScratchFolder(scratch);
    },
  };
}
