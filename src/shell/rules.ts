import type { Command } from 'unbash';
import { Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { badPattern, patternFixes } from '../messages/shell.ts';
import { changesShell } from './builtins.ts';
import { type DeniedCommand, deniedCommand } from './denied.ts';
import { onlyCommand } from './parse.ts';
import { parseScript } from './syntax.ts';
import { wordUnknown } from './words.ts';

export { type DeniedCommand, matchesDenied } from './denied.ts';
export { quoteWords } from './quote.ts';
export { invocations } from './wrappers.ts';

/** Describes an allowed_commands entry. */
export interface CommandPattern {
  readonly words: readonly string[];
  /** Says that it ends in `*`: further words may follow. */
  readonly more: boolean;
  /** Says that it is `*` alone: any bash. */
  readonly any: boolean;
}

function unusable(pattern: string, fix: Text): Problem {
  return new Problem('bad_pattern', badPattern(pattern, fix));
}

function commandOf(pattern: string): Command {
  let command: Command | undefined;
  try {
    command = onlyCommand(parseScript(pattern));
  } catch (error) {
    throw error instanceof Problem ? unusable(pattern, error.text) : error;
  }
  if (!command) throw unusable(pattern, patternFixes.compound);
  if (command.prefix.length > 0) throw unusable(pattern, patternFixes.assignment);
  return command;
}

function readPattern(pattern: string, list: 'allowed' | 'denied'): Omit<CommandPattern, 'any'> {
  const { name, args } = commandOf(pattern);
  const given = name ? [name, ...args] : [];
  const more = given.at(-1)?.text === '*';
  const words = given.slice(0, more ? -1 : undefined).map((word) => {
    if (word.type === 'Assignment') throw unusable(pattern, patternFixes.assignment);
    const cause = wordUnknown(word);
    if (!cause) return word.value;
    // Under `"*"` such words reach deny rules as they are spelled, so `rm -rf ~` and `rm -rf /*` can be named.
    if (list === 'denied' && (cause === 'tilde' || cause === 'variable' || word.text === '/*')) return word.text;
    throw unusable(pattern, cause === 'glob' ? patternFixes.wildcard : patternFixes.expansion);
  });
  return { words, more };
}

/** Throws `bad_pattern`, with the fix, for an entry that could not mean what it seems to. */
export function parseCommandPattern(pattern: string): CommandPattern {
  const { words, more } = readPattern(pattern, 'allowed');
  if (changesShell(words)) throw unusable(pattern, patternFixes.builtin);
  return { words, more, any: more && words.length === 0 };
}

export function matchesPattern(pattern: CommandPattern, words: readonly string[]): boolean {
  if (!pattern.more && words.length !== pattern.words.length) return false;
  return pattern.words.every((word, index) => word === words[index]);
}

/** Parses a deny rule, or throws `bad_pattern`. It always covers further words, so a last `*` changes nothing. */
export function parseDeniedCommand(pattern: string): DeniedCommand {
  const { words } = readPattern(pattern, 'denied');
  if (!words[0] || words[0].startsWith('-')) throw unusable(pattern, patternFixes.program);
  return deniedCommand(words);
}
