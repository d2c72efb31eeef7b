import { sentences } from '../base/text.ts';
import { allowedInDraft, draftNeedsSandbox } from '../messages/drafts.ts';
import * as say from '../messages/verdicts.ts';
import {
  type Allowance,
  type AuthContext,
  type Denial,
  type Effect,
  type Finding,
  isDenial,
  type Verdict,
} from './effects.ts';
import { judgeAccess, judgeOffered } from './judge-access.ts';
import { judgeCommand } from './judge-command.ts';
import { judgeConnect, judgePort } from './judge-network.ts';
import { judgeList, judgeOutput, judgeRead, judgeSpend, judgeWrite } from './judge-paths.ts';
import { gitRisk, judgeGit, judgeHandoff, judgePullRequest, judgeUpstream } from './judge-services.ts';
import type { Mode, Risk } from './names.ts';
import type { Permissions } from './permissions.ts';

const NO_MATCH: Denial = { code: 'not_allowed', reason: say.nothingMatches };
// Output and committed files are named in the question about the command or the commit itself.
const NEVER_ASKED: readonly Effect['kind'][] = ['bookkeeping', 'output', 'commit'];
const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

/**
 * Makes the whole decision, with no I/O. Every effect must be allowed by every policy in force. The strictest result
 * wins, so the order of rules never matters, and no match denies.
 */
export function decide(auth: AuthContext, effects: readonly Effect[]): Verdict {
  let strictest: Verdict | undefined;
  let risk: Risk = 'low';
  let grantable = auth.mode !== 'strict';

  for (const effect of effects) {
    const own = ('role' in effect && effect.role !== undefined && auth.forRole?.(effect.role)) || auth;
    for (const permissions of own.policy.versions) {
      const findings = judge(own, permissions, effect);
      for (const finding of findings.length > 0 ? findings : [NO_MATCH]) {
        const verdict = verdictOn(finding, effect, own);
        if (verdict.verdict === 'deny') return { ...verdict, risk: effects.some(isRisky) ? 'high' : 'low' };
        if (!strictest || STRICTNESS[verdict.verdict] > STRICTNESS[strictest.verdict]) strictest = verdict;
        if (verdict.risk === 'high') risk = 'high';
        grantable &&= verdict.grantable;
      }
    }
  }
  return strictest ? { ...strictest, risk, grantable } : denied(NO_MATCH);
}

/** Finds what one version of the policy says about one effect. */
export function judge(auth: AuthContext, permissions: Permissions, effect: Effect): Finding[] {
  switch (effect.kind) {
    case 'read':
      return judgeRead(auth, permissions, effect.place);
    case 'list':
      return judgeList(auth, permissions, effect.place);
    case 'write':
    case 'commit':
      if (effect.offered) return judgeOffered(auth, permissions, effect);
      return judgeWrite(auth, permissions, effect.place, effect.byCommand);
    case 'output':
      return [judgeOutput(auth, permissions, effect.place, effect.byCommand)];
    case 'spend':
      return [...judgeSpend(auth, permissions, effect), { risk: 'low' }];
    case 'command':
      return judgeCommand(auth, permissions, effect);
    case 'connect':
      return [judgeConnect(permissions, effect)];
    case 'port':
      return [judgePort(permissions, effect)];
    case 'git':
      return judgeGit(permissions, effect);
    case 'pull_request':
      return judgePullRequest(permissions);
    case 'upstream':
      return judgeUpstream(permissions, effect);
    case 'handoff':
      return judgeHandoff(permissions, effect);
    case 'access':
      return judgeAccess(auth, permissions, effect.access);
    case 'bookkeeping':
      return [{ risk: 'low' }];
  }
}

function verdictOn(finding: Finding, effect: Effect, { mode, work, policy }: AuthContext): Verdict {
  if (isDenial(finding)) return denied(finding);
  if (NEVER_ASKED.includes(effect.kind))
    return { verdict: 'allow', risk: finding.risk, reason: say.allowedLow, grantable: true };

  // Planning a new task is the way out of having none. Only a sub planner must stay inside the one it was given.
  const startsAfresh = effect.kind === 'handoff' && policy.accepted.role !== 'sub_planner';
  if (work === 'none' && !startsAfresh) return denied({ code: 'no_task', reason: say.needsTask });
  if (work === 'ended' && !startsAfresh && finding.risk === 'high') {
    return denied({ code: 'task_ended', reason: say.taskEnded });
  }
  // The question about the command named its domains and ports, and a running program cannot wait for another.
  if (effect.kind === 'connect' || effect.kind === 'port')
    return {
      verdict: 'allow',
      risk: finding.risk,
      rule: finding.rule,
      reason: say.allowedWithCommand,
      grantable: true,
    };
  if (finding.needsPerson && mode === 'trusted') return denied(finding.needsPerson);

  if (mode === 'draft' && effect.kind === 'command' && effect.confinement.state !== 'confined') {
    const howToGet = effect.confinement.state === 'missing' && effect.confinement.howToGet;
    return denied({ code: 'no_sandbox', reason: sentences(draftNeedsSandbox, howToGet) });
  }

  const grantable = !finding.noGrant && !finding.needsPerson && finding.ask !== 'always';
  const [verdict, reason] = underMode(finding, effect, mode);
  return { verdict, reason, risk: finding.risk, rule: finding.rule, grantable };
}

/** Applies the mode, which only chooses between allowing and asking. */
function underMode({ risk, ask, needsPerson, noGrant }: Allowance, { kind }: Effect, mode: Mode) {
  if (needsPerson) return ['ask', say.askedHigh] as const;
  if (ask === 'always') return ['ask', say.askedByEntry] as const;
  if (mode === 'strict') return ['ask', say.askedStrict] as const;
  if (risk === 'low') return ['allow', say.allowedLow] as const;
  if (ask === 'never') return ['allow', say.allowedByEntry] as const;
  // A command whose rule has extras of its own, such as the network, reaches beyond the draft.
  if (mode === 'draft' && (kind === 'write' || (kind === 'command' && !noGrant)))
    return ['allow', allowedInDraft] as const;
  if (mode === 'trusted') return ['allow', say.allowedTrusted] as const;
  return ['ask', say.askedHigh] as const;
}

function denied({ code, reason, rule }: Denial): Verdict {
  return { verdict: 'deny', risk: 'high', code, reason, rule, grantable: false };
}

function isRisky(effect: Effect): boolean {
  if (effect.kind === 'git') return gitRisk(effect.operation) === 'high';
  return !['read', 'list', 'bookkeeping'].includes(effect.kind);
}
