import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { answerSchema } from '../../approvals/answer-schema.ts';
import { answerRequest, findRequest } from '../../approvals/requests.ts';
import type { Code } from '../../base/codes.ts';
import { Problem } from '../../base/problem.ts';
import { settledElsewhere } from '../../messages/asking.ts';
import { badRequest, wrongKey } from '../../messages/page.ts';
import type { Mode } from '../../policy/names.ts';
import type { Project } from '../../project/project.ts';
import { answerUnsubmitted, lookAtDraft } from '../../review/by-person.ts';
import { asItStands } from '../../review/seen.ts';
import { markSeen } from '../../store/requests.ts';
import { findReview } from '../../store/reviews.ts';
import { bears } from '../keys.ts';
import { draftedLines } from './drafts.ts';
import { bodyOf, counter, parse } from './input.ts';
import { type LiveFeed, textOf } from './live.ts';
import { progressOf } from './progress.ts';
import { recordRoutes } from './records.ts';

// This is in kilobytes. The answer to a review names each of its files, and holds comments.
const LARGEST_BODY = 256;
const LARGEST_REVIEW = 4096;

const serialOf = (context: Context) => parse(counter, context.req.param('serial'));
const informedAnswer = answerSchema.extend({ ticks: z.array(z.string()).default([]) });
const answerOf = async (context: Context) => parse(informedAnswer, await bodyOf(context));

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

/** Serves what the page may ask and do. Only the page's key opens it: a role's token does not. */
export function apiRoutes(project: Project, key: string, feed: LiveFeed, mode: Mode | undefined) {
  const { store } = project;
  return new Hono()
    .onError((error, context) =>
      context.json({ code: error instanceof Problem ? error.code : 'crashed', text: textOf(error) }, statusOf(error)),
    )
    .use((context, next) => {
      if (!bears(context.req.header('authorization'), key)) throw new Problem('wrong_key', wrongKey);
      return next();
    })
    .use((context, next) => {
      const [, kind, id] = /\/(requests|drafts)\/(\w+)\/answer$/.exec(context.req.path) ?? [];
      const isReview = kind === 'drafts' || (kind && findReview(store, Number(id)));
      const largest = isReview ? LARGEST_REVIEW : LARGEST_BODY;
      const onError = () => {
        throw new Problem('too_large', badRequest(`more than ${largest} KB`));
      };
      return bodyLimit({ maxSize: largest * 1024, onError })(context, next);
    })
    .get('/live', (context) => feed.open(context.req.raw.signal))
    .get('/requests/:serial', (context) => {
      const request = findRequest(store, serialOf(context));
      if (!request) throw new Problem('not_open', settledElsewhere);
      return context.json(request.question);
    })
    .get('/requests/:serial/facts', async (context) => {
      const request = findRequest(store, serialOf(context));
      const { risks, review } = request ? (await asItStands(project, request)).question : {};
      return context.json(review ? { risks, review: { ...review, sinceLastLook: undefined } } : {});
    })
    .post('/requests/:serial/seen', (context) => {
      markSeen(store, serialOf(context));
      return context.json({});
    })
    .post('/requests/:serial/answer', async (context) => {
      answerRequest(store, serialOf(context), await answerOf(context), 'inbox');
      return context.json(await progressOf(project, serialOf(context)));
    })
    .get('/requests/:serial/progress', async (context) => context.json(await progressOf(project, serialOf(context))))
    .get('/drafts/:id', async (context) => context.json(await lookAtDraft(project, context.req.param('id'))))
    .get('/drafts/:id/lines', (context) =>
      context.json(draftedLines(project, context.req.param('id'), parse(z.string(), context.req.query('path')))),
    )
    .post('/drafts/:id/answer', async (context) => {
      const { version, head } = context.req.query();
      const seen = { draft: context.req.param('id'), version: parse(counter, version), head };
      const serial = await answerUnsubmitted(project, seen, await answerOf(context));
      return context.json({ serial, ...(await progressOf(project, serial)) });
    })
    .route('/', recordRoutes(project, mode));
}
