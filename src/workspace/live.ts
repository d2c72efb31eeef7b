import type { Project } from '../project/project.ts';
import { apply, lockAndRecover, recover } from './journal.ts';
import { workspaceParts } from './parts.ts';
import type { Workspace } from './workspace.ts';

/** Opens the person's own files as a workspace. */
export function liveWorkspace(project: Project): Workspace {
  const { parts, commands } = workspaceParts(project);
  return {
    ...parts,
    catchUp: (signal) => recover(project, signal).finally(() => commands()?.catchUp()),
    async takeTurn(signal) {
      const release = await lockAndRecover(project, signal);
      return {
        release,
        async apply({ id, task, complete, touches }, update) {
          const isEmpty = touches && update.changes.length + update.copies.length === 0;
          const saved = isEmpty ? [] : await apply(project, { id, task, complete }, update);
          await commands()?.settle(touches);
          return saved;
        },
      };
    },
  };
}
