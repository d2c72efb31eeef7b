import { hasJoinedHub } from '../project/hub-membership.ts';
import type { Project } from '../project/project.ts';
import type { Request } from './requests.ts';

/** Tells whether a project's questions may leave the machine. Only an accepted policy can say so. */
export const usesHub = (project: Project) => project.accepted()?.data.approval.channels.includes('hub') ?? false;

export const goesToHub = ({ channels }: Pick<Request, 'channels'>) => channels.includes('hub') && hasJoinedHub();

/** Tells whether a request can be answered away from the call that asked, so that it is worth leaving open. */
export const waitsElsewhere = (request: Pick<Request, 'channels'>) =>
  request.channels.includes('inbox') || goesToHub(request);
