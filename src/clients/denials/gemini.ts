import { join } from 'node:path';
import { listAt, valueAt } from '../settings/format.ts';
import type { Surroundings } from '../surroundings.ts';
import { type ClientDenial, commandMeaning, type Meaning } from './denial.ts';

const SHELL_RULE = /^(?:run_shell_command|ShellTool)\((.+)\)$/s;

/** Its file tools do not read what this file lists. */
function ignored({ root, readText }: Surroundings): ClientDenial[] {
  const { name: file, text } = readText(join(root, '.geminiignore'));
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /^[^#!]/.test(line))
    .map((rule) => ({ kind: 'read', path: rule, rule, file }));
}

function excluded({ read }: Surroundings, folder: string): ClientDenial[] {
  const { name: file, data } = read(join(folder, 'settings.json'));
  return listAt(data, ['tools', 'exclude'])
    .map(String)
    .map((rule) => {
      const prefix = SHELL_RULE.exec(rule)?.[1];
      return { ...(prefix ? commandMeaning(prefix) : { kind: 'moot' }), rule, file };
    });
}

function policyRules(around: Surroundings, path: string): ClientDenial[] {
  const { name: file, data } = around.read(path);
  return listAt(data, ['rule'])
    .filter((rule) => valueAt(rule, ['decision']) === 'deny')
    .flatMap((rule) => {
      const values = (key: string) => [valueAt(rule, [key]) ?? []].flat().map(String);
      const denial = (meaning: Meaning, condition: string[]) => ({
        ...meaning,
        rule: [...values('toolName'), ...condition].join(' '),
        file,
      });
      const prefixes = values('commandPrefix');
      const expressions = [...values('commandRegex'), ...values('argsPattern')];
      if (prefixes.length > 0) return prefixes.map((prefix) => denial(commandMeaning(prefix), [prefix]));
      return [denial({ kind: expressions.length > 0 ? 'foreign' : 'moot' }, expressions)];
    });
}

/** `folders` hold the settings of each level. */
export function geminiDenials(around: Surroundings, folders: readonly string[]): ClientDenial[] {
  return [
    ...ignored(around),
    ...folders.flatMap((folder) => excluded(around, folder)),
    ...folders
      .flatMap((folder) => around.filesIn(join(folder, 'policies'), '.toml'))
      .flatMap((path) => policyRules(around, path)),
  ];
}
