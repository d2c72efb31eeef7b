import { Problem } from '../base/problem.ts';
import { sentences } from '../base/text.ts';
import { submitIsAsked } from '../messages/draft-commands.ts';
import { decide } from '../policy/decide.ts';
import type { Verdict } from '../policy/effects.ts';
import { formatRule, InvalidPolicy, type Policy } from '../policy/parse.ts';
import { decideWithAdvice } from '../policy/way-on.ts';
import type { Project } from '../project/project.ts';
import { AgentSession, type SessionOptions } from '../tasks/agent-session.ts';
import { liveWorkspace } from '../workspace/live.ts';
import { PrepareError } from './action.ts';
import { verdictOn } from './authorize.ts';
import { type CallContext, forPrepare } from './call-context.ts';
import { learnIgnored } from './learn-ignored.ts';
import type { Check } from './outcome.ts';
import { resultOfError } from './results.ts';
import type { ToolSource } from './tool.ts';
import { findTool, WAIT } from './toolbox.ts';

export interface CheckedCall extends SessionOptions {
  readonly tool: string;
  readonly args?: Record<string, unknown>;
  /** Sets the policy to judge by. The default is the file as written, accepted or not. */
  readonly policy?: Policy;
}

async function verdictFor(
  sources: readonly ToolSource[],
  { tool: name, args }: CheckedCall,
  context: CallContext,
): Promise<Verdict> {
  const { project, session, auth } = context;
  if (name === WAIT.name) return decide(auth, [{ kind: 'bookkeeping' }]);
  const tool = await findTool(sources, { project, session, accepted: undefined }, auth.policy.accepted, name);
  // What it would ask about is a draft, and no draft is part of a check.
  if (tool.needsDraft) return { verdict: 'ask', risk: 'high', reason: submitIsAsked, grantable: false };
  try {
    const step = await tool.bind({ purpose: '-', ...args }, project);
    const action = await step.prepare(forPrepare(context));
    await learnIgnored(project, action.effects);
    return verdictOn(action, context);
  } catch (error) {
    if (!(error instanceof PrepareError)) throw error;
    await learnIgnored(project, error.effects);
    const verdict = decideWithAdvice(auth, error.effects);
    return verdict.verdict === 'deny' ? verdict : { ...verdict, reason: sentences(verdict.reason, error.text) };
  }
}

/** Tells what a call would meet, by the first two steps of the route. Nothing is run or recorded. */
export async function check(project: Project, sources: readonly ToolSource[], checked: CheckedCall): Promise<Check> {
  const language = project.language();
  try {
    const auth = new AgentSession(project, checked).imaginedAuth(checked.policy);
    // The mode of the policy that is judged decides which tools there are.
    const session = new AgentSession(project, { ...checked, mode: auth.mode });
    const { signal } = new AbortController();
    const workspace = liveWorkspace(project);
    const context = { project, store: project.store, workspace, session, auth, language, signal };
    const { verdict, risk, rule, reason, code } = await verdictFor(sources, checked, context);
    return { verdict, risk, rule: rule ? formatRule(rule) : null, reason: reason[language], code };
  } catch (error) {
    const rule = error instanceof InvalidPolicy ? error.mistakes[0]?.rule : undefined;
    const { code, text } = resultOfError(error);
    const reason = error instanceof Problem ? error.text : text;
    return { verdict: 'deny', risk: 'high', rule: rule ? formatRule(rule) : null, reason: reason[language], code };
  }
}
