import { APICallError, InvalidResponseDataError, NoOutputGeneratedError } from 'ai';
import { attempt, errorCode, Problem } from '../base/problem.ts';
import { retryAfterOf } from '../base/retry-after.ts';
import { maskSecrets } from '../base/secrets.ts';
import type { Text } from '../base/text.ts';
import { FAULTS as say } from '../messages/chat-setup.ts';
import type { Endpoint } from './endpoint.ts';

export class BrokenStream extends Error {}

export interface Fault {
  readonly text: Text;
  /** What could get past it without the person. */
  readonly remedy?: 'wait' | 'shorten';
  /** Milliseconds, if the provider named a time. */
  readonly retryAfter?: number;
}

// There is no shared code for this: each server has its own wording.
const TOO_LONG =
  /context[ _-]?(length|window|size)|prompt is too long|too many tokens|input.{0,20}too long|request.too.large/i;
const OUT_OF_CREDIT = /insufficient_quota|credit balance/i;

/** The HTTP status that an error inside a stream stands for, if waiting could help. The reply began as a 200. */
function passingStatusIn(error: unknown): number | undefined {
  const { code, type } = (error ?? {}) as { code?: unknown; type?: unknown };
  if (/^(429|5\d\d)$/.test(String(code))) return Number(code);
  if (/rate_limit/.test(`${code} ${type}`)) return 429;
  return /overloaded|server_error|api_error/.test(`${code} ${type}`) ? 503 : undefined;
}

/** The provider's own words, short and without the key, which some of them quote. */
function detailOf(error: unknown, { key }: Endpoint): string {
  const message = (error as { message?: unknown } | null)?.message;
  const words = typeof message === 'string' ? message : (JSON.stringify(error) ?? '');
  const keyless = key ? words.replaceAll(key.value, '[masked]') : words;
  return maskSecrets(keyless.slice(0, 2000)).replace(/\s+/g, ' ').slice(0, 300);
}

function causeCode(error: unknown): string | undefined {
  if (error instanceof Problem) return error.message;
  return error instanceof Error ? (errorCode(error) ?? causeCode(error.cause)) : undefined;
}

function httpFault(error: APICallError, endpoint: Endpoint): Fault {
  const { statusCode: status, responseBody = '' } = error;
  const { host } = endpoint.url;
  const detail = detailOf(error, endpoint);
  if (status === undefined) return { text: say.unreachable(host, causeCode(error) ?? detail) };
  if (status < 300) return { text: say.broken };
  if (status < 400) return { text: say.redirected(host) };
  if (status === 401 || status === 403)
    return { text: endpoint.key ? say.wrongKey(host, endpoint.key.variable, detail) : say.needsKey(host) };
  if (status === 402 || OUT_OF_CREDIT.test(responseBody)) return { text: say.noCredit(host, detail) };
  if (status === 404) return { text: say.notFound(host, endpoint.model, detail) };
  if (status === 413 || (status !== 429 && TOO_LONG.test(responseBody)))
    return { text: say.tooLong, remedy: 'shorten' };
  // The SDK reports an error that opens Anthropic's stream as a 500 not worth retrying.
  const passing = error.isRetryable
    ? status
    : status >= 500 && passingStatusIn(attempt(() => JSON.parse(responseBody)));
  if (!passing) return { text: say.refused(host, detail) };
  return {
    text: say.busy(host, passing),
    remedy: 'wait',
    retryAfter: retryAfterOf(error.responseHeaders?.['retry-after']),
  };
}

/** Whatever went wrong between here and the model, in plain words. */
export function faultOf(error: unknown, endpoint: Endpoint): Fault {
  if (APICallError.isInstance(error)) return httpFault(error, endpoint);
  const endedEarly =
    error instanceof BrokenStream ||
    InvalidResponseDataError.isInstance(error) ||
    NoOutputGeneratedError.isInstance(error) ||
    causeCode(error) !== undefined;
  if (endedEarly) return { text: say.broken };
  const detail = detailOf(error, endpoint);
  const { host } = endpoint.url;
  const status = passingStatusIn(error);
  if (OUT_OF_CREDIT.test(`${JSON.stringify(error)}`)) return { text: say.noCredit(host, detail) };
  if (status !== 429 && TOO_LONG.test(detail)) return { text: say.tooLong, remedy: 'shorten' };
  return status ? { text: say.busy(host, status), remedy: 'wait' } : { text: say.refused(host, detail) };
}
