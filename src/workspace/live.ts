import { checkFresh } from '../files/freshness.ts';
import type { Tree } from '../files/tree.ts';
import type { Project } from '../project/project.ts';
import { apply, lockAndRecover, recover } from './journal.ts';
import { treeOf, treeReader } from './tree-reader.ts';
import type { Workspace } from './workspace.ts';

/** Runs commands on a tree, and clears up after them. */
export function commandRunner({ root, store }: Project, tree: Tree): Pick<Workspace, 'run' | 'close'> {
  const cleanUps: (() => unknown)[] = [];
  const site = { tree, stateFolder: store.folder, onEnd: (close: () => void) => void cleanUps.push(close) };
  return {
    async run(task, command) {
      if (command.backend) return (await import('../sandbox/run.ts')).runConfined(site, task, command.backend, command);
      if (tree.draft) throw new Error('a command cannot run on a draft without a sandbox');
      return (await import('../sandbox/unconfined.ts')).runUnconfined(root, command);
    },
    async close() {
      for (const cleanUp of cleanUps.splice(0)) await cleanUp();
    },
  };
}

/** The person's own files. */
export function liveWorkspace(project: Project): Workspace {
  const tree = treeOf(project.root);
  return {
    ...treeReader(project, tree),
    ...commandRunner(project, tree),
    checkFresh: (changes) => void checkFresh(tree, changes),
    catchUp: (signal) => recover(project, signal),
    async takeTurn(signal) {
      const release = await lockAndRecover(project, signal);
      return { release, apply: ({ id, task, complete }, update) => apply(project, { id, task, complete }, update) };
    },
  };
}
