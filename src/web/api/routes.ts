import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { revokeGrant } from '../../approvals/grants.ts';
import { reopen } from '../../approvals/refusals.ts';
import { answerRequest, findRequest } from '../../approvals/requests.ts';
import type { Code } from '../../base/codes.ts';
import { Problem } from '../../base/problem.ts';
import { settledElsewhere } from '../../messages/asking.ts';
import { noSuchGrant, noSuchRefusal } from '../../messages/commands.ts';
import { badRequest, wrongKey } from '../../messages/page.ts';
import type { Mode } from '../../policy/names.ts';
import type { Project } from '../../project/project.ts';
import { stageReport } from '../../stages/report.ts';
import { ENDINGS } from '../../store/log.ts';
import { markSeen } from '../../store/requests.ts';
import { bears } from '../keys.ts';
import { activity, callDetails, previewUndo, undoAsPreviewed } from './activity.ts';
import { type LiveFeed, textOf } from './live.ts';
import { filterChoices, permissionsView } from './permissions.ts';
import { taskForest } from './tasks.ts';

const LARGEST_BODY = 256 * 1024;

const name = z.string().min(1).max(200);
const counter = z.coerce.number().int().positive();
const answer = z.strictObject({ choice: z.enum(['yes', 'grant', 'no']), comment: z.string().optional() });
const filter = z.object({ task: name, role: name, status: z.enum(ENDINGS), before: counter }).partial();
const undoTarget = z.union([z.strictObject({ id: name }), z.strictObject({ task: name })]);
const undoOrder = z.strictObject({ target: undoTarget, serials: z.array(z.int()) });

function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Problem('bad_request', badRequest(z.prettifyError(error)));
  return data;
}

const bodyOf = (context: Context) => context.req.json().catch(() => undefined);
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
    .get('/activity', (context) => context.json(activity(project, parse(filter, context.req.query()))))
    .get('/filters', (context) => context.json(filterChoices(project)))
    .get('/calls/:id', (context) => context.json(callDetails(project, context.req.param('id'))))
    .get('/undo', async (context) => context.json(await previewUndo(project, parse(undoTarget, context.req.query()))))
    .post('/undo', async (context) => {
      const { target, serials } = parse(undoOrder, await bodyOf(context));
      await undoAsPreviewed(project, target, serials);
      return context.json({});
    })
    .get('/tasks', (context) => context.json(taskForest(project)))
    .get('/permissions', (context) => context.json(permissionsView(project, mode)))
    .get('/stage', async (context) => context.json(await stageReport(project, project.policies().accepted)))
    .post('/grants/:id/revoke', (context) => {
      const id = context.req.param('id');
      if (!revokeGrant(store, id)) throw new Problem('not_found', noSuchGrant(id));
      return context.json({});
    })
    .post('/refusals/:id/lift', (context) => {
      const id = context.req.param('id');
      if (!reopen(store, id)) throw new Problem('not_found', noSuchRefusal(id));
      return context.json({});
    });
}
