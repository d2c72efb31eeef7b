import { Problem } from '../base/problem.ts';
import type { Answer, Question } from '../base/question.ts';
import { LIMITS, tooManyRequests } from '../messages/limits.ts';
import * as say from '../messages/outcomes.ts';
import type { PolicyData } from '../policy/schema.ts';
import { saveDefinitions, type ToolDefinitions } from '../store/definitions.ts';
import { appendLog } from '../store/log.ts';
import { saveAccepted } from '../store/policies.ts';
import type { Store } from '../store/store.ts';
import { endConfinedGrants, type Grant, saveGrant } from './grants.ts';
import { type DenialKey, remember } from './refusals.ts';

type RequestState = 'open' | 'approved' | 'declined' | 'expired' | 'withdrawn';

/** `client` is an MCP client's dialog. `host` is the program that the gate runs in, such as the chat. */
export type ChannelName = 'inbox' | 'client' | 'host';

export interface Request {
  /** The call's id. A call can ask twice: about a command, then about what it changed. */
  readonly id: string;
  /** Names this one question. Answer by it, so that a yes can never land on the next. */
  readonly serial: number;
  readonly role: string;
  readonly tool: string;
  readonly task: string | null;
  readonly created: number;
  readonly expires: number;
  /** When a person's screen first showed it. */
  readonly seen: number | null;
  readonly channels: readonly ChannelName[];
  readonly question: Question;
}

/** What an answer entails. It is stored with the request, so that it holds even if the asker has died. */
interface Terms {
  readonly subject: string;
  readonly denialKeys: readonly DenialKey[];
  readonly rememberFor: number;
  readonly grant?: Grant;
  /** The tasks whose grant for any confined command a no would end. */
  readonly confinedIn?: readonly string[];
  readonly acceptsPolicy?: { file: string; source: string; data: PolicyData };
  readonly acceptsDefinitions?: ToolDefinitions;
}

export type NewRequest = Pick<Request, 'id' | 'role' | 'tool' | 'task' | 'channels' | 'question'> & {
  terms: Terms;
  lasts: number;
};

interface Row extends Omit<Request, 'channels' | 'question'> {
  readonly owner: string;
  readonly state: RequestState;
  readonly comment: string | null;
}
type Body = Pick<NewRequest, 'channels' | 'question' | 'terms'>;

const COLUMNS = 'serial, id, task, role, tool, owner, state, created, expires, seen, comment';

export function requestRow(store: Store, serial: number): Row | undefined {
  return store.get(`SELECT ${COLUMNS} FROM requests WHERE serial = ?`, serial);
}

function bodyOf(store: Store, serial: number): Body | undefined {
  const body = store.get<{ body: string | null }>('SELECT body FROM requests WHERE serial = ?', serial)?.body;
  return body ? JSON.parse(body) : undefined;
}

/** Closes a request that nobody answered. False if it was not open. */
export function closeRequest(store: Store, serial: number, state: 'expired' | 'withdrawn'): boolean {
  const closed =
    store.run("UPDATE requests SET state = ?, body = NULL WHERE serial = ? AND state = 'open'", state, serial).changes >
    0;
  if (closed) store.announce();
  return closed;
}

/** The rows that can still be answered. Those past their time, or whose server has died, are closed on the way. */
function liveRows(store: Store): Row[] {
  const rows = store.all<Row>(`SELECT ${COLUMNS} FROM requests WHERE state = 'open' ORDER BY serial`);
  const dead = new Set([...new Set(rows.map(({ owner }) => owner))].filter((owner) => !store.presence.isAlive(owner)));
  return rows.filter(({ serial, id, role, task, tool, owner, expires }) => {
    if (dead.has(owner)) {
      store.transaction(() => {
        const subject = bodyOf(store, serial)?.terms.subject;
        if (closeRequest(store, serial, 'withdrawn'))
          appendLog(store, { id, role, task, tool, status: 'withdrawn', code: 'server_gone', subject });
      });
    } else if (expires <= Date.now()) closeRequest(store, serial, 'expired');
    else return true;
    return false;
  });
}

/** Cheap, as it reads no question. */
export const openSerials = (store: Store) => liveRows(store).map(({ serial }) => serial);

/** Nothing, once it is closed. */
export function findRequest(store: Store, serial: number): Request | undefined {
  const [row, body] = [requestRow(store, serial), bodyOf(store, serial)];
  if (!row || !body) return undefined;
  const { id, role, tool, task, created, expires, seen } = row;
  return { id, serial, role, tool, task, created, expires, seen, channels: body.channels, question: body.question };
}

export function openRequests(store: Store): Request[] {
  return openSerials(store).flatMap((serial) => findRequest(store, serial) ?? []);
}

export function createRequest(
  store: Store,
  { id, role, tool, task, channels, question, terms, lasts }: NewRequest,
): Request {
  return store.transaction(() => {
    if (liveRows(store).length >= LIMITS.openRequests) throw tooManyRequests();
    const created = Date.now();
    const { rowid } = store.run(
      "INSERT INTO requests (id, task, role, tool, owner, state, created, expires, body) VALUES (?, ?, ?, ?, ?, 'open', ?, ?, ?)",
      ...[
        id,
        task,
        role,
        tool,
        store.presence.owner,
        created,
        created + lasts,
        JSON.stringify({ channels, question, terms }),
      ],
    );
    appendLog(store, {
      id,
      role,
      task,
      tool,
      status: 'asked',
      subject: terms.subject,
      purpose: question.purpose,
      rule: question.rule,
    });
    return { id, serial: rowid, role, tool, task, created, expires: created + lasts, seen: null, channels, question };
  });
}

export function markSeen(store: Store, serial: number): void {
  store.run('UPDATE requests SET seen = ? WHERE serial = ? AND seen IS NULL', Date.now(), serial);
}

/** `ID` means the call's latest question; `ID.SERIAL` means exactly one. */
export function serialOf(store: Store, reference: string): number {
  const [id = '', serial] = reference.split('.');
  const sql = 'SELECT max(serial) AS serial FROM requests WHERE id = ? AND serial = coalesce(?, serial)';
  const found = store.get<{ serial: number | null }>(sql, id, serial ?? null)?.serial;
  if (!found) throw new Problem('not_open', say.notOpen(reference, undefined));
  return found;
}

/** The one way in which a person's answer counts. The first answer wins; any later one is a `Problem`. */
export function answerRequest(store: Store, serial: number, answer: Answer, channel: ChannelName): Question {
  liveRows(store);
  return store.transaction(
    () => {
      const row = requestRow(store, serial);
      const body = row?.state === 'open' ? bodyOf(store, serial) : undefined;
      if (!row || !body) throw new Problem('not_open', say.notOpen(row?.id ?? String(serial), row?.state));
      const { id, role, task, tool } = row;
      const { terms } = body;
      if (!body.channels.includes(channel)) throw new Problem('wrong_channel', say.wrongChannel(id));
      if (answer.choice === 'grant' && !terms.grant) throw new Problem('no_grant', say.noGrantOffered(id));

      const approved = answer.choice === 'yes' || answer.choice === 'grant';
      const comment = answer.comment?.trim().slice(0, 2000) || null;
      const sql = 'UPDATE requests SET state = ?, channel = ?, comment = ?, body = NULL WHERE serial = ?';
      store.run(sql, approved ? 'approved' : 'declined', channel, comment, serial);
      if (answer.choice === 'grant' && terms.grant) saveGrant(store, id, terms.grant);
      if (approved && terms.acceptsPolicy) {
        const { file, source, data } = terms.acceptsPolicy;
        saveAccepted(store, file, source, data);
      }
      if (approved && terms.acceptsDefinitions) saveDefinitions(store, terms.acceptsDefinitions);
      if (!approved) {
        remember(store, { id, task, comment }, terms.denialKeys, terms.rememberFor);
        endConfinedGrants(store, terms.confinedIn ?? []);
      }
      appendLog(store, {
        id,
        role,
        task,
        tool,
        status: 'answered',
        subject: terms.subject,
        answer: answer.choice,
        channel,
        comment: comment ?? undefined,
      });
      return body.question;
    },
    { durable: true },
  );
}

// The doorbell does the waking. This only catches a ring that was lost.
const LOOK_AGAIN = 2000;

/** Resolves once the request is no longer open. `signal` withdraws it. */
export function awaitAnswer(
  store: Store,
  request: Request,
  signal: AbortSignal,
): Promise<Pick<Row, 'state' | 'comment'>> {
  return new Promise((resolve, reject) => {
    const look = (closeAs?: 'expired' | 'withdrawn') => {
      try {
        store.refresh();
        if (closeAs) closeRequest(store, request.serial, closeAs);
        const row = requestRow(store, request.serial);
        // In a store that was replaced, the same serial would be another call's.
        if (row?.id !== request.id) throw new Error('the request is gone from the store');
        if (row.state === 'open') return;
        resolve(row);
        // The agent gets the comment as it was typed. Only masked copies stay.
        if (row.comment) store.run('UPDATE requests SET comment = NULL WHERE serial = ?', row.serial);
      } catch (error) {
        reject(error);
      }
      stopListening();
      clearTimeout(expiry);
      clearInterval(patrol);
      signal.removeEventListener('abort', withdraw);
    };
    const withdraw = () => look('withdrawn');
    const stopListening = store.notifier.listen(() => look());
    // Timers run on a clock that never jumps.
    const expiry = setTimeout(() => look('expired'), request.expires - request.created);
    const patrol = setInterval(() => look(), LOOK_AGAIN);
    signal.addEventListener('abort', withdraw);
    look(signal.aborted ? 'withdrawn' : undefined);
  });
}
