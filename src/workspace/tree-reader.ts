import { Problem } from '../base/problem.ts';
import { readEntry } from '../files/entries.ts';
import { ignoresCase } from '../files/letter-case.ts';
import { listFolder } from '../files/listing.ts';
import { relativeTo, resolvePlace, statOrNothing } from '../files/paths.ts';
import { type DraftLayer, locate, namesIn, type Tree } from '../files/tree.ts';
import { ALLOWED_TOOLS_FILE } from '../policy/names.ts';
import type { Project } from '../project/project.ts';
import type { WorkspaceReader } from './workspace.ts';

/** Tools look at few paths, so where case is ignored, each one is held to its spelling. */
export const treeOf = (root: string, draft?: DraftLayer): Tree => ({
  root,
  draft,
  mustMatchCase: ignoresCase(root) ? () => true : undefined,
});

/** What the live project and a draft have in common. Git and the sandbox are loaded only when they are used. */
export function treeReader(project: Project, tree: Tree): Omit<WorkspaceReader, 'checkFresh' | 'draft'> {
  const { root, store } = project;
  return {
    tree,
    resolve: (path, options) => resolvePlace(tree, path, options),
    relative: (path) => relativeTo(root, path),
    stat(path) {
      const place = locate(tree, path);
      return place === undefined ? undefined : statOrNothing(place);
    },
    read(path, label = path) {
      const place = locate(tree, path);
      return place === undefined ? null : readEntry(place, '', label);
    },
    namesIn: (folder) => namesIn(tree, folder),
    list: (folder, depth, visible) => listFolder(tree, folder, depth, visible),
    search: async (search, signal, take) => (await import('./search.ts')).searchTree(tree, search, signal, take),
    skippedBySearch: async (folder) => (await import('./search.ts')).skippedIn(tree, folder),
    async fingerprint() {
      const { projectFingerprint } = await import('../git/fingerprint.ts');
      const own = [ALLOWED_TOOLS_FILE, relativeTo(root, project.policyFile.path) ?? ''];
      return projectFingerprint(root, store.folder, own);
    },
    repository: async () => (await import('../git/repository.ts')).openRepository(root),
    uncommitted: async (paths) => (await import('../git/uncommitted.ts')).uncommittedPaths(root, paths),
    findSandbox: async () => (await import('../sandbox/probe.ts')).probeSandbox(root, store.folder),
    async planCommand(start, terms) {
      const { planSandbox, unsupportedBy } = await import('../sandbox/plan.ts');
      const plan = planSandbox(root, start, terms);
      const unsupported = unsupportedBy(plan);
      if (unsupported) throw new Problem('no_sandbox', unsupported);
      return plan;
    },
  };
}
