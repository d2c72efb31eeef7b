import { programName, wordSet } from './options.ts';
import { invocations } from './wrappers.ts';

/** Describes a deny_commands entry: a program, and the flags and operands that it must not be given together. */
export interface DeniedCommand {
  readonly program: string;
  readonly flags: readonly string[];
  readonly operands: readonly string[];
  readonly subcommand?: string;
}

const FORCE = { '--force': '-f' };
const RECURSIVE = { '--recursive': '-R' };
const REMOVING = { ...FORCE, ...RECURSIVE, '-r': '-R' };
const SYNONYMS = new Map<string, Readonly<Record<string, string>>>([
  ['rm', REMOVING],
  ['cp', REMOVING],
  ['mv', FORCE],
  ['ln', { ...FORCE, '--symbolic': '-s' }],
  ['chmod', RECURSIVE],
  ['chown', RECURSIVE],
  ['chgrp', RECURSIVE],
  ['sed', { '--in-place': '-i' }],
  ['git', FORCE],
  ['npm', { ...FORCE, '--global': '-g' }],
  ['pnpm', { '--global': '-g' }],
  ['docker', { ...FORCE, '--all': '-a' }],
]);

/** Names the programs for which `-delete` is one flag, not six. */
const WORD_FLAGS = wordSet('find go java openssl terraform tofu ffmpeg xcodebuild');
/** Names the programs whose first operand says what is done, so `npm run publish` is not `npm publish`. */
const SUBCOMMAND_FIRST = wordSet('git npm cargo go pip pip3');

const isFlag = (word: string) => word.length > 1 && word.startsWith('-');

function flagsIn(word: string, program: string): string[] {
  const synonyms = SYNONYMS.get(program) ?? {};
  if (!word.startsWith('--') && !WORD_FLAGS.has(program)) {
    const letters = /^-([A-Za-z0-9]+)/.exec(word)?.[1];
    return letters ? [...letters].map((letter) => synonyms[`-${letter}`] ?? `-${letter}`) : [word];
  }
  const [name = word] = word.split('=', 1);
  // Long options can be cut short: `--rec` is `--recursive`.
  const long = Object.keys(synonyms).find((known) => known.startsWith(name));
  return [synonyms[long ?? name] ?? name];
}

function withoutTrailingSlash(operand: string): string {
  return operand.length > 1 && operand.endsWith('/') ? operand.slice(0, -1) : operand;
}

/** Sorts a command's words into flags and operands, each in one spelling. */
function flagsAndOperands([first, ...args]: readonly string[]): DeniedCommand {
  const program = programName(first);
  const flags = new Set<string>();
  const operands: string[] = [];
  let afterDashes = false;
  for (const word of args) {
    if (afterDashes || !isFlag(word)) operands.push(withoutTrailingSlash(word));
    else if (word === '--') afterDashes = true;
    else {
      for (const flag of flagsIn(word, program)) flags.add(flag);
      // `--mode=x` means the same as `--mode x`.
      if (word.includes('=')) operands.push(word.slice(word.indexOf('=') + 1));
    }
  }
  return { program, flags: [...flags], operands };
}

/** Tests whether `subcommand` may be the one given. A word after a flag may be its value, so later words count. */
function mayBeSubcommand(subcommand: string, words: readonly string[]): boolean {
  const certain = words.findIndex((word, index) => index > 0 && !/^[-+]/.test(word) && !isFlag(words[index - 1] ?? ''));
  return words.slice(1, certain < 0 ? undefined : certain + 1).includes(subcommand);
}

function holdsInOrder(wanted: readonly string[], given: readonly string[]): boolean {
  let found = 0;
  for (const word of given) if (word === wanted[found]) found++;
  return found === wanted.length;
}

function isDenied(denied: DeniedCommand, words: readonly string[]): boolean {
  if (programName(words[0]) !== denied.program) return false;
  const given = flagsAndOperands(words);
  if (!denied.flags.every((flag) => given.flags.includes(flag))) return false;
  if (!holdsInOrder(denied.operands, given.operands)) return false;
  return denied.subcommand === undefined || mayBeSubcommand(denied.subcommand, words);
}

/** Parses the words of a `deny_commands` entry. */
export function deniedCommand(words: readonly string[]): DeniedCommand {
  const denied = flagsAndOperands(words);
  const [, second] = words;
  return second && !isFlag(second) && SUBCOMMAND_FIRST.has(denied.program) ? { ...denied, subcommand: second } : denied;
}

/** Tests whether these words, or a command that they wrap, hold the denied program with all its flags and operands. */
export function matchesDenied(denied: DeniedCommand, words: readonly string[]): boolean {
  return invocations(words).some((invocation) => isDenied(denied, invocation));
}
