import { nameOf } from '../files/paths.ts';
import type { ProjectTree } from '../git/project-tree.ts';
import { patternSet } from '../policy/patterns.ts';
import { findDevPorts } from './dev-ports.ts';
import { findInstalls, type Install } from './installs.ts';
import { groupOf } from './layout.ts';
import { isPlainName } from './names.ts';
import { findGenerated, type Survey, survey } from './survey.ts';

/** What the `daily` preset is made from: the same survey with wider paths, and more. */
export interface DailySurvey extends Omit<Survey, 'preset'> {
  readonly preset: 'daily';
  readonly readable: readonly string[];
  readonly installs: readonly Install[];
  readonly ports: readonly number[];
}

export type Findings = Survey | DailySurvey;

export const ENV_FILES = '.env*';
export const ENV_TEMPLATES = ['.env.example', '.env.sample', '.env.template'];

// Not `README*`, which would also be a workflow named `CHANGELOG.yml`, or a script.
const PROSE = ['**/*.{md,mdx,rst}', '**/{README,CHANGELOG,CHANGES}{,.txt,.adoc,.markdown}'];

/** As patterns. Before the first commit, those that git would track. */
async function topLevelNames(tree: ProjectTree): Promise<string[]> {
  const tracked = await tree.tracked();
  const tops = (tracked.length > 0 ? tracked : tree.files).map((path) => path.replace(/\/.*/s, '/'));
  return [...new Set(tops)].filter((top) => isPlainName(top)).map((top) => top.replace(/\/$/, '/**'));
}

/** A first test, or a first page of docs, needs a place too. */
function workPaths(tree: ProjectTree, { writable, pages, beside, packages }: Survey): string[] {
  const usual = tree.has('go.mod') ? ['internal', 'testdata', 'docs'] : ['tests', 'docs'];
  const toCome = usual.filter((name) => !tree.has(name) && !tree.has(name.replace(/s$/, '')));
  const groups = packages.filter(Boolean).map(groupOf);
  const ofPackages = groups
    .filter((group) => !writable.includes(`${group.split('/')[0]}/**`))
    .map((group) => `${group}/{src,test,tests,docs}/**`);
  const covered = patternSet('allow', ofPackages);
  const others = [...writable, ...pages, ...beside].filter((pattern) => !covered.covers(pattern));
  return [...new Set([...ofPackages, ...others, ...toCome.map((name) => `${name}/**`)])];
}

/** All that may be written can be read, but for prose: notes that git ignores are the person's own. */
function readablePaths(tops: readonly string[], work: readonly string[], secrets: readonly string[]): string[] {
  const denied = patternSet('deny', secrets);
  const byExtension = patternSet(
    'allow',
    work.filter((pattern) => pattern.startsWith('*')),
  );
  const names = tops.filter(
    (name) => ENV_TEMPLATES.includes(name) || !(denied.covers(name) || byExtension.covers(name)),
  );
  return [...new Set([...names, ...work.filter((pattern) => !names.includes(`${pattern.split('/')[0]}/**`))])];
}

/** `ask` gives the addresses in a package manager's own settings. */
export async function dailySurvey(
  tree: ProjectTree,
  ask: (manager: string) => readonly string[],
): Promise<DailySurvey> {
  const found = await survey(tree);
  const work = workPaths(tree, found);
  return {
    ...found,
    preset: 'daily',
    readable: [...readablePaths(await topLevelNames(tree), work, found.secrets), ...findGenerated(tree)],
    writable: [...work, ...PROSE],
    fixtures: found.fixtures.filter((path) => !ENV_TEMPLATES.includes(nameOf(path))),
    installs: findInstalls(tree, found.packages, ask),
    ports: findDevPorts(tree, found.packages),
  };
}
