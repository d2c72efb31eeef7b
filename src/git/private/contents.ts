import { readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { attempt } from '../../base/problem.ts';
import { realOrNothing, statOrNothing } from '../../files/paths.ts';
import { quoted } from '../../files/programs.ts';
import { within } from '../../files/walk.ts';
import { HOOKS } from '../hooks.ts';
import { asLines } from '../run.ts';
import type { GitDirectory } from './git-directory.ts';
import type { HeadRef, RealRepository } from './real-repository.ts';
import { unquote } from './run.ts';
import { LISTS } from './state.ts';
import { asPattern, type Source } from './templates.ts';

// This file says what the gate writes into a private git directory.

/** Finds the folder of the person's hooks, from the root, if it lies among the project's files as husky's does. */
export function hooksFolderOf({ root, commonDir, hooksDir }: RealRepository): string | undefined {
  const isInProject = hooksDir !== root && within(root, hooksDir) && !within(commonDir, hooksDir);
  return isInProject ? relative(root, hooksDir) : undefined;
}

/** Gives the directory the person's commit hooks, or takes them away. A hook that is a link keeps its own folder. */
async function putHooks(directory: GitDirectory, { root, commonDir, hooksDir }: RealRepository, areWanted: boolean) {
  for (const name of new Set([...HOOKS.commit, ...HOOKS.mergeCommit])) {
    const file = areWanted ? realOrNothing(join(hooksDir, name)) : undefined;
    const isInProject = file && within(root, file) && !within(commonDir, file);
    const script = isInProject ? `#!/bin/sh\nexec ${quoted(file)} "$@"\n` : file && attempt(() => readFileSync(file));
    if (file && script)
      await directory.put(`hooks/${name}`, script, { mode: (statOrNothing(file)?.mode ?? 0) & 0o755 });
    else if (directory.has(`hooks/${name}`)) await directory.remove(`hooks/${name}`);
  }
}

// In a sparse checkout git never writes a placeholder, and never takes a file that it cannot compare for changed.
const SPARSE = [
  '[core]',
  'sparseCheckout = true',
  'sparseCheckoutCone = false',
  '[sparse]',
  'expectFilesOutsideOfPatterns = true',
];

export function configOf(
  { real, template }: Source,
  { hooks, keepsCommits }: { hooks?: boolean; keepsCommits?: boolean },
): string {
  const isInProject = hooks && hooksFolderOf(real) !== undefined;
  const hooksPath = isInProject ? ['[core]', `hooksPath = ${JSON.stringify(relative(real.top, real.hooksDir))}`] : [];
  const isSparse = keepsCommits && Boolean(template.history?.skipped.length);
  return template.pool.config + asLines([...hooksPath, ...(isSparse ? SPARSE : [])]);
}

/** Writes all that follows the person's repository, apart from the configuration, `HEAD` and the index. */
export async function putSurroundings(
  directory: GitDirectory,
  { real, template, excluded }: Source,
  { refs, withHooks }: { refs: ReadonlyMap<string, string>; withHooks: boolean },
): Promise<void> {
  const { shallow, history, head } = template;
  const tips = [head.commit, ...template.refs.map(({ commit }) => commit)].filter(Boolean);
  await directory.put('packed-refs', asLines([...refs].map(([name, id]) => `${id} ${name}`)));
  await directory.put('info/exclude', asLines(excluded));
  await directory.put(LISTS.known, asLines(tips.map((id) => `^${id}`)));
  if (history) await directory.put(LISTS.skipped, asLines(history.skipped));
  const excepted = (history?.skipped ?? []).map((spelled) => `!${asPattern(unquote(spelled))}`);
  await directory.put('info/sparse-checkout', asLines(['/*', ...excepted]));
  if (shallow.length > 0) await directory.put('shallow', asLines(shallow));
  else if (directory.has('shallow')) await directory.remove('shallow');
  await putHooks(directory, real, withHooks && hooksFolderOf(real) === undefined);
}

export const putHead = (directory: GitDirectory, { branch, commit }: HeadRef) =>
  directory.put('HEAD', asLines([branch ? `ref: ${branch}` : commit]));

/** Gives it the index with its time, by which git tells which of its entries it must check again. */
export const putIndex = (directory: GitDirectory, { template: { index } }: Source) =>
  directory.put('index', index, { time: statSync(index.file).mtime });

/** Lists the person's refs. `asRemote` adds each branch under `person/`, where the agent's own cannot replace it. */
export function refsOf({ template }: Source, asRemote = false): Map<string, string> {
  const refs = new Map(template.refs.map(({ name, id }) => [name, id]));
  for (const { name, id } of asRemote ? template.refs : [])
    refs.set(name.replace(/^refs\/heads\//, 'refs/remotes/person/'), id);
  return refs;
}

/** Makes a new directory stand just where the person does, with these further `files` in it. */
export async function putFresh(
  directory: GitDirectory,
  source: Source,
  hooks: boolean,
  files: Readonly<Record<string, string>>,
) {
  await putSurroundings(directory, source, { refs: refsOf(source), withHooks: hooks });
  await putHead(directory, source.template.head);
  await putIndex(directory, source);
  const all = { ...files, config: configOf(source, { hooks }) };
  for (const [name, content] of Object.entries(all)) await directory.put(name, content);
}
