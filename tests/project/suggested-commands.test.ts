import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/catalog.ts';
import { GLOBAL_OPTIONS } from '../../src/cli/options.ts';

/** What the command line would say to these words. `X` stands for a value that the message fills in. */
function mistakeIn(words, spec = { usage: 'duckgate', subcommands: COMMANDS }) {
  const subcommand = spec.subcommands?.find(({ usage }) => usage.split(' ')[0] === words[0]);
  if (subcommand) return mistakeIn(words.slice(1), subcommand);
  if (!spec.load) return words[0] === 'X' ? undefined : 'no such command';
  const given = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const option = [...(spec.options ?? []), ...GLOBAL_OPTIONS].find(({ flags }) => flags.split(/,? /).includes(word));
    if (word === '--') given.push(...words.splice(0));
    else if (!word.startsWith('-')) given.push(word);
    else if (!option) return `no option ${word}`;
    else if (option.flags.includes('<') && words.shift() === undefined) return `no value for ${word}`;
  }
  const wanted = spec.usage.split(' ').slice(1);
  if (given.length < wanted.filter((name) => name.startsWith('<')).length) return 'an argument is missing';
  if (given.length > wanted.length && !spec.usage.includes('...')) return 'too many arguments';
  return spec.choices && ![...spec.choices, 'X', undefined].includes(given[0]) ? 'no such choice' : undefined;
}

test('each command that a message suggests is whole, so that it runs as printed', () => {
  const suggested = readdirSync('src/messages')
    .flatMap((file) => readFileSync(`src/messages/${file}`, 'utf8').split('\n'))
    .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line))
    .map((line) => line.replace(/\$\{[^{}`]*\}/g, 'X').replaceAll('\\`', '`'))
    .flatMap((line) => [...line.matchAll(/`duckgate ([^`$]+)`/g)].map(([, command]) => command));
  expect(new Set(suggested).size).toBeGreaterThan(40);
  const mistakes = suggested.flatMap((command) => {
    const mistake = mistakeIn(command.replace(/\b[A-Z]{2,}\b/g, 'X').match(/"[^"]*"|\S+/g));
    return mistake ? `${command}: ${mistake}` : [];
  });
  expect(mistakes).toEqual([]);
  expect([mistakeIn(['task', 'new']), mistakeIn(['undo', '--skip'])]).toEqual([
    'an argument is missing',
    'no option --skip',
  ]);
});
