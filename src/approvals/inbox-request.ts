import { newId } from '../base/ids.ts';
import type { Project } from '../project/project.ts';
import { notifyIfUnseen } from './notify.ts';
import { createRequest, type NewRequest, type Request } from './requests.ts';

// Nothing waits on such a request, so it can stay until the person comes back.
const LASTS = 7 * 86_400_000;

/** Asks what the gate may trust. It never uses a client's dialog, whose four lines cannot show a diff. */
export function askInInbox(
  project: Project,
  details: Pick<NewRequest, 'role' | 'tool' | 'question' | 'terms' | 'outlives'>,
): Request {
  const request = createRequest(project.store, {
    ...details,
    id: newId(),
    task: null,
    channels: ['inbox'],
    lasts: LASTS,
  });
  notifyIfUnseen(project, request);
  return request;
}
