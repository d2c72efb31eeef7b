import type { CommandLine, SimpleCommand } from './line.ts';
import { readArguments, wordSet } from './options.ts';

// This file says what needs no rule around an allowed command. None of it opens a file or chooses a program.

type Words = readonly string[];
/** Holds a command, or the one that a wrapper runs, with every variable that is set on the way to it. */
export type Unwrapped = Pick<SimpleCommand, 'words' | 'assignments'>;

const DURATION = /^\d+(\.\d+)?[smhd]?$/;
const MAX_LAYERS = 16;

const always = () => true;
const INERT = new Map<string, (args: Words) => boolean>([
  ['true', always],
  ['false', always],
  [':', always],
  ['echo', always],
  ['pwd', (args) => args.length === 0],
  ['wait', (args) => args.length === 0],
  ['exit', (args) => /^\d*$/.test(args.join(' '))],
  ['sleep', (args) => DURATION.test(args.join(' '))],
]);

/** Tests whether these words can only print their arguments, wait, or give an exit code. */
export const isInert = ([program = '', ...args]: Words): boolean => INERT.get(program)?.(args) ?? false;

/** Returns the operands, or none if there is an option that is not listed. */
function operandsAfter(args: Words, flags: string, valued = ''): Words {
  const { options, operands } = readArguments(args, wordSet(valued), 'options-first');
  const listed = wordSet(`${flags} ${valued}`);
  return options.every(({ name }) => listed.has(name)) ? operands : [];
}

/** Maps a wrapper's arguments to the command that it runs. Each passes on that command's exit code. */
const WRAPPERS = new Map<string, (args: Words) => Words>([
  ['timeout', (args) => operandsAfter(args, '-v --verbose --foreground', '-k -s --kill-after --signal').slice(1)],
  ['nice', (args) => operandsAfter(args, '-NUMBER', '-n --adjustment')],
  ['time', (args) => operandsAfter(args, '-p')],
  ['env', (args) => operandsAfter(args, '')],
]);

function unwrap({ words: [program = '', ...args], assignments }: Unwrapped): Unwrapped | undefined {
  const rest = WRAPPERS.get(program)?.(args) ?? [];
  const start = program === 'env' ? rest.findIndex((word) => !word.includes('=')) : 0;
  if (!/^[^-]/.test(rest[start] ?? '')) return undefined;
  const names = rest.slice(0, start).map((word) => word.slice(0, word.indexOf('=')));
  return { words: rest.slice(start), assignments: [...assignments, ...names] };
}

/** Lists the command, then each that a harmless wrapper runs: `timeout 60 nice npm test` gives three. */
export function layersOf(command: Unwrapped): Unwrapped[] {
  const layers = [command];
  for (let inner = unwrap(command); inner && layers.length < MAX_LAYERS; inner = unwrap(inner)) layers.push(inner);
  return layers;
}

export const innermost = (command: Unwrapped): Unwrapped => layersOf(command).at(-1) ?? command;

/** Tests whether a line can hold this program without a rule for it. */
export const mayNeedNoRule = (program = ''): boolean => INERT.has(program) || WRAPPERS.has(program);

/** Picks the commands that the line is about. The others ride along with those, but make no line by themselves. */
export function mainCommands({ commands }: Pick<CommandLine, 'commands'>): readonly SimpleCommand[] {
  const programs = commands.filter(({ kind, words }) => kind === 'program' && words.length > 0);
  return programs.length > 0 ? programs : commands.filter(({ kind }) => kind === 'inert');
}
