import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { checkedAnswer } from '../../approvals/review-answer.ts';
import { Problem } from '../../base/problem.ts';
import { settledElsewhere } from '../../messages/asking.ts';
import * as say from '../../messages/hub.ts';
import { noGrantOffered } from '../../messages/outcomes.ts';
import { badParts } from '../../messages/reviews.ts';
import type { HubDatabase } from '../../store/hub/database.ts';
import { deleteToken } from '../../store/hub/members.ts';
import { type HubRequestRow, openBodies, saveAnswer, settledRequests, type Wanted } from '../../store/hub/requests.ts';
import { requestJson } from '../../terminal/request-json.ts';
import { counter, parse } from '../../web/api/input.ts';
import { type Ending, HUB_LIMITS, hubAnswer, identifier, reference, type SentRequest } from '../protocol.ts';
import { contactOf, type Listed, listed } from './headings.ts';
import type { PageFeed } from './page-feed.ts';
import { atMost } from './refusals.ts';
import { type HubEnvironment, only, signedBody } from './tokens.ts';

// A question can be megabytes, so the list is read and sent a few at a time.
const BODIES_AT_ONCE = 10;
const HISTORY_PAGE = 100;

type Call = Context<HubEnvironment>;

export interface HistoryEntry extends Listed {
  /** ISO 8601. */
  readonly time: string;
  /** The answer that was given here, if any. It counted only if `ending.taken`. */
  readonly person: string | null;
  readonly choice: HubRequestRow['choice'];
  /** `null` until the machine has taken the answer. */
  readonly ending: Ending | null;
}

export interface History {
  readonly entries: readonly HistoryEntry[];
  /** As `?before=`, it gives older ones. */
  readonly next: string | null;
}

const cursor = z.string().regex(/^\d{1,15}-\d{1,15}$/);
const bySerial = ({ req }: Call): Wanted => ({ serial: parse(counter, req.param('serial')) });

function byId({ req }: Call): Wanted {
  const id = parse(z.union([identifier, reference]), req.param('id'));
  return id.includes('.') ? { id: id.split('.')[0] ?? '', reference: id } : { id };
}

/** Another's request, and one that never was, look just like one that is settled. */
async function requireOpen(database: HubDatabase, person: string, wanted: Wanted) {
  const [row, another] = await openBodies(database, person, wanted, 2);
  if (!row) throw new Problem('not_open', settledElsewhere);
  if (another) throw new Problem('ambiguous_match', say.ambiguousId);
  return { ...row, sent: JSON.parse(row.body) as SentRequest };
}

async function answer(database: HubDatabase, context: Call, wanted: Wanted) {
  const { caller } = context.var;
  const given = parse(hubAnswer, await signedBody(database, context));
  const request = await requireOpen(database, caller.name, wanted);
  // The gate checks all this itself. Here a mistake can still be put right, as the request stays open.
  const { id, question } = request.sent;
  if (given.choice === 'grant' && !question.grant) throw new Problem('no_grant', noGrantOffered(id));
  if (question.review) checkedAnswer(question.review, given);
  else if (given.parts) throw new Problem('invalid_arguments', badParts(id));

  const choice = given.choice === 'yes' && given.parts ? 'part' : given.choice;
  const isFirst = await saveAnswer(database, request, caller, { choice, answer: JSON.stringify(given) });
  if (!isFirst) throw new Problem('not_open', settledElsewhere);
  return context.json({ notice: (contactOf(request).current ? say.passedOn : say.keptFor)(request.machine) });
}

async function openAsJson(database: HubDatabase, person: string): Promise<ReadableStream<Uint8Array>> {
  const next = (after = 0) => openBodies(database, person, { after }, BODIES_AT_ONCE);
  let rows = await next();
  let lead = '[';
  return new ReadableStream({
    async pull(controller) {
      const items = rows.map((row) => {
        const sent: SentRequest = JSON.parse(row.body);
        const from = { project: sent.project, machine: row.machine, ...contactOf(row) };
        return JSON.stringify({ ...requestJson(sent, sent.language), ...from });
      });
      rows = rows.length < BODIES_AT_ONCE ? [] : await next(rows.at(-1)?.serial);
      controller.enqueue(Buffer.from(`${lead}${items}${rows.length > 0 ? '' : ']'}`));
      lead = ',';
      if (rows.length === 0) controller.close();
    },
  });
}

async function history(database: HubDatabase, { req, var: { caller } }: Call): Promise<History> {
  const before = parse(cursor.optional(), req.query('before'))?.split('-').map(Number);
  const [settled = Number.MAX_SAFE_INTEGER, serial = 0] = before ?? [];
  const rows = await settledRequests(database, caller.name, { settled, serial }, HISTORY_PAGE);
  const last = rows[HISTORY_PAGE - 1];
  const entries = rows.map((row) => ({
    ...listed(row),
    time: new Date(row.settled).toISOString(),
    person: row.person,
    choice: row.choice,
    ending: JSON.parse(row.ending ?? 'null'),
  }));
  return { entries, next: last ? `${last.settled}-${last.serial}` : null };
}

/** All that a person's token can do. Under `/v1` it is for programs; the rest is what the inbox page asks of any server. */
export function personRoutes(database: HubDatabase, feed: PageFeed) {
  return (
    new Hono<HubEnvironment>()
      .use(only('person'), atMost(HUB_LIMITS.answerBytes))
      .get('/v1/requests', async (context) =>
        context.body(await openAsJson(database, context.var.caller.name), 200, { 'content-type': 'application/json' }),
      )
      .post('/v1/requests/:id/answer', (context) => answer(database, context, byId(context)))
      .get('/v1/history', async (context) => context.json(await history(database, context)))
      .get('/live', (context) => feed.open(context.var.caller, context.req.raw.signal))
      .get('/requests/:serial', async (context) =>
        context.json((await requireOpen(database, context.var.caller.name, bySerial(context))).sent.question),
      )
      .post('/requests/:serial/answer', (context) => answer(database, context, bySerial(context)))
      // It is not passed on: a hub is trusted to answer, and not to hold back a machine's notification.
      .post('/requests/:serial/seen', (context) => context.json({}))
      .post('/sign-out', async (context) => {
        await deleteToken(database, context.var.caller.hash);
        return context.json({});
      })
  );
}
