import { sha256 } from '../base/ids.ts';
import { LIMITS } from '../base/limits.ts';
import { Problem } from '../base/problem.ts';
import type { Answer, InformedAnswer, Question } from '../base/question.ts';
import type { Fingerprints } from '../files/fingerprints.ts';
import { noSaveOffered } from '../messages/access.ts';
import { tooManyRequests } from '../messages/limits.ts';
import * as say from '../messages/outcomes.ts';
import { badParts } from '../messages/reviews.ts';
import type { PolicyData } from '../policy/schema.ts';
import { saveDefinitions, type ToolDefinitions } from '../store/definitions.ts';
import { deleteConfinedGrants, type Grant, saveGrant } from '../store/grants.ts';
import { appendLog } from '../store/log.ts';
import { saveAccepted } from '../store/policies.ts';
import {
  forgetComment,
  insertRequest,
  latestSerial,
  openRequestRows,
  type RequestRow,
  requestBody,
  requestRow,
  settleRequest,
} from '../store/requests.ts';
import { saveReviewAnswer } from '../store/reviews.ts';
import type { Store } from '../store/store.ts';
import { type AccessTerms, giveAccess, saveIntoPolicy } from './give-access.ts';
import { type DenialKey, remember } from './refusals.ts';
import { checkedAnswer } from './review-answer.ts';

/** Names a way to answer. `client` is an MCP client's dialog; `host` is the program that the gate runs in. */
export type ChannelName = 'inbox' | 'client' | 'host' | 'hub';

/** Lists who may change the policy. A client's dialog and the hub are trusted only to answer. */
const MAY_SAVE: readonly ChannelName[] = ['inbox', 'host'];

/** Holds a stored question, with who asks it and where it may be answered. */
export interface Request extends Omit<RequestRow, 'owner' | 'state' | 'channel' | 'comment'> {
  /** Says who asks, such as `claude-code#3f2a`. A question of the gate's own has none. */
  readonly agent?: string;
  readonly channels: readonly ChannelName[];
  readonly question: Question;
}

/** Says what an answer entails. It is stored with the request, so that it holds even if the asker has died. */
interface Terms {
  readonly subject: string;
  readonly denialKeys: readonly DenialKey[];
  readonly rememberFor: number;
  readonly grant?: Grant;
  readonly access?: AccessTerms;
  /** Lists the tasks whose grant for any confined command a no would end. */
  readonly confinedIn?: readonly string[];
  /** Records the person's files that a yes would change, as they were when it was asked. */
  readonly expects?: Fingerprints;
  readonly acceptsPolicy?: { file: string; source: string; data: PolicyData };
  readonly acceptsDefinitions?: ToolDefinitions;
}

export type NewRequest = Pick<Request, 'id' | 'role' | 'agent' | 'tool' | 'task' | 'channels' | 'question'> & {
  terms: Terms;
  /** Sets its life, in milliseconds. A review has none: it does not expire, and outlives its server. */
  lasts?: number;
  /** Says that it stays open when the process that asked has ended. */
  outlives?: boolean;
};

/** Serves as the `expires` of a review. */
export const NEVER = Date.UTC(9999, 11, 31);

type Body = Pick<NewRequest, 'agent' | 'channels' | 'question' | 'terms'>;

const bodyOf = (store: Store, serial: number) => requestBody<Body>(store, serial);

/** Returns what an answer entails, until the request is closed. */
export const termsOf = (store: Store, serial: number) => bodyOf(store, serial)?.terms;

/** Closes a request that nobody answered. Its call writes the closing row, unless there is none, it has died, or this is a review. */
export function closeRequest(
  store: Store,
  serial: number,
  status: 'expired' | 'withdrawn',
  code?: 'server_gone',
): void {
  if (requestRow(store, serial)?.state !== 'open') return;
  store.transaction(() => {
    const [row, body] = [requestRow(store, serial), bodyOf(store, serial)];
    if (row?.state !== 'open') return;
    settleRequest(store, serial, status);
    const { id, role, task, tool } = row;
    if (code || task === null || row.owner === '')
      appendLog(store, { id, role, task, tool, status, code, subject: body?.terms.subject });
  });
}

/** Returns the rows that can still be answered, and closes those that are past their time or whose server died. */
function liveRows(store: Store): RequestRow[] {
  const rows = openRequestRows(store);
  const dead = new Set(
    [...new Set(rows.map(({ owner }) => owner))].filter((owner) => owner !== '' && !store.presence.isAlive(owner)),
  );
  return rows.filter(({ serial, owner, expires }) => {
    if (dead.has(owner)) closeRequest(store, serial, 'withdrawn', 'server_gone');
    else if (expires <= Date.now()) closeRequest(store, serial, 'expired');
    else return true;
    return false;
  });
}

/** Lists the open requests cheaply, as it reads no question. */
export const openSerials = (store: Store) => liveRows(store).map(({ serial }) => serial);

/** Returns a request, until it is closed. */
export function findRequest(store: Store, serial: number): Request | undefined {
  const [row, body] = [requestRow(store, serial), bodyOf(store, serial)];
  if (!row || !body) return undefined;
  const { id, role, tool, task, created, expires, seen } = row;
  const { agent, channels, question } = body;
  return { id, serial, role, agent, tool, task, created, expires, seen, channels, question };
}

export function openRequests(store: Store): Request[] {
  return openSerials(store).flatMap((serial) => findRequest(store, serial) ?? []);
}

/** Returns what tells one proposed change from the next, once its content is gone. */
function sizeOf(previews: Question['previews']) {
  const diffs = previews.filter(({ kind }) => kind === 'diff');
  const total = (key: 'added' | 'removed') => diffs.reduce((sum, diff) => sum + (diff[key] ?? 0), 0);
  return diffs.length > 0 ? { added: total('added'), removed: total('removed') } : {};
}

export function createRequest(
  store: Store,
  { id, role, agent, tool, task, channels, question, terms, lasts, outlives }: NewRequest,
): Request {
  return store.transaction(() => {
    if (liveRows(store).length >= LIMITS.openRequests) throw tooManyRequests();
    const created = Date.now();
    const row = { id, role, tool, task, created, expires: lasts === undefined ? NEVER : created + lasts };
    const owner = outlives || lasts === undefined ? '' : store.presence.owner;
    const serial = insertRequest(store, { ...row, owner }, { agent, channels, question, terms });
    appendLog(store, {
      id,
      role,
      agent,
      task,
      tool,
      status: 'asked',
      subject: terms.subject,
      purpose: question.purpose,
      rule: question.rule,
      ...sizeOf(question.previews),
    });
    return { ...row, serial, seen: null, agent, channels, question };
  });
}

/** Finds the question that a person names: `ID` means the call's latest, and `ID.SERIAL` exactly one. */
export function serialOf(store: Store, reference: string): number {
  const [id = '', serial] = reference.split('.');
  const found = latestSerial(store, id, serial);
  if (!found) throw new Problem('not_open', say.notOpen(reference, undefined));
  return found;
}

/** Does what a yes or a no entails beyond the call that asked. */
function carryOut(
  store: Store,
  { id, task }: RequestRow,
  terms: Terms,
  choice: Answer['choice'],
  comment: string | null,
) {
  const { grant, acceptsPolicy, acceptsDefinitions } = terms;
  if (choice === 'no') {
    remember(store, { id, task, comment }, terms.denialKeys, terms.rememberFor);
    for (const granted of terms.confinedIn ?? []) deleteConfinedGrants(store, granted);
    return;
  }
  if (choice === 'grant' && grant) saveGrant(store, id, grant);
  if (choice === 'yes' && terms.access) giveAccess(store, id, terms.access);
  if (acceptsPolicy) saveAccepted(store, acceptsPolicy.file, acceptsPolicy.source, acceptsPolicy.data);
  if (acceptsDefinitions) saveDefinitions(store, acceptsDefinitions);
}

/** Names exactly what a question of the gate's own was about. */
const digestOf = ({ acceptsPolicy, acceptsDefinitions }: Terms) =>
  sha256(acceptsPolicy?.source ?? acceptsDefinitions?.tools.map(({ definition }) => definition).join('\n') ?? '');

/**
 * Records a person's answer, which counts in no other way. The first wins, and any later one is a `Problem`.
 * Only the hub knows which `person` it was.
 */
export function answerRequest(
  store: Store,
  serial: number,
  answer: InformedAnswer,
  channel: ChannelName,
  person?: string,
): Question {
  liveRows(store);
  const record = () => {
    const [row, body] = [requestRow(store, serial), bodyOf(store, serial)];
    if (row?.state !== 'open' || !body)
      throw new Problem('not_open', say.notOpen(row?.id ?? String(serial), row?.state));
    const { id, role, task, tool } = row;
    const { terms } = body;
    if (!body.channels.includes(channel)) throw new Problem('wrong_channel', say.wrongChannel(id));
    if (answer.choice === 'grant' && !terms.grant) throw new Problem('no_grant', say.noGrantOffered(id));
    const saving = answer.choice === 'save' && MAY_SAVE.includes(channel) && terms.access?.saving;
    if (answer.choice === 'save' && !saving) throw new Problem('no_grant', noSaveOffered(id));

    const approved = ['yes', 'grant', 'save'].includes(answer.choice);
    const comment = answer.comment?.trim().slice(0, 2000) || null;
    if (body.question.review) saveReviewAnswer(store, serial, checkedAnswer(body.question.review, answer));
    else if (answer.parts) throw new Problem('invalid_arguments', badParts(id));
    settleRequest(store, serial, approved ? 'approved' : 'declined', { channel, comment });
    carryOut(store, row, terms, approved ? answer.choice : 'no', comment);
    const entry = { id, role, task, tool, subject: terms.subject, person, access: terms.access?.access };
    // Records what was granted or turned down, for `policy suggest`. A command is named by the subject.
    const offered = answer.choice === 'yes' ? undefined : terms.grant?.parts;
    const grant = offered?.map(({ kind, scope }) => ({ kind, scope: kind === 'command' ? '' : scope }));
    appendLog(store, {
      ...entry,
      status: 'answered',
      answer: answer.choice,
      channel,
      comment: comment ?? undefined,
      grant,
    });
    if (task === null) appendLog(store, { ...entry, status: approved ? 'done' : 'declined', sha256: digestOf(terms) });
    if (saving) saveIntoPolicy(store, id, saving);
    return body.question;
  };
  return store.transaction(record, { durable: true });
}

// An answer wakes the asker through the notifier. This interval only catches a wake-up that was lost.
const LOOK_AGAIN = 2000;

/** Resolves once the request is no longer open. `signal` withdraws it, but leaves a review open. */
export async function awaitAnswer(
  store: Store,
  { id, serial, created, expires }: Request,
  signal: AbortSignal,
): Promise<Pick<RequestRow, 'state' | 'comment'>> {
  const read = () => {
    store.refresh();
    const row = requestRow(store, serial);
    // In a store that was replaced, the same serial would be another call's.
    if (row?.id !== id) throw new Error('the request is gone from the store');
    return row;
  };
  // Timers run on a clock that never jumps.
  const expiry = expires === NEVER ? undefined : AbortSignal.timeout(expires - created);
  for await (const _ of store.notifier.rounds(LOOK_AGAIN, signal, expiry)) {
    if (read().state !== 'open' || signal.aborted || expiry?.aborted) break;
  }
  if (expiry && read().state === 'open')
    await store.transactionWhenFree(() => closeRequest(store, serial, signal.aborted ? 'withdrawn' : 'expired'));
  const row = read();
  // The agent gets the comment as it was typed. Only masked copies stay.
  const passOver = (error: unknown) => store.passOver(`forgetting the comment on ${id}`, error);
  if (row.comment) await store.transactionWhenFree(() => forgetComment(store, serial)).catch(passOver);
  return row;
}
