import { resolve } from 'node:path';
import { attempt } from '../base/problem.ts';
import { relativeTo, resolvePlace } from '../files/paths.ts';
import { lintPolicy } from '../policy/lint/index.ts';
import type { Concern, ProjectFacts } from '../policy/lint/rule.ts';
import type { Policy } from '../policy/parse.ts';
import { expand } from '../upstream/endpoint.ts';
import type { Project } from './project.ts';

/** Holds what lint knows of the project's files. Finding it out takes a walk of the tree. */
export type Contents = Pick<ProjectFacts, 'paths' | 'scripts'>;

/** Lints a policy against this project's files and protected places. */
export function concernsAbout(project: Project, policy: Policy, contents: Contents): Concern[] {
  const { root } = project;
  const spellings = (path: string) => [relativeTo(root, resolve(root, path)), resolvePlace(root, path).real];
  return lintPolicy(policy, {
    ...contents,
    root,
    protectedPlaces: project.protectedPlaces(),
    // An argument may be no path, or name a variable that is not set here.
    locate: (path) => (attempt(() => spellings(path)) ?? []).flatMap((spelling) => spelling || []),
    expand: (value) => attempt(() => expand(value)) ?? value,
  });
}

/** Returns lint's errors. Each is a program that runs unconfined, and that an agent could rewrite. */
export function waysAround(project: Project, policy: Policy): Concern[] {
  const { servers, approval } = policy.data;
  if (!servers && !approval.notify) return [];
  return concernsAbout(project, policy, { paths: [], scripts: new Map() }).filter(({ isError }) => isError);
}
