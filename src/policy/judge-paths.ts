import { remembered } from '../base/remembered.ts';
import { envFileDenied } from '../messages/secrets.ts';
import * as say from '../messages/verdicts.ts';
import {
  type AuthContext,
  budgetedTasks,
  type Denial,
  type Finding,
  isDenial,
  type Place,
  type SpendEffect,
} from './effects.ts';
import { dependencyFolderOf } from './names.ts';
import { hidesIgnored } from './naming.ts';
import { patternSet } from './patterns.ts';
import type { CommandRule, Permissions } from './permissions.ts';
import { actsLater, isProtected } from './protected.ts';

type Access = 'read' | 'write';

const spellings = ({ real, asked }: Place) => (asked === undefined ? [real ?? ''] : [real ?? '', asked]);

function protection(auth: AuthContext, access: Access, place: Place): Denial | undefined {
  if (place.real === null) return { code: 'outside_project', reason: say.outsideProject(place.label) };
  if (!spellings(place).some((path) => isProtected(auth.protectedPlaces, access, path))) return undefined;
  return { code: 'protected_path', reason: say.protectedPath(place.label, access) };
}

function listedDenial(permissions: Permissions, access: Access, place: Place): Denial | undefined {
  const { deny, allowedPatterns } = permissions[access];
  for (const path of spellings(place)) {
    const hit = deny.matching(path, place.isFolder).find(({ except }) => !except?.covers(path, place.isFolder));
    if (!hit) continue;
    const reason = hit.isEnvFile
      ? envFileDenied(place.label)
      : say.deniedPath(place.label, hit.pattern, allowedPatterns);
    return { code: 'denied_path', reason, rule: hit.rule };
  }
  return undefined;
}

/** Says why a place is off limits even if a pattern allows it. */
export function pathDenial(auth: AuthContext, permissions: Permissions, access: Access, place: Place) {
  return protection(auth, access, place) ?? listedDenial(permissions, access, place);
}

/** Says why a change lies outside the task, or outside one above it. */
export function taskDenial({ tasks }: AuthContext, { real, label, isFolder }: Place): Denial | undefined {
  const task = tasks.find(({ paths }) => paths && !paths.covers(real ?? '', isFolder));
  return task && { code: 'outside_task', reason: say.outsideTask(label, task.id, task.pathPatterns ?? []) };
}

/** Lists the access that is lacking, unless the agent does not know the real name. A change needs reading too. */
function lacking({ read }: Permissions, access: Access, { real, label, isFolder }: Place): Denial['lacks'] {
  if (real !== label) return undefined;
  if (access === 'read') return { read_paths: [real] };
  return { read_paths: read.allow.covers(real, isFolder) ? [] : [real], write_paths: [real] };
}

function unlisted(permissions: Permissions, access: Access, place: Place): Denial {
  return {
    lacks: lacking(permissions, access, place),
    code: 'not_allowed',
    reason: say.unlistedPath(place.label, access, permissions[access].allowedPatterns),
    rule: permissions.entries(access === 'read' ? 'fs_read' : 'fs_write')[0]?.rule,
  };
}

function ignoredDenial(
  auth: AuthContext,
  permissions: Permissions,
  { real, label, isFolder, own }: Place,
): Denial | undefined {
  const ignoredAt = real === null || own === 'made' ? undefined : auth.ignoredAt?.(real);
  if (real === null || ignoredAt === undefined || !hidesIgnored(permissions, real, ignoredAt, isFolder))
    return undefined;
  return {
    code: 'not_allowed',
    reason: say.ignoredPath(label),
    lacks: real === label ? { read_paths: [real] } : undefined,
  };
}

export function judgeRead(auth: AuthContext, permissions: Permissions, place: Place): Finding[] {
  const denial = pathDenial(auth, permissions, 'read', place);
  if (denial) return [denial];
  const allowing = permissions.read.allow.matching(place.real ?? '', place.isFolder);
  if (allowing.length === 0 && !place.own) return [unlisted(permissions, 'read', place)];
  const ignored = ignoredDenial(auth, permissions, place);
  if (ignored) return [ignored];
  return allowing.length > 0 ? allowing.map(({ rule, ask }) => ({ risk: 'low', rule, ask })) : [{ risk: 'low' }];
}

/** Judges a listing. A folder on the way to an allowed path can be listed, with the rest left out. */
export function judgeList(auth: AuthContext, permissions: Permissions, place: Place): Finding[] {
  const findings = judgeRead(auth, permissions, place);
  const onlyUnlisted = findings.every((finding) => isDenial(finding) && finding.code === 'not_allowed');
  if (!onlyUnlisted || !place.isFolder || !permissions.read.allow.reachesInto(place.real ?? '')) return findings;
  return [{ risk: 'low', rule: permissions.entries('fs_read')[0]?.rule }];
}

/** Compiles each list once, as an install asks about thousands of paths. */
const compiled = remembered((patterns: readonly string[]) => patternSet('allow', patterns));

/** Lists the rules whose extras hold for the command `words`. */
export const rulesOf = (permissions: Permissions, words: readonly string[] | undefined) =>
  words ? [...permissions.rulesNaming(words), ...permissions.anyBash] : [];

/** Finds the rule, if any, whose own `write_paths` let the command `words` change `path`. */
export function ruleWriting(permissions: Permissions, words: readonly string[] | undefined, path: string) {
  return rulesOf(permissions, words).find(({ writePaths }) => compiled(writePaths).covers(path));
}

/** Judges build output. Denied names stop at dependency folders: packages ship their own `.pem` and `.lock` files. */
export function judgeOutput(
  auth: AuthContext,
  permissions: Permissions,
  place: Place,
  byCommand?: readonly string[],
): Finding {
  const path = place.real ?? '';
  const isDependency = dependencyFolderOf(path) !== undefined;
  const denial = isDependency ? protection(auth, 'write', place) : pathDenial(auth, permissions, 'write', place);
  if (denial) return denial;
  const lists = [permissions.sandbox, ...rulesOf(permissions, byCommand)];
  if (lists.some(({ outputPaths }) => compiled(outputPaths).covers(path, place.isFolder))) return { risk: 'high' };
  return unlisted(permissions, 'write', place);
}

/** Judges a change to one path: protections and denials first, then the rules that allow it. */
export function judgeWrite(
  auth: AuthContext,
  permissions: Permissions,
  place: Place,
  byCommand?: readonly string[],
): Finding[] {
  const path = place.real ?? '';
  const commandRule = ruleWriting(permissions, byCommand, path);
  const denial =
    protection(auth, 'write', place) ?? (commandRule ? undefined : listedDenial(permissions, 'write', place));
  if (denial) return [denial];

  const allowing: Pick<CommandRule, 'rule' | 'ask'>[] = permissions.write.allow.matching(path, place.isFolder);
  if (commandRule) allowing.push({ rule: commandRule.rule, ask: undefined });
  if (allowing.length === 0) return [unlisted(permissions, 'write', place)];
  // What the agent cannot see, it must not replace. A folder changes only with what it holds.
  const ignored = !place.isFolder && ignoredDenial(auth, permissions, place);
  if (ignored) return [ignored];

  const outside = taskDenial(auth, place);
  if (outside) return [outside];
  const noGrant = commandRule !== undefined || spellings(place).some(actsLater);
  return allowing.map(({ rule, ask }) => ({ risk: 'high', rule, ask, noGrant }));
}

export function judgeSpend(auth: AuthContext, { maxFiles, maxLines }: Permissions, spend: SpendEffect): Denial[] {
  const code = 'budget_exceeded';
  // The policy's budget binds the topmost task, so splitting a task gains nothing.
  const total = spend.files.at(-1) ?? 0;
  if (maxFiles && total > maxFiles.most) {
    return [{ code, reason: say.tooManyFiles(total, maxFiles.most), rule: maxFiles.rule }];
  }
  for (const [index, task] of budgetedTasks(auth).entries()) {
    const count = spend.files[index] ?? 0;
    if (task.maxFiles !== undefined && count > task.maxFiles)
      return [{ code, reason: say.tooManyFiles(count, task.maxFiles) }];
  }
  const over = maxLines && spend.lines.find(({ count }) => count > maxLines.most);
  return over ? [{ code, reason: say.tooManyLines(over.path, over.count, maxLines.most), rule: maxLines.rule }] : [];
}
