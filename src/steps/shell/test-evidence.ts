import type { Text } from '../../base/text.ts';
import type { Result } from '../../gate/action.ts';
import type { PerformContext } from '../../gate/tool.ts';
import { runNotCounted } from '../../messages/evidence.ts';
import type { CommandEffect } from '../../policy/effects.ts';
import { HARMLESS_VARIABLES } from '../../policy/extras.ts';
import type { PolicyData } from '../../policy/schema.ts';
import { ratesInPlay } from '../../policy/stages.ts';
import { innermost, layersOf } from '../../shell/harmless.ts';
import { matchesPattern, parseCommandPattern } from '../../shell/rules.ts';
import { parseScript } from '../../shell/syntax.ts';
import { saveTestRun } from '../../store/stages.ts';

/** The runner is not installed yet. Installing it changes no file that counts, so the failure would stay. */
const COMMAND_NOT_FOUND = 127;

/** One spelling for the ways of starting the same suite. */
function usualSpelling(words: readonly string[]): readonly string[] {
  const [program = '', second, third] = words;
  if (/^(npm|pnpm|yarn)$/.test(program) && second === 'run' && third === 'test') return [program, ...words.slice(2)];
  return /^python3?$/.test(program) && second === '-m' && third === 'pytest' ? words.slice(2) : words;
}

function isRunOf(command: string, words: readonly string[]): boolean {
  const pattern = parseCommandPattern(command);
  return matchesPattern({ ...pattern, words: usualSpelling(pattern.words) }, usualSpelling(words));
}

/**
 * Whether the line's exit code is that of its one command, run plainly at the root. After a pipe, `|| true` or `!`
 * it is another's. Even `&&` is out: its passes could be counted but not its failures, which would flatter the rate.
 */
function speaksForItself({ line, cwd }: CommandEffect): boolean {
  const [command, another] = line.commands;
  if (!command || another || line.unknown || cwd.real !== '') return false;
  if (!innermost(command).assignments.every((name) => HARMLESS_VARIABLES.includes(name))) return false;
  const [statement, next] = parseScript(line.source).commands;
  return !next && !statement?.background && statement?.command.type === 'Command';
}

export interface Evidence {
  /** The test commands, of those that a stage goes by, that this line counts as a run of. */
  readonly commands: readonly string[];
  /** For the agent, if it runs such tests in a way that does not count. */
  readonly note?: Text;
}

export function evidenceFrom(policy: PolicyData, effect: CommandEffect): Evidence {
  const { toGain, toKeep } = ratesInPlay(policy, 'tests');
  const commands = [...new Set([toGain, toKeep].flatMap((rate) => rate?.command ?? []))].filter((command) =>
    effect.line.commands.flatMap(layersOf).some(({ words }) => isRunOf(command, words)),
  );
  if (commands.length === 0 || speaksForItself(effect)) return { commands };
  return {
    commands: [],
    note: toGain && commands.includes(toGain.command) ? runNotCounted(toGain.command) : undefined,
  };
}

/** Called just before a command starts. Returns what to call with its end, to record that as evidence. */
export async function witnessTests({ workspace, store }: PerformContext, { commands }: Evidence) {
  const files = commands.length > 0 ? await workspace.fingerprint() : '';
  return async ({ exit_code, code }: Pick<Result, 'exit_code' | 'code'>) => {
    // Tests that hang have failed. A cancel, or a sandbox that did not start, says nothing about them.
    if ((exit_code === undefined && code !== 'timeout') || exit_code === COMMAND_NOT_FOUND) return;
    for (const command of commands) {
      await store
        .transactionWhenFree(() => saveTestRun(store, { command, files, passed: exit_code === 0 }))
        .catch((error) => store.passOver('recording a test run', error));
    }
  };
}
