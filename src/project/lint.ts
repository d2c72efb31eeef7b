import { resolve } from 'node:path';
import { relativeTo, resolvePlace } from '../files/paths.ts';
import { lintPolicy } from '../policy/lint/index.ts';
import type { Concern, ProjectFacts } from '../policy/lint/rule.ts';
import type { Policy } from '../policy/parse.ts';
import { expand } from '../upstream/endpoint.ts';
import type { Project } from './project.ts';

/** What lint knows of the project's files. Finding it out takes a walk of the tree. */
export type Contents = Pick<ProjectFacts, 'paths' | 'scripts'>;

/** Falls back where an argument is no path, or names a variable that is not set here. */
function orElse<T>(work: () => T, fallback: T): T {
  try {
    return work();
  } catch {
    return fallback;
  }
}

export function concernsAbout(project: Project, policy: Policy, contents: Contents): Concern[] {
  const { root } = project;
  const spellings = (path: string) => [relativeTo(root, resolve(root, path)), resolvePlace(root, path).real];
  return lintPolicy(policy, {
    ...contents,
    root,
    protectedPlaces: project.protectedPlaces(),
    locate: (path) => orElse(() => spellings(path), []).flatMap((spelling) => spelling || []),
    expand: (value) => orElse(() => expand(value), value),
  });
}

/** Returns lint's errors. Each is a program that runs unconfined, and that an agent could rewrite. */
export function waysAround(project: Project, policy: Policy): Concern[] {
  const { servers, approval } = policy.data;
  if (!servers && !approval.notify) return [];
  return concernsAbout(project, policy, { paths: [], scripts: new Map() }).filter(({ isError }) => isError);
}
