import type { Project } from '../project/project.ts';
import type { Store } from '../store/store.ts';
import type { AgentSession } from '../tasks/agent-session.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { PrepareContext } from './action.ts';

/** Holds what a call is decided with. A tool gets only a part of it. */
export interface CallContext extends PrepareContext {
  readonly project: Project;
  readonly workspace: Workspace;
  readonly store: Store;
  readonly session: AgentSession;
}

/** Returns the context with the policy and the task as they are now. */
export function refreshed<Context extends CallContext>(context: Context): Context {
  const auth = context.session.auth();
  // Draft mode asks nothing only because nothing real changes. A call that began on the live project is asked about.
  const isLive = auth.mode === 'draft' && context.workspace.draft === undefined;
  return { ...context, auth: isLive ? { ...auth, mode: 'standard' } : auth };
}

export function forPrepare({ auth, workspace, store, session, language, signal }: PrepareContext): PrepareContext {
  return { auth, workspace, store, session, language, signal };
}
