import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import { sha256 } from '../../base/ids.ts';
import { Problem } from '../../base/problem.ts';
import * as say from '../../messages/hub.ts';
import type { HubDatabase } from '../../store/hub/database.ts';
import { findToken, type Member, markUsed, saveToken, type Token } from '../../store/hub/members.ts';
import { bodyOf } from '../../web/api/input.ts';
import { newKey } from '../../web/keys.ts';
import { HUB_LIMITS, memberName } from '../protocol.ts';

const MINUTE = 60_000;

export interface HubEnvironment {
  Bindings: HttpBindings;
  Variables: { caller: Token };
}

/** An e-mail address names the same person in any case. Only A to Z are folded: Unicode would turn the Kelvin sign into `k`. */
export function checkedName(given: string): string {
  if (!memberName.safeParse(given).success) throw say.badName(given);
  return given.includes('@') ? given.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : given;
}

/** A token is 256 random bits, so a plain hash is all that needs keeping. */
export async function issueToken(
  database: HubDatabase,
  member: Member & { label?: string },
  lasts?: number,
): Promise<string> {
  const token = newKey();
  const created = Date.now();
  await saveToken(database, { ...member, hash: sha256(token), created, expires: lasts ? created + lasts : null });
  return token;
}

/** Counts an attempt against the caller's address, and throws once there have been too many in this minute. */
export type CountAttempt = (context: Context<HubEnvironment>) => void;

export function attemptCounter(isBehindProxy: boolean): CountAttempt {
  const counts = new Map<string, number>();
  let since = performance.now();
  return ({ req, env }) => {
    if (performance.now() - since > MINUTE) {
      counts.clear();
      since = performance.now();
    }
    // Only the last entry is the proxy's own word.
    const forwarded = isBehindProxy ? req.header('x-forwarded-for')?.split(',').at(-1)?.trim().slice(0, 64) : undefined;
    const address = forwarded ?? env.incoming.socket.remoteAddress ?? '';
    const count = (counts.get(address) ?? 0) + 1;
    counts.set(address, count);
    if (count > HUB_LIMITS.attempts) throw new Problem('rate_limited', say.tooManyAttempts);
  };
}

/** Asks the database each time, so a revoked token stops at once. Others' wrong tokens never lock out a right one. */
export function signedIn(database: HubDatabase, countAttempt: CountAttempt): MiddlewareHandler<HubEnvironment> {
  return async (context, next) => {
    const token = /^Bearer +(duckgate_[\w-]{43})$/i.exec(context.req.header('authorization') ?? '')?.[1];
    const caller = token && (await findToken(database, sha256(token)));
    if (!caller) {
      if (token) countAttempt(context);
      throw new Problem('wrong_key', say.wrongToken);
    }
    if (Date.now() - (caller.used ?? 0) > MINUTE) await markUsed(database, caller.hash);
    context.set('caller', caller);
    await next();
  };
}

/** A body can take a minute to come, so its sender must still be signed in when it has. */
export async function signedBody(database: HubDatabase, context: Context<HubEnvironment>): Promise<unknown> {
  const body = await bodyOf(context);
  if (!(await findToken(database, context.var.caller.hash))) throw new Problem('wrong_key', say.wrongToken);
  return body;
}

export const only =
  (kind: Member['kind']): MiddlewareHandler<HubEnvironment> =>
  (context, next) => {
    if (context.var.caller.kind !== kind) throw new Problem('not_allowed', say.ONLY_FOR[kind]);
    return next();
  };
