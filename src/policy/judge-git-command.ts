import { lines, sentences, type Text } from '../base/text.ts';
import { branchesWithSubmit, callSubmit, commitsWithSubmit } from '../messages/git-drafts.ts';
import * as say from '../messages/verdicts.ts';
import { createdBranch, type GitToolCall, gitToolCall, gitToolCalls, isLocalGitCommand } from '../shell/git-advice.ts';
import { type AuthContext, type CommandEffect, type Denial, isDenial } from './effects.ts';
import { allowedGitOperations, judgeGit } from './judge-services.ts';
import type { Permissions } from './permissions.ts';

/** What to call in place of a git command, or that there is nothing. */
function advice(
  { mode }: AuthContext,
  permissions: Permissions,
  words: readonly string[],
  effect: CommandEffect,
): Text {
  const line = effect.line.commands.map((command) => command.words);
  const calls = gitToolCalls(words, line);
  const allowed = allowedGitOperations(permissions);
  const [first] = calls;
  const isRefused = ({ operation, branch }: GitToolCall) =>
    judgeGit(permissions, { kind: 'git', operation, branch }).some(isDenial);
  if (!first || calls.some(isRefused)) return say.noGitCall;
  if (mode === 'draft' && allowed.includes('commit') && (first.operation === 'commit' || createdBranch(words))) {
    const branch = allowed.includes('branch') ? line.map(createdBranch).find(Boolean) : undefined;
    const message = line.map(gitToolCall).find((call) => call?.message)?.message ?? '<message>';
    const submit = sentences(branch ? branchesWithSubmit : commitsWithSubmit, callSubmit({ message, branch }));
    return lines(submit, !branch && say.commitLanded(JSON.stringify(first)));
  }
  return say.useGitTool(calls.map((call) => JSON.stringify(call)));
}

/** Git runs only in the sandbox's private repository, where whatever is meant to last would be lost. */
export function gitDenial(
  auth: AuthContext,
  permissions: Permissions,
  words: readonly string[],
  effect: CommandEffect,
): Denial | undefined {
  const { gitHistory } = permissions.sandbox;
  const isLocal = isLocalGitCommand(words);
  if (isLocal && gitHistory && effect.confinement.state === 'confined') return undefined;
  const hint = isLocal && (gitHistory ? say.gitNeedsSandbox : say.gitNeedsHistory);
  return { code: 'use_git_tool', reason: sentences(hint, advice(auth, permissions, words, effect)) };
}
