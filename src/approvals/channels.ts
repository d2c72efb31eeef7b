import { hasJoinedHub } from '../project/hub-membership.ts';
import type { Project } from '../project/project.ts';
import type { Request } from './requests.ts';

/** Only an accepted policy lets a project's questions leave the machine. */
export const usesHub = (project: Project) => project.accepted()?.data.approval.channels.includes('hub') ?? false;

export const goesToHub = ({ channels }: Pick<Request, 'channels'>) => channels.includes('hub') && hasJoinedHub();

/** Whether a request can be answered away from the call that asked, so that it is worth leaving open. */
export const waitsElsewhere = (request: Pick<Request, 'channels'>) =>
  request.channels.includes('inbox') || goesToHub(request);
