import type { Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { Code } from '../../base/codes.ts';
import { Problem } from '../../base/problem.ts';
import * as say from '../../messages/hub.ts';

const STATUSES: Partial<Record<Code, 400 | 401 | 403 | 404 | 413 | 429 | 502>> = {
  bad_request: 400,
  invalid_arguments: 400,
  wrong_key: 401,
  not_allowed: 403,
  not_found: 404,
  too_large: 413,
  rate_limited: 429,
  too_many_requests: 429,
  unreachable: 502,
};

/** What is no `Problem` is mostly the database. Its words go to the operator, and never to a caller. */
export const refuseWith = (report: (error: unknown) => void) => (error: Error, context: Context) => {
  if (error instanceof Problem)
    return context.json({ code: error.code, text: error.text }, STATUSES[error.code] ?? 409);
  report(error);
  return context.json({ code: 'store_unavailable', text: say.hubUnavailable }, 503);
};

export const atMost = (maxSize: number) =>
  bodyLimit({
    maxSize,
    onError() {
      throw new Problem('too_large', say.bodyTooLarge(maxSize / 1024));
    },
  });
