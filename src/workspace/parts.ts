import { Problem } from '../base/problem.ts';
import { type Changeset, isFolder, sameEntry } from '../files/change.ts';
import { checkFresh, statsInside } from '../files/freshness.ts';
import { ignoresCase } from '../files/letter-case.ts';
import { listFolder } from '../files/listing.ts';
import { relativeTo, resolvePlace } from '../files/paths.ts';
import { entryIn, type Layer, namesIn, statIn, type Tree } from '../files/tree.ts';
import { stale } from '../messages/files.ts';
import { replacesHidden } from '../messages/working-copy.ts';
import type { Place } from '../policy/effects.ts';
import { ALLOWED_TOOLS_FILE } from '../policy/names.ts';
import type { Project } from '../project/project.ts';
import { requestableFolder } from '../sandbox/requestable.ts';
import { holdsWork } from '../store/drafts.ts';
import { findTask, isHeld } from '../store/tasks.ts';
import type { Commands, Owner } from '../working-copy/commands.ts';
import { baseOf } from '../working-copy/scan.ts';
import type { Touches } from '../working-copy/sort.ts';
import type { Workspace, WorkspaceReader } from './workspace.ts';

/** Makes a project's tree. Tools look at few paths, so where case is ignored, each is held to its spelling. */
export const treeOf = (root: string, draft?: Layer): Tree => ({
  root,
  layers: draft ? [draft] : [],
  mustMatchCase: ignoresCase(root) ? () => true : undefined,
});

/** Builds what the live project and a draft share. Git and the sandbox are loaded only when they are used. */
export function workspaceParts(project: Project, draft?: Owner['draft']) {
  const { root, linkedRoot, store } = project;
  let commands: Commands | undefined;
  const beneath = treeOf(root, draft?.layer);
  const tree: Tree = {
    ...beneath,
    get layers() {
      const copy = commands?.copy;
      return copy && !copy.paths.isEmpty ? [copy, ...(beneath.layers ?? [])] : beneath.layers;
    },
  };

  function ownership(path: string): Place['own'] {
    const below = commands?.copy?.paths.at(path);
    const touch = below?.value;
    if (touch)
      return touch.stats && touch.base === null ? 'made' : touch.stats && touch.ignoredAt ? 'changed' : undefined;
    return below && commands?.copy?.view.ignored.at(path) ? 'changed' : undefined;
  }

  function takeOver(seen: Changeset) {
    const copy = commands?.copy;
    const touches: Touches = new Map();
    const changes = seen.flatMap((change) => {
      const { path, after } = change;
      const touch = copy?.paths.get(path);
      if (!copy || !touch) return change;
      touches.set(path, { ...touch, entry: undefined });
      const found = statsInside(beneath, path) ? entryIn(beneath, path) : null;
      // The agent's own file only stands in front of this one, which it has never seen.
      const isHidden = touch.base === null && copy.view.isHidden(path);
      if (isHidden && found && after && !isFolder(found)) throw new Problem('not_allowed', replacesHidden(path));
      const before = touch.base === undefined ? baseOf(copy, path) : touch.base;
      // The person has saved it since, and no review would merge an ignored file. So theirs takes its place.
      const isOvertaken =
        before === undefined || (touch.ignoredAt && !isHidden && !isFolder(found) && !sameEntry(before, found));
      if (isOvertaken) copy.settle([[path, touch]]);
      if (isOvertaken) throw stale(path);
      return sameEntry(before, after) ? [] : { path, before, after, encoding: change.encoding };
    });
    // A move needs both of its ends.
    const isWhole = (end?: string) => end === undefined || !touches.has(end);
    const paired = changes.map((change) =>
      isWhole(change.movedFrom) && isWhole(change.movedTo)
        ? change
        : { ...change, movedFrom: undefined, movedTo: undefined },
    );
    return { changes: paired, touches };
  }

  const reader: Omit<WorkspaceReader, 'draft'> = {
    tree,
    beneath,
    copy: () => commands?.copy,
    ownership,
    learnIgnored: async (paths) => !project.ignored.knows(paths) && project.ignored.lookUp(paths),
    takeOver,
    resolve(path, options) {
      const place = resolvePlace(tree, path, options);
      const own = place.real === null ? undefined : ownership(place.real);
      return own ? { ...place, own } : place;
    },
    relative: (path) => relativeTo(root, path),
    stat: (path) => statIn(tree, path),
    read: (path, label) => entryIn(tree, path, label),
    namesIn: (folder) => namesIn(tree, folder),
    list: (folder, depth, visible) => listFolder(tree, folder, depth, visible),
    search: async (search, signal, take) => (await import('./search.ts')).searchTree(tree, search, signal, take),
    skippedBySearch: async (folder) => (await import('./search.ts')).skippedIn(tree, folder),
    checkFresh: (changes) => void checkFresh(beneath, changes),
    async fingerprint() {
      const { projectFingerprint } = await import('../git/fingerprint.ts');
      return projectFingerprint(root, [ALLOWED_TOOLS_FILE, relativeTo(root, project.policyFile.path) ?? '']);
    },
    repository: async () => (await import('../git/repository.ts')).openRepository(root),
    uncommitted: async (paths) => (await import('../git/uncommitted.ts')).uncommittedPaths(root, paths),
    findSandbox: async () => (await import('../sandbox/probe.ts')).probeSandbox(root, store.folder),
    requestableFolder: (path) => requestableFolder(root, store.folder, path),
    async planCommand(start, terms) {
      const { planSandbox, unsupportedBy } = await import('../sandbox/plan.ts');
      const plan = planSandbox(root, start, terms);
      const unsupported = unsupportedBy(plan);
      if (unsupported) throw new Problem('no_sandbox', unsupported);
      return plan;
    },
  };

  const runner: Pick<Workspace, 'run' | 'close' | 'isBusy'> = {
    async run(command) {
      if (!command.backend && draft) throw new Error('a command cannot run on a draft without a sandbox');
      if (!command.backend) return (await import('../sandbox/unconfined.ts')).runUnconfined(root, command);
      const { Commands } = await import('../working-copy/commands.ts');
      commands ??= new Commands({
        root,
        linkedRoot,
        stateFolder: store.folder,
        draft,
        isAlive: (id) => holdsWork(store, id),
        isHeld: (id) => [findTask(store, id)].some((task) => task && isHeld(store, task)),
      });
      return commands.run(command.backend, command);
    },
    isBusy: () => commands?.isBusy === true,
    close: async () => commands?.close(),
  };
  return { parts: { ...reader, ...runner }, commands: () => commands };
}
