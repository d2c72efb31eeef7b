import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { attempt, Problem } from '../base/problem.ts';
import { mendAndCheckAgain } from '../messages/client-doctor.ts';
import { type Finding, fail } from './finding.ts';
import type { Surroundings } from './profile.ts';
import { readSettings, readText } from './settings/file.ts';

export function unreadable(error: unknown): Finding {
  if (!(error instanceof Problem)) throw error;
  return fail(error.code, { message: error.text, fix: mendAndCheckAgain });
}

/** A file that cannot be read is added to `findings`, once. */
export function surroundings(root: string, findings: Finding[] = []): Surroundings {
  const reported = new Set<string>();
  function orEmpty<Content>(path: string, empty: Content, read: (name: string) => Content) {
    const name = path.startsWith(root + sep) ? relative(root, path) : path;
    try {
      return { name, ...read(name) };
    } catch (error) {
      if (!reported.has(path)) findings.push(unreadable(error));
      reported.add(path);
      return { name, ...empty };
    }
  }
  return {
    root,
    home: homedir(),
    env: process.env,
    read: (path) => orEmpty(path, { data: {} }, (name) => ({ data: readSettings(path, name).data })),
    readText: (path) => orEmpty(path, { text: '' }, (name) => ({ text: readText(path, name) ?? '' })),
    filesIn: (folder, extension) =>
      (attempt(() => readdirSync(folder)) ?? [])
        .filter((name) => name.endsWith(extension))
        .map((name) => join(folder, name)),
  };
}
