import { sentences, type Text } from '../base/text.ts';
import * as say from '../messages/verdicts.ts';
import { deniedCommand, matchesDenied } from '../shell/denied.ts';
import { type GitToolCall, gitToolCall, gitToolCalls, isLocalGitCommand, needsRemote } from '../shell/git-advice.ts';
import { type CommandEffect, type Denial, isDenial } from './effects.ts';
import { allowedGitOperations, judgeGit } from './judge-services.ts';
import type { Permissions } from './permissions.ts';

/** Says what to call in place of a git command, or that there is nothing. */
function advice(permissions: Permissions, words: readonly string[], { line }: CommandEffect): Text {
  const calls = gitToolCalls(
    words,
    line.commands.map((command) => command.words),
  );
  const isRefused = ({ operation, branch }: GitToolCall) =>
    judgeGit(permissions, { kind: 'git', operation, branch }).some(isDenial);
  return calls.length === 0 || calls.some(isRefused)
    ? say.noGitCall
    : say.useGitTool(calls.map((call) => JSON.stringify(call)));
}

/** Finds the entry of `deny_operations` that names this command, by its words or by what the `git` tool calls it. */
function deniedOperation(permissions: Permissions, words: readonly string[]): Denial | undefined {
  const names = (operation: string) =>
    gitToolCall(words)?.operation === operation ||
    matchesDenied(deniedCommand(['git', ...operation.split(' ')]), words);
  for (const entry of permissions.entries('git')) {
    const denied = entry.deny_operations?.find(names);
    const rule = denied && permissions.policy.ruleAt([...entry.at, 'deny_operations']);
    if (rule)
      return { code: 'not_allowed', reason: say.deniedOperation(denied, allowedGitOperations(permissions)), rule };
  }
  return undefined;
}

/** Denies git outside the sandbox's private repository, which has no remote. Only in a draft do its commits last. */
export function gitDenial(
  permissions: Permissions,
  words: readonly string[],
  effect: CommandEffect,
): Denial | undefined {
  const { gitHistory } = permissions.sandbox;
  const isLocal = isLocalGitCommand(words);
  const couldRun = isLocal || (effect.keepsCommits && !needsRemote(words));
  if (couldRun && gitHistory && effect.confinement.state === 'confined')
    return effect.keepsCommits ? deniedOperation(permissions, words) : undefined;
  const hint = couldRun && (gitHistory ? say.gitNeedsSandbox : say.gitNeedsHistory);
  return { code: 'use_git_tool', reason: sentences(hint, advice(permissions, words, effect)) };
}
