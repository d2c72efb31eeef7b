import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { answerRequest, findRequest } from '../../approvals/requests.ts';
import type { Code } from '../../base/codes.ts';
import { Problem } from '../../base/problem.ts';
import { settledElsewhere } from '../../messages/asking.ts';
import { badRequest, wrongKey } from '../../messages/page.ts';
import type { Mode } from '../../policy/names.ts';
import type { Project } from '../../project/project.ts';
import { markSeen } from '../../store/requests.ts';
import { bears } from '../keys.ts';
import { bodyOf, counter, parse } from './input.ts';
import { type LiveFeed, textOf } from './live.ts';
import { recordRoutes } from './records.ts';

const LARGEST_BODY = 256 * 1024;

const answer = z.strictObject({ choice: z.enum(['yes', 'grant', 'no']), comment: z.string().optional() });

const serialOf = (context: Context) => parse(counter, context.req.param('serial'));

function statusOf(error: unknown) {
  if (!(error instanceof Problem)) return 500;
  const statuses: Partial<Record<Code, 400 | 401 | 404 | 413>> = {
    wrong_key: 401,
    bad_request: 400,
    too_large: 413,
    not_found: 404,
  };
  return statuses[error.code] ?? 409;
}

/** What the page may ask and do. Only the page's key opens it: a role's token does not. */
export function apiRoutes(project: Project, key: string, feed: LiveFeed, mode: Mode | undefined) {
  const { store } = project;
  const tooLarge = () => {
    throw new Problem('too_large', badRequest('more than 256 KB'));
  };
  return new Hono()
    .onError((error, context) =>
      context.json({ code: error instanceof Problem ? error.code : 'crashed', text: textOf(error) }, statusOf(error)),
    )
    .use((context, next) => {
      if (!bears(context.req.header('authorization'), key)) throw new Problem('wrong_key', wrongKey);
      return next();
    })
    .use(bodyLimit({ maxSize: LARGEST_BODY, onError: tooLarge }))
    .get('/live', (context) => context.body(feed.open(), 200, { 'content-type': 'application/x-ndjson' }))
    .get('/requests/:serial', (context) => {
      const request = findRequest(store, serialOf(context));
      if (!request) throw new Problem('not_open', settledElsewhere);
      return context.json(request.question);
    })
    .post('/requests/:serial/seen', (context) => {
      markSeen(store, serialOf(context));
      return context.json({});
    })
    .post('/requests/:serial/answer', async (context) => {
      answerRequest(store, serialOf(context), parse(answer, await bodyOf(context)), 'inbox');
      return context.json({});
    })
    .route('/', recordRoutes(project, mode));
}
