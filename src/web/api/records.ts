import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { reopen } from '../../approvals/refusals.ts';
import { Problem } from '../../base/problem.ts';
import { noSuchJob } from '../../messages/jobs.ts';
import { stopping } from '../../messages/page-records.ts';
import { noSuchRefusal, reopened } from '../../messages/permissions.ts';
import type { Mode } from '../../policy/names.ts';
import type { Project } from '../../project/project.ts';
import { PLACES } from '../../records/changes.ts';
import { revokeAndTell } from '../../records/grants.ts';
import { askJobToStop } from '../../store/jobs.ts';
import { ENDINGS } from '../../store/log-queries.ts';
import { activity, callDetails, previewUndo, undoAsPreviewed } from './activity.ts';
import { bodyOf, counter, parse } from './input.ts';
import { filterChoices, permissionsView, stageReader } from './permissions.ts';
import { taskDiff, taskForest } from './tasks.ts';

const name = z.string().min(1).max(200);
const flag = z.stringbool().default(false);
const filter = z
  .object({
    ...{ id: name, task: name, role: name, tool: name, status: z.enum([...ENDINGS, 'went_well', 'went_badly']) },
    ...{ file: z.string().min(1).max(4096), changed: flag, before: counter },
  })
  .partial();
const undoTarget = z.union([z.strictObject({ id: name }), z.strictObject({ task: name })]);
const undoOrder = z.strictObject({
  target: undoTarget,
  serials: z.array(z.int()),
  skipped: z.array(z.string()).default([]),
  commits: z.string().optional(),
});

const reveals = (context: Context) => parse(flag, context.req.query('reveal'));

/** Serves Activity, Tasks and Permissions. */
export function recordRoutes(project: Project, mode: Mode | undefined) {
  const { store } = project;
  const readStage = stageReader(project);
  return new Hono()
    .get('/activity', (context) => context.json(activity(project, parse(filter, context.req.query()))))
    .get('/filters', (context) => context.json(filterChoices(project)))
    .get('/calls/:id', (context) => context.json(callDetails(project, context.req.param('id'), reveals(context))))
    .get('/undo', async (context) => {
      const { reveal: _, ...target } = context.req.query();
      return context.json(await previewUndo(project, parse(undoTarget, target), reveals(context)));
    })
    .post('/undo', async (context) => {
      const { target, ...seen } = parse(undoOrder, await bodyOf(context));
      await undoAsPreviewed(project, target, seen);
      return context.json({});
    })
    .get('/tasks', (context) =>
      context.json(taskForest(project, parse(counter.default(100), context.req.query('ended')))),
    )
    .get('/tasks/:id/diff', (context) => {
      const place = parse(z.enum(PLACES).default('project'), context.req.query('place'));
      return context.json(taskDiff(project, context.req.param('id'), place, reveals(context)));
    })
    .post('/jobs/:id/stop', (context) => {
      const id = context.req.param('id');
      if (!askJobToStop(store, id)) throw new Problem('not_found', noSuchJob(id));
      return context.json({ notice: stopping(id) });
    })
    .get('/permissions', (context) => context.json(permissionsView(project, mode)))
    .get('/stage', async (context) => context.json(await readStage()))
    .post('/grants/:id/revoke', (context) => context.json({ notice: revokeAndTell(store, context.req.param('id')) }))
    .post('/refusals/:id/lift', (context) => {
      const id = context.req.param('id');
      if (!reopen(store, id)) throw new Problem('not_found', noSuchRefusal(id));
      return context.json({ notice: reopened(id) });
    });
}
