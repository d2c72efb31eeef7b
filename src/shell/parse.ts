import type { Command, ParsedScript } from 'unbash';
import { LOST, START } from './folders.ts';
import type { CommandLine, SimpleCommand } from './line.ts';
import { LineReader } from './reader.ts';
import { soleScript } from './sole.ts';
import { parseScript, parseTolerantly, refuseLongerThan, withinStack } from './syntax.ts';

/** Limits the script: quoting can make it longer than its source, and Linux passes at most 128 KB as one argument. */
const MAX_SCRIPT_BYTES = 120 * 1024;

/** Returns the script's simple command, if it is nothing but that: no operator, no redirection, no `&`. */
export function onlyCommand({ commands: [first, second] }: ParsedScript): Command | undefined {
  if (!first || second || first.background || first.command.type !== 'Command') return undefined;
  return first.command.redirects.length === 0 ? first.command : undefined;
}

function asArgument(script: string): string {
  // A leading dash would make `bash -c` read the script as an option.
  const argument = script.replace(/^[-+]/, ' $&');
  refuseLongerThan(MAX_SCRIPT_BYTES, argument);
  return argument;
}

/** Works out what a bash line would do, as far as its text can tell. It throws `command_syntax` or `too_large`. */
export function parseCommandLine(source: string): CommandLine {
  const tree = parseScript(source);
  const reader = new LineReader(source, 'refuse');
  const rebuilt = withinStack(() => reader.list(tree.commands, START).script);
  const { commands, unknown } = reader;
  const script = asArgument(unknown ? source : rebuilt);
  const sole = unknown ? undefined : soleScript(tree, source);
  return {
    source,
    script,
    commands,
    redirections: [...reader.redirections.values()],
    folders: [...reader.folders],
    ...(unknown && { unknown }),
    single: commands.length === 1 && onlyCommand(tree)?.prefix.length === 0,
    ...(sole && { soleScript: asArgument(sole) }),
    leavesBackground: reader.leavesBackground,
  };
}

/** Finds the commands in text for another shell. Bad syntax hides none: a shell runs the lines that come before it. */
export function commandsIn(source: string): readonly SimpleCommand[] {
  const reader = new LineReader(source, 'ignore');
  withinStack(() => reader.list(parseTolerantly(source).commands, LOST));
  return reader.commands;
}
