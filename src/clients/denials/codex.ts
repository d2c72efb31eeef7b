import { join } from 'node:path';
import { attempt } from '../../base/problem.ts';
import { quoteWords } from '../../shell/quote.ts';
import { isTable, type Table, tableAt, valueAt } from '../settings/format.ts';
import type { Surroundings } from '../surroundings.ts';
import { type ClientDenial, pathMeaning } from './denial.ts';

const IN_THE_PROJECT = [':workspace_roots', ':project_roots'];

/** A profile's paths, of which those in the project lie one level down. */
function profileDenials(around: Surroundings, file: string, profile: string, filesystem: Table): ClientDenial[] {
  return Object.entries(filesystem)
    .flatMap(([place, value]) =>
      Object.entries(isTable(value) ? value : { '.': value }).map(([path, access]) => ({
        path: join(IN_THE_PROJECT.includes(place) ? around.root : place, path),
        rule: `permissions.${profile}: ${isTable(value) ? path : place} = ${access}`,
        access,
      })),
    )
    .flatMap(({ path, rule, access }): ClientDenial[] => {
      const isDenied = access === 'deny' || access === 'none';
      // What lies above the project is denied so that the project can be opened again.
      const isOwn = path.startsWith(`${around.root}/`);
      if (!isDenied && !(access === 'read' && isOwn)) return [];
      const meaning = pathMeaning(isDenied ? 'read' : 'write', path, around);
      const isAbove = path.startsWith(':') || ('path' in meaning && meaning.path === '/**');
      return [{ ...(isAbove ? { kind: 'moot' } : meaning), rule, file }];
    });
}

/** Each element of a pattern is a word, or a choice of words. */
function commandsOf(pattern: unknown): string[][] | undefined {
  if (!Array.isArray(pattern) || pattern.length === 0) return undefined;
  return pattern.reduce<string[][]>(
    (commands, choice) => commands.flatMap((words) => [choice].flat().map((word) => [...words, String(word)])),
    [[]],
  );
}

/** The rules are a program, which is not run here. One whose pattern is no plain list is named. */
function ruleDenials(file: string, source: string): ClientDenial[] {
  return source
    .replace(/^\s*#.*/gm, '')
    .split(/\bprefix_rule\s*\(/)
    .filter((call) => /\bdecision\s*=\s*["']forbidden["']/.test(call))
    .flatMap((call): ClientDenial[] => {
      const written = /\bpattern\s*=\s*(.*?)\s*(,\s*\w+\s*=|,?\s*\)\s*$)/s.exec(call)?.[1] ?? '';
      const rule = `prefix_rule(pattern = ${written.replace(/\s+/g, ' ')})`;
      const commands = commandsOf(attempt(() => JSON.parse(written.replaceAll("'", '"').replace(/,\s*]/g, ']'))));
      if (!commands) return [{ kind: 'foreign', rule, file }];
      return commands.map((words) => ({ kind: 'command', command: quoteWords(words), rule, file }));
    });
}

/** `folders` hold the settings of each level, weakest first. */
export function codexDenials(around: Surroundings, folders: readonly string[]): ClientDenial[] {
  const layers = folders.map((folder) => around.read(join(folder, 'config.toml')));
  const setting = (...path: string[]) => layers.map(({ data }) => valueAt(data, path)).findLast(Boolean);
  // A set takes no profile twice, so a circle of `extends` ends.
  const profiles = new Set([String(setting('default_permissions'))]);
  for (const profile of profiles) profiles.add(String(setting('permissions', profile, 'extends')));
  return [
    ...[...profiles].flatMap((profile) =>
      layers.flatMap(({ name, data }) =>
        profileDenials(around, name, profile, tableAt(data, ['permissions', profile, 'filesystem'])),
      ),
    ),
    ...folders
      .flatMap((folder) => around.filesIn(join(folder, 'rules'), '.rules'))
      .map(around.readText)
      .flatMap(({ name, text }) => ruleDenials(name, text)),
  ];
}
