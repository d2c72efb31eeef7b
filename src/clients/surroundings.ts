import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { attempt } from '../base/problem.ts';
import { mendAndCheckAgain } from '../messages/client-doctor.ts';
import { type Finding, failureOf } from './finding.ts';
import { type Layer, readSettings, readText } from './settings/file.ts';

/** Where a person's own settings are. */
export type Surroundings = ReturnType<typeof surroundings>;

/** An absent file reads as empty. So does one that cannot be read, which is added to `findings`, once. */
export function surroundings(root: string, findings: Finding[] = []) {
  const reported = new Set<string>();
  function orEmpty<Content>(path: string, empty: Content, read: (name: string) => Content) {
    const name = path.startsWith(root + sep) ? relative(root, path) : path;
    try {
      return { name, ...read(name) };
    } catch (error) {
      if (!reported.has(path)) findings.push(failureOf(error, mendAndCheckAgain));
      reported.add(path);
      return { name, ...empty };
    }
  }
  return {
    root,
    home: homedir(),
    env: process.env,
    read: (path: string): Layer => orEmpty(path, { data: {} }, (name) => ({ data: readSettings(path, name).data })),
    readText: (path: string) => orEmpty(path, { text: '' }, (name) => ({ text: readText(path, name) ?? '' })),
    /** The paths of a folder's files that end in `extension`. */
    filesIn: (folder: string, extension: string) =>
      (attempt(() => readdirSync(folder)) ?? [])
        .filter((name) => name.endsWith(extension))
        .map((name) => join(folder, name)),
  };
}
