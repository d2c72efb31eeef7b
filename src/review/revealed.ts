import { attempt } from '../base/problem.ts';
import { openingsOf } from '../policy/env-files.ts';
import { allEntries } from '../policy/schema.ts';
import type { Project } from '../project/project.ts';
import { envFilesOf } from '../secrets/env-file.ts';
import { accessGivenTo } from '../store/access.ts';
import { tasksOfDraft } from '../store/tasks.ts';

/** Tells this process which secrets were revealed to a draft's agents, so that its review can flag them. */
export function learnRevealed(project: Project, draft: string): void {
  const { root, store } = project;
  const entries = (attempt(() => allEntries(project.policies().accepted.data)) ?? []).map(({ entry }) => entry);
  const given = tasksOfDraft(store, draft).flatMap(({ id }) => accessGivenTo(store, id, { lapsed: true }));
  const files = [...entries, ...given.map(({ access }) => access)].flatMap((each) =>
    'env_files' in each ? (each.env_files ?? []) : [],
  );
  for (const file of envFilesOf(root, openingsOf(files))) file.maskRevealed();
}
