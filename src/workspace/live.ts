import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '../base/problem.ts';
import { readEntry } from '../files/entries.ts';
import { checkFresh } from '../files/freshness.ts';
import { listFolder } from '../files/listing.ts';
import { relativeTo, resolvePlace, statOrNothing } from '../files/paths.ts';
import { searchFiles } from '../files/search.ts';
import { ALLOWED_TOOLS_FILE } from '../policy/names.ts';
import type { Project } from '../project/project.ts';
import type { Site } from '../sandbox/run.ts';
import { apply, lockAndRecover, recover } from './journal.ts';
import type { Workspace } from './workspace.ts';

/** The person's own files. Git and the sandbox are loaded only when they are used. */
export function liveWorkspace(project: Project): Workspace {
  const { root, store } = project;
  const cleanUps: (() => unknown)[] = [];
  return {
    resolve: (path, options) => resolvePlace(root, path, options),
    relative: (path) => relativeTo(root, path),
    stat: (path) => statOrNothing(join(root, path)),
    read: (path, label) => readEntry(root, path, label),
    namesIn: (folder) => readdirSync(join(root, folder)),
    list: (folder, depth, visible) => listFolder(root, folder, depth, visible),
    search: (search, signal, take) => searchFiles(root, search, signal, take),
    checkFresh: (changes) => void checkFresh(root, changes),
    async fingerprint() {
      const { projectFingerprint } = await import('../sandbox/fingerprint.ts');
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

    recover: (signal) => recover(project, signal),
    async takeTurn(signal) {
      const release = await lockAndRecover(project, signal);
      return { release, apply: ({ id, task }, update) => apply(project, { id, task }, update) };
    },
    async run(task, command) {
      if (!command.backend) return (await import('../sandbox/unconfined.ts')).runUnconfined(root, command);
      const site: Site = { root, stateFolder: store.folder, onEnd: (close) => cleanUps.push(close) };
      return (await import('../sandbox/run.ts')).runConfined(site, task, command.backend, command);
    },
    async close() {
      for (const cleanUp of cleanUps.splice(0)) await cleanUp();
    },
  };
}
