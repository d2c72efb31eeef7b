import { nameOf } from '../files/paths.ts';
import type { ProjectTree } from '../git/project-tree.ts';
import type { EnvFile } from '../policy/env-files.ts';
import { patternSet } from '../policy/patterns.ts';
import { readJson } from '../toolchains/row.ts';
import { findDevPorts } from './dev-ports.ts';
import { findEnvFiles } from './env-files.ts';
import { type AskRegistry, findInstalls, type Install } from './installs.ts';
import { groupOf } from './layout.ts';
import { findGenerated, type Survey, survey } from './survey.ts';

/** What the `daily` preset is made from: the same survey with wider paths, and more. */
export interface DailySurvey extends Omit<Survey, 'preset'> {
  readonly preset: 'daily';
  readonly readable: readonly string[];
  readonly linters: readonly string[];
  readonly installs: readonly Install[];
  readonly ports: readonly number[];
  readonly envFiles: readonly EnvFile[];
}

export type Findings = Survey | DailySurvey;

export const ENV_FILES = '.env*';
export const ENV_TEMPLATES = ['.env.example', '.env.sample', '.env.template'];

// Not `README*`, which would also be a workflow named `CHANGELOG.yml`, or a script.
const PROSE = ['**/*.{md,mdx,rst}', '**/{README,CHANGELOG,CHANGES}{,.txt,.adoc,.markdown}'];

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

/** The root's scripts that only look for mistakes. One that also mends them would change files beyond the task. */
function findLinters(tree: ProjectTree, { checks }: Survey): string[] {
  const scripts = Object.entries(readJson(tree, 'package.json').scripts ?? {})
    .filter(([name, body]) => /^(lint|type-?check)$/.test(name) && !/fix|--write|--watch/.test(String(body)))
    .map(([name]) => name);
  return checks
    .map((pattern) => pattern.replace(/ \*$/, ''))
    .filter((line) => scripts.some((name) => line.endsWith(` ${name}`)));
}

export async function dailySurvey(tree: ProjectTree, ask: AskRegistry): Promise<DailySurvey> {
  const found = await survey(tree);
  return {
    ...found,
    preset: 'daily',
    readable: ['**', ...findGenerated(tree)],
    linters: findLinters(tree, found),
    writable: [...workPaths(tree, found), ...PROSE],
    fixtures: found.fixtures.filter((path) => !nameOf(path).startsWith('.env')),
    installs: findInstalls(tree, found.packages, ask),
    ports: findDevPorts(tree, found.packages),
    envFiles: findEnvFiles(tree, ENV_TEMPLATES),
  };
}
