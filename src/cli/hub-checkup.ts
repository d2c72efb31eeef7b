import { usesHub } from '../approvals/channels.ts';
import { attempt, Problem } from '../base/problem.ts';
import { type Finding, ok, warn } from '../clients/finding.ts';
import { HubClient } from '../hub/link/client.ts';
import { CHECKUP as say } from '../messages/hub-commands.ts';
import { hasJoinedHub, hubMembership, type Membership } from '../project/hub-membership.ts';
import type { Project } from '../project/project.ts';

const PATIENCE = 5000;

/** A proxy that holds responses back lets everything through but this. */
async function hearsNews(membership: Membership): Promise<boolean> {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), PATIENCE);
  const heard = await new Promise<boolean>((resolve) => {
    new HubClient(membership, stop.signal).follow('doctor', () => resolve(true)).catch(() => resolve(false));
  });
  clearTimeout(timer);
  stop.abort();
  return heard;
}

/** For `doctor`. Only a project that takes part calls the hub. The gate works without one, so nothing here fails. */
export async function checkHub(project: Project): Promise<Finding[]> {
  if (!attempt(() => usesHub(project))) return hasJoinedHub() ? [ok('hub_unused', say.notOptedIn)] : [];
  try {
    const membership = hubMembership();
    if (!membership) return [warn('hub_not_joined', { message: say.notJoined, fix: say.join })];
    const name = await new HubClient(membership, AbortSignal.timeout(PATIENCE)).machineName();
    if (!(await hearsNews(membership))) return [warn('hub_no_news', { message: say.noNews, fix: say.unbuffer })];
    return [ok('hub_connected', say.connected(membership.url, name))];
  } catch (error) {
    if (error instanceof Problem) return [warn('hub_unusable', { message: error.text, fix: say.meanwhile })];
    throw error;
  }
}
