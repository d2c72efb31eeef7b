import type { Text } from '../../base/text.ts';
import { relativeTo } from '../../files/paths.ts';
import type { Context, Result } from '../../gate/action.ts';
import { runNotCounted } from '../../messages/evidence.ts';
import type { CommandEffect } from '../../policy/effects.ts';
import { HARMLESS_VARIABLES } from '../../policy/judge-command.ts';
import { ALLOWED_TOOLS_FILE } from '../../policy/names.ts';
import { ratesInPlay } from '../../policy/stages.ts';
import { projectFingerprint } from '../../sandbox/fingerprint.ts';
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
  if (!command.assignments.every((name) => HARMLESS_VARIABLES.includes(name))) return false;
  const [statement, next] = parseScript(line.source).commands;
  return !next && !statement?.background && statement?.command.type === 'Command';
}

/** Told how the command ended. Returns a note for the agent, if there is one. */
type Witness = (ending: Pick<Result, 'exit_code' | 'code'>) => Text | undefined;

/** Called just before a command starts. If it runs tests that a stage goes by, its result becomes evidence. */
export function witnessTests({ project, auth }: Context, effect: CommandEffect): Witness {
  const { toGain, toKeep } = ratesInPlay(auth.policy.settings, 'tests');
  const commands = [...new Set([toGain, toKeep].flatMap((rate) => rate?.command ?? []))].filter((command) =>
    effect.line.commands.some(({ words }) => isRunOf(command, words)),
  );
  if (commands.length === 0) return () => undefined;
  if (!speaksForItself(effect))
    return () => (toGain && commands.includes(toGain.command) ? runNotCounted(toGain.command) : undefined);

  const { root, store, policyFile } = project;
  const files = projectFingerprint(root, store.folder, [ALLOWED_TOOLS_FILE, relativeTo(root, policyFile.path) ?? '']);
  return ({ exit_code, code }) => {
    // Tests that hang have failed. A cancel, or a sandbox that did not start, says nothing about them.
    if (exit_code === undefined && code !== 'timeout') return undefined;
    if (exit_code === COMMAND_NOT_FOUND) return undefined;
    try {
      for (const command of commands) saveTestRun(store, { command, files, passed: exit_code === 0 });
    } catch {
      // The output must still reach the agent. The call's last log row meets the same fault, and reports it.
    }
    return undefined;
  };
}
