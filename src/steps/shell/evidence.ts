import type { Text } from '../../base/text.ts';
import type { Result } from '../../gate/action.ts';
import type { PerformContext } from '../../gate/tool.ts';
import { runNotCounted } from '../../messages/checks.ts';
import type { CommandEffect } from '../../policy/effects.ts';
import { HARMLESS_VARIABLES } from '../../policy/extras.ts';
import type { PolicyData } from '../../policy/schema.ts';
import { ratesInPlay } from '../../policy/stages.ts';
import { innermost, layersOf } from '../../shell/harmless.ts';
import type { CommandLine } from '../../shell/line.ts';
import { parseCommandLine } from '../../shell/parse.ts';
import { type CommandPattern, matchesPattern, parseCommandPattern } from '../../shell/rules.ts';
import { parseScript } from '../../shell/syntax.ts';
import { saveTestRun } from '../../store/stages.ts';

// This file decides which runs count as a check of a draft, or as a test run that a stage goes by.

/** Means that the runner is not installed. Installing it changes no file that counts, so a failure would stay. */
const COMMAND_NOT_FOUND = 127;

/** Gives one spelling to the ways of starting the same suite. */
function usualSpelling(words: readonly string[]): readonly string[] {
  const [program = '', second, third] = words;
  if (/^(npm|pnpm|yarn)$/.test(program) && second === 'run' && third === 'test') return [program, ...words.slice(2)];
  return /^python3?$/.test(program) && second === '-m' && third === 'pytest' ? words.slice(2) : words;
}

const isRunOf = (pattern: CommandPattern, words: readonly string[]) =>
  matchesPattern({ ...pattern, words: usualSpelling(pattern.words) }, usualSpelling(words));

/**
 * Tests whether the line's exit code is that of its one command, run plainly at the root. After a pipe, `|| true` or
 * `!` it is another's. Even `&&` is out: counting its passes but not its failures would flatter the rate.
 */
function speaksForItself({ line, cwd }: CommandEffect): boolean {
  const [command, another] = line.commands;
  if (!command || another || line.unknown || cwd.real !== '') return false;
  if (!innermost(command).assignments.every((name) => HARMLESS_VARIABLES.includes(name))) return false;
  const [statement, next] = parseScript(line.source).commands;
  return !next && !statement?.background && statement?.command.type === 'Command';
}

export interface Evidence {
  /** Names the check that this line is a run of. */
  readonly check?: string;
  /** Lists the test commands, of those that a stage goes by, that this line counts as a run of. */
  readonly commands: readonly string[];
  /** Tells the agent if it runs such tests in a way that does not count. */
  readonly note?: Text;
}

/** Finds the check that a line counts as: one of that very text, or of the same words if the run is plain. */
function checkOf(checks: readonly string[], effect: CommandEffect): string | undefined {
  const { line, cwd } = effect;
  const spelled = ({ commands }: CommandLine) => JSON.stringify(commands.map(({ words }) => usualSpelling(words)));
  const isPlain = speaksForItself(effect);
  return checks.find((check) => {
    if (check === line.source) return cwd.real === '';
    const listed = isPlain ? parseCommandLine(check) : undefined;
    return listed?.single && spelled(listed) === spelled(line);
  });
}

export function evidenceFrom(policy: PolicyData, checks: readonly string[], effect: CommandEffect): Evidence {
  const check = checkOf(checks, effect);
  const { toGain, toKeep } = ratesInPlay(policy, 'tests');
  const commands = [...new Set([toGain, toKeep].flatMap((rate) => rate?.command ?? []))].filter((command) =>
    effect.line.commands.flatMap(layersOf).some(({ words }) => isRunOf(parseCommandPattern(command), words)),
  );
  if (commands.length === 0 || speaksForItself(effect)) return { check, commands };
  const note = toGain && commands.includes(toGain.command) ? runNotCounted(toGain.command) : undefined;
  return { check, commands: [], note };
}

/** Notes the files just before a command starts. Returns what to call with its end, for its log row's fields. */
export async function witness({ workspace, store }: PerformContext, { check, commands }: Evidence) {
  const files = check || commands.length > 0 ? await workspace.fingerprint() : '';
  return async ({ exit_code, code }: Pick<Result, 'exit_code' | 'code'>) => {
    // Tests that hang have failed. A cancel, or a sandbox that did not start, says nothing about them.
    if (exit_code === undefined && code !== 'timeout') return {};
    for (const command of exit_code === COMMAND_NOT_FOUND ? [] : commands) {
      await store
        .transactionWhenFree(() => saveTestRun(store, { command, files, passed: exit_code === 0 }))
        .catch((error) => store.passOver('recording a test run', error));
    }
    return check ? { check, ran_on: files } : {};
  };
}
