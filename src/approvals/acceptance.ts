import { readFileSync } from 'node:fs';
import { sha256 } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import type { Question } from '../base/question.ts';
import { previewsOf } from '../files/diff.ts';
import * as say from '../messages/accepting.ts';
import { changedMeanwhile } from '../messages/clients.ts';
import { nothingWidens } from '../messages/widening.ts';
import { type Policy, withSetting } from '../policy/parse.ts';
import { policyChanges } from '../policy/widening.ts';
import { waysAround } from '../project/lint.ts';
import { rewritePolicyFile } from '../project/policy-file.ts';
import type { Project } from '../project/project.ts';
import { logEvent } from '../store/log.ts';
import { acceptedSource, saveAccepted } from '../store/policies.ts';
import { openRequestRows } from '../store/requests.ts';
import { askInInbox } from './inbox-request.ts';
import { recall, valueKey } from './refusals.ts';
import { closeRequest, openRequests, termsOf } from './requests.ts';

const TOOL = 'policy';

/** Returns what a person sees before accepting `next`. */
export function acceptanceQuestion(project: Project, previous: Policy | undefined, next: Policy): Question {
  const asFile = (policy: Policy) => ({ type: 'file', bytes: Buffer.from(policy.source), mode: 0o644 }) as const;
  const changes = policyChanges(previous, next);
  const told = (widens: boolean) => changes.filter((change) => change.widens === widens).map(({ text }) => text);
  const widened = told(true);
  return {
    summary: say.acceptSummary(next.file, !previous),
    purpose: '',
    risk: 'high',
    risks: [
      ...waysAround(project, next).map(({ text }) => text),
      ...(widened.length > 0 ? widened : [nothingWidens]),
      ...told(false),
    ],
    scope: say.acceptScope,
    previews: previewsOf([{ path: next.file, before: previous ? asFile(previous) : null, after: asFile(next) }]),
  };
}

function withdrawRequests({ store }: Project): void {
  for (const { tool, serial } of openRequests(store)) if (tool === TOOL) closeRequest(store, serial, 'withdrawn');
}

/** Takes back a question about an earlier policy. It outlives its process, so whichever sees the change does this. */
export function withdrawOutdated({ store, policyFile }: Project, written: Policy | undefined): void {
  for (const { tool, serial } of openRequestRows(store)) {
    const asked = tool === TOOL ? termsOf(store, serial)?.acceptsPolicy : undefined;
    if (asked?.file !== policyFile.path) continue;
    // A linked worktree takes over its repository's acceptance, with no answer here.
    if (asked.source !== written?.source || asked.source === acceptedSource(store, asked.file))
      closeRequest(store, serial, 'withdrawn');
  }
}

/** Accepts exactly the policy that the person was shown, whatever the file says by now. */
export function acceptPolicy(
  project: Project,
  policy: Policy,
  logged: { tool?: string; [field: string]: unknown } = {},
): void {
  const { store } = project;
  const accept = () => {
    saveAccepted(store, project.policyFile.path, policy.source, policy.data);
    withdrawRequests(project);
    logEvent(store, { tool: TOOL, subject: policy.file, sha256: sha256(policy.source), ...logged });
  };
  store.transaction(accept, { durable: true });
}

/** Returns the policy, if the file is just what was accepted. */
export function settledPolicy(project: Project): Policy {
  const { accepted, edited } = project.policies();
  if (edited) throw new Problem('policy_unaccepted', say.editsUnaccepted(edited.file));
  return accepted;
}

/** Puts `source` in the place of `current`, in the file's own encoding. It accepts nothing. */
export async function rewritePolicy({ policyFile }: Project, current: Policy, source: string): Promise<Policy> {
  const next = policyFile.parse(source);
  const bytes = policyFile.contentFor(readFileSync(policyFile.path), next.source);
  // The person may have saved the file while they were being asked.
  if (policyFile.valid().source !== current.source) throw new Problem('stale', changedMeanwhile(current.file));
  rewritePolicyFile(policyFile.path, bytes);
  return next;
}

/** Changes one setting in the file, keeping its comments and encoding, and accepts that change alone. */
export async function changeSetting(
  project: Project,
  key: 'mode' | 'stage',
  value: string,
  logged: Record<string, unknown> = {},
): Promise<Policy> {
  const current = settledPolicy(project);
  const next = await rewritePolicy(project, current, withSetting(current.source, key, value));
  acceptPolicy(project, next, { tool: key, subject: value, ...logged });
  return next;
}

/** Keeps one request in the inbox while the file has a change that waits for a yes: a widening, or a setting. */
export function requestAcceptance(project: Project, written: Policy, role: string): void {
  const { store } = project;
  const accepted = project.accepted(written);
  if (accepted === written || (accepted && policyChanges(accepted, written).length === 0)) return;
  const question = acceptanceQuestion(project, accepted, written);
  const denialKeys = [valueKey(written.data, written.file)];
  const previewed = JSON.stringify(question.previews);
  store.transaction(() => {
    const isAsked = openRequests(store).some(
      (open) => open.tool === TOOL && JSON.stringify(open.question.previews) === previewed,
    );
    if (isAsked || recall(store, denialKeys).same) return;
    withdrawRequests(project);
    const acceptsPolicy = { file: project.policyFile.path, source: written.source, data: written.data };
    const terms = {
      subject: written.file,
      denialKeys,
      rememberFor: accepted?.data.approval.remember_denials ?? 0,
      acceptsPolicy,
    };
    askInInbox(project, { role, tool: TOOL, question, terms, outlives: true });
  });
}
