import { isDeepStrictEqual } from 'node:util';
import { type Context, Hono } from 'hono';
import { Problem } from '../../base/problem.ts';
import { settledElsewhere } from '../../messages/asking.ts';
import { machineIsFull, unknownFields } from '../../messages/hub.ts';
import type { HubDatabase } from '../../store/hub/database.ts';
import { hearFrom, type Origin } from '../../store/hub/gates.ts';
import { endRequest, heldRequests, openRequest, trimHistory, withdrawRequests } from '../../store/hub/requests.ts';
import { bodyOf, parse } from '../../web/api/input.ts';
import { digestOf } from '../digest.ts';
import {
  ending,
  type Held,
  HUB_LIMITS,
  identifier,
  reference,
  referenceOf,
  type SentRequest,
  sentRequest,
} from '../protocol.ts';
import type { GateFeed } from './gate-feed.ts';
import { headingOf } from './headings.ts';
import { atMost } from './refusals.ts';
import { type HubEnvironment, only, signedBody } from './tokens.ts';

/** The machine is the token's, never one that the caller names. */
const originOf = (context: Context<HubEnvironment>): Origin => ({
  machine: context.var.caller.name,
  source: parse(identifier, context.req.param('source')),
});

/** All that a machine's token can do: send its own questions, fetch their answers, and say how they ended. */
export function gateRoutes(database: HubDatabase, feed: GateFeed) {
  return new Hono<HubEnvironment>()
    .use(only('machine'))
    .get('/', (context) => context.json({ machine: context.var.caller.name }))
    .get('/:source/news', (context) => feed.open(context.var.caller, originOf(context).source, context.req.raw.signal))
    .get('/:source/requests', async (context) => {
      const rows = await heldRequests(database, originOf(context), HUB_LIMITS.heldRequests);
      if (rows.length > 0) await hearFrom(database, originOf(context));
      const held = rows.map(({ answer, person, ...row }): Held => {
        return answer === null ? row : { ...row, answered: { person, answer: JSON.parse(answer) } };
      });
      return context.json(held);
    })
    .post('/:source/requests', atMost(HUB_LIMITS.questionBytes), async (context) => {
      const given = await signedBody(database, context);
      const sent = parse(sentRequest, given);
      // A newer gate's question may hold a warning that this hub would leave out.
      if (!isDeepStrictEqual(sent.question, (given as SentRequest).question))
        throw new Problem('bad_request', unknownFields);
      const { id, expires } = sent;
      const row = {
        id,
        digest: digestOf(originOf(context).source, sent),
        expires,
        reference: referenceOf(sent),
        heading: headingOf(sent),
        body: JSON.stringify(sent),
      };
      await hearFrom(database, originOf(context));
      const result = await openRequest(database, { ...originOf(context), ...row }, HUB_LIMITS.openRequests);
      if (result === 'full') throw new Problem('too_many_requests', machineIsFull(HUB_LIMITS.openRequests));
      if (result === 'ended') throw new Problem('not_open', settledElsewhere);
      return context.json({});
    })
    .put('/:source/requests/:reference/ending', atMost(1024), async (context) => {
      const request = { ...originOf(context), reference: parse(reference, context.req.param('reference')) };
      const told = parse(ending, await bodyOf(context));
      const wasAnswered = told.state === 'approved' || told.state === 'declined';
      await endRequest(database, request, { ending: JSON.stringify(told), final: told.running ? 0 : 1 }, wasAnswered);
      await trimHistory(database, request.machine, HUB_LIMITS.history);
      return context.json({});
    })
    .delete('/', async (context) => {
      await withdrawRequests(database, context.var.caller.name);
      return context.json({});
    });
}
