import { Hono } from 'hono';
import { z } from 'zod';
import { revokeGrant } from '../../approvals/grants.ts';
import { reopen } from '../../approvals/refusals.ts';
import { Problem } from '../../base/problem.ts';
import { noSuchGrant, noSuchRefusal } from '../../messages/commands.ts';
import type { Mode } from '../../policy/names.ts';
import type { Project } from '../../project/project.ts';
import { stageReport } from '../../stages/report.ts';
import { ENDINGS } from '../../store/log-queries.ts';
import { activity, callDetails, previewUndo, undoAsPreviewed } from './activity.ts';
import { bodyOf, counter, parse } from './input.ts';
import { filterChoices, permissionsView } from './permissions.ts';
import { taskForest } from './tasks.ts';

const name = z.string().min(1).max(200);
const filter = z.object({ task: name, role: name, status: z.enum(ENDINGS), before: counter }).partial();
const undoTarget = z.union([z.strictObject({ id: name }), z.strictObject({ task: name })]);
const undoOrder = z.strictObject({ target: undoTarget, serials: z.array(z.int()) });

/** The routes of Activity, Tasks and Permissions. */
export function recordRoutes(project: Project, mode: Mode | undefined) {
  const { store } = project;
  return new Hono()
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
