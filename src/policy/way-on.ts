import * as z from 'zod';
import { attempt } from '../base/problem.ts';
import { sentences, type Text } from '../base/text.ts';
import { youMayRequest } from '../messages/access.ts';
import { type Access, itemsOf, joinAccess, withAccess } from './access.ts';
import { accessShape, MOST_ITEMS } from './access-schema.ts';
import { decide, judge } from './decide.ts';
import { type AuthContext, type Effect, isDenial, type Verdict } from './effects.ts';
import { checkPattern } from './patterns.ts';
import { permissionsOf } from './permissions.ts';

// A denial that access could mend gives the call that asks for it. Nothing here allows anything.

/** Tests whether the path, read as a pattern, names itself and nothing else. */
const isPlainPath = (path: string) => !/[*?{]/.test(path) && attempt(() => [checkPattern(path)]) !== undefined;

/** Keeps the items of `wanted` that `request_access` would put to the person. */
function askable(auth: AuthContext, wanted: Access): Access {
  const items = itemsOf(wanted).flatMap(([key, all]) =>
    all.slice(0, MOST_ITEMS).flatMap((item) => {
      const one: Access | undefined = z.object(accessShape).safeParse({ [key]: [item] }, { jitless: true }).data;
      if (!one || (/^(read|write)_paths$/.test(key) && !isPlainPath(String(item)))) return [];
      return decide(auth, [{ kind: 'access', access: one }]).verdict === 'ask' ? one : [];
    }),
  );
  return joinAccess(items);
}

/** Gives the call that asks for as much of `wanted` as can be asked for, if any of it can. */
export function accessAdvice(auth: AuthContext, wanted: Access): Text | undefined {
  const access = askable(auth, wanted);
  return itemsOf(access).length > 0 ? youMayRequest(access) : undefined;
}

/** Decides, and names `request_access` in a denial only if the very same effects would pass after a yes to it. */
export function decideWithAdvice(auth: AuthContext, effects: readonly Effect[]): Verdict {
  const verdict = decide(auth, effects);
  const { versions, settings } = auth.policy;
  if (verdict.code !== 'not_allowed' || !settings.may_request) return verdict;

  const findings = versions.flatMap((version) => effects.flatMap((effect) => judge(auth, version, effect)));
  const access = askable(auth, joinAccess(findings.filter(isDenial).flatMap(({ lacks }) => lacks ?? [])));
  const wider = auth.policy.map(({ policy, role }) => permissionsOf(withAccess(policy, role, access), role));
  if (decide({ ...auth, policy: wider }, effects).verdict === 'deny') return verdict;
  return { ...verdict, reason: sentences(verdict.reason, youMayRequest(access)) };
}
