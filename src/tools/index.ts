import { Gate } from '../gate/gate.ts';
import type { Tool, ToolSource } from '../gate/tool.ts';
import type { Project } from '../project/project.ts';
import { waitingAnswers } from '../store/reviews.ts';
import { noteServerMode } from '../store/server-modes.ts';
import type { SessionOptions } from '../tasks/agent-session.ts';
import { fsBatch } from './fs-batch.ts';
import { fsDelete } from './fs-delete.ts';
import { fsEdit } from './fs-edit.ts';
import { fsList } from './fs-list.ts';
import { fsMove } from './fs-move.ts';
import { fsRead } from './fs-read.ts';
import { fsSearch } from './fs-search.ts';
import { fsWrite } from './fs-write.ts';
import { git } from './git.ts';
import { handoff } from './handoff.ts';
import { jobOutput } from './job-output.ts';
import { jobStop } from './job-stop.ts';
import { prCreate } from './pr-create.ts';
import { ProxySource } from './proxy/source.ts';
import { requestAccess } from './request-access.ts';
import { shellExec } from './shell-exec.ts';
import { submit } from './submit.ts';
import { taskAccept } from './task-accept.ts';
import { taskReport } from './task-report.ts';
import { taskReview } from './task-review.ts';
import { taskStatus } from './task-status.ts';

const TOOLS: readonly Tool[] = [
  ...[fsRead, fsList, fsSearch, fsWrite, fsEdit, fsMove, fsDelete, fsBatch],
  ...[shellExec, jobOutput, jobStop],
  submit,
  ...[git, prCreate],
  ...[taskStatus, requestAccess, handoff, taskAccept, taskReport, taskReview],
];

const builtIn: ToolSource = {
  list: () => TOOLS,
  find: (name) => TOOLS.find((tool) => tool.name === name),
};

export function toolSources(): ToolSource[] {
  return [builtIn, new ProxySource()];
}

/** Carries out the answers that a process took and then died over. */
async function finishReviews(project: Project): Promise<void> {
  if (waitingAnswers(project.store).length > 0) await (await import('../review/carry-out.ts')).carryOutReviews(project);
}

/** Makes a gate with every tool behind it. This is how each face gets one. */
export function gateFor(project: Project, options: SessionOptions = {}, sources = toolSources()): Gate {
  const gate = new Gate(project, sources, options);
  gate.beforeCalls(() => finishReviews(project));
  const { mode } = options;
  const { store } = project;
  if (mode) gate.beforeCalls(() => store.transactionWhenFree(() => noteServerMode(store, gate.session.role, mode)));
  return gate;
}
