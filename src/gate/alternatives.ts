import type { Text } from '../base/text.ts';
import { changedFiles } from '../files/change.ts';
import { ALTERNATIVES as say } from '../messages/outcomes.ts';
import type { Permissions } from '../policy/permissions.ts';
import type { Action } from './action.ts';

/** Lists what could be done after a no. Each fits this action, and is something that the role can really do. */
export function alternativesTo({ effects, changeset }: Action<unknown>, permissions: Permissions): Text[] {
  const has = (...kinds: string[]) => effects.some(({ kind }) => kinds.includes(kind));
  const canRead = permissions.read.allowedPatterns.length > 0;
  if (has('access')) return [say.without, say.runYourself];
  if (has('handoff')) return [say.narrowerPlan, say.discussPlan];
  if (has('git', 'pull_request')) return [say.leaveLocal, say.runYourself];
  if (has('upstream')) return [say.showCall, say.runYourself, say.without];
  if (has('command')) return [say.runYourself, say.explainCommand, canRead ? say.readInstead : say.without];
  if (!changeset) return [say.pasteIt, say.without];
  const files = changedFiles(changeset);
  if (files.every(({ after, movedFrom }) => !after || movedFrom))
    return canRead ? [say.keepFile, say.without] : [say.runYourself, say.without];
  return [say.showCode, say.smallerChange, files.length > 1 ? say.oneAtATime : say.without];
}
