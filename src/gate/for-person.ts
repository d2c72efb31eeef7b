import type { Project } from '../project/project.ts';
import { AgentSession, type SessionOptions } from '../tasks/agent-session.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { SpawnedCall, StepResult } from './action.ts';
import { Call } from './call.ts';
import { CallLog } from './call-log.ts';
import { causeOf, inLanguage, resultOfError } from './results.ts';
import { route } from './route.ts';
import type { Step } from './tool.ts';

/** Sends a step down the route. With an `id`, it goes on with that call's story. It never throws. */
export type Send = (tool: string, step: Step<unknown>, id?: string) => Promise<StepResult>;

/** Lets `work` take steps that the person asked for, on a draft and under its role's policy. No agent is involved. */
export async function forPerson<Value>(
  project: Project,
  workspace: Workspace,
  options: Required<Pick<SessionOptions, 'role' | 'mode' | 'onDraft'>>,
  work: (send: Send) => Promise<Value>,
): Promise<Value> {
  const { store } = project;
  const session = new AgentSession(project, options);
  const log = new CallLog(store, session);
  const language = project.language();

  async function run(call: Call, step: Step<unknown>): Promise<StepResult> {
    const { signal } = call;
    const routed = await workspace
      .catchUp(signal)
      .then(() =>
        route(call, step, { project, store, workspace, session, auth: session.auth(), language, signal, spawn }),
      )
      .catch((error) => inLanguage(resultOfError(causeOf(error, signal)), language));
    return log.conclude(call, routed, () => language);
  }

  function spawn(tool: string, step: Step<unknown>): SpawnedCall {
    const call = new Call(tool, {});
    return { id: call.id, outcome: run(call, step), cancel: (reason) => call.cancel(reason) };
  }

  try {
    return await work((tool, step, id) => run(new Call(tool, {}, undefined, id), step));
  } finally {
    await log.catchUp();
    await workspace.close().catch((error) => store.passOver('leaving a working copy', error));
  }
}
