import { type IncomingMessage, request as overHttp } from 'node:http';
import { request as overHttps } from 'node:https';
import { gzipSync } from 'node:zlib';
import { errorCode, errorMessage } from '../../base/problem.ts';
import { maskSecrets } from '../../base/secrets.ts';
import { visibleLine } from '../../base/visible.ts';
import type { Collector } from './settings.ts';

export type Receipt =
  | { readonly kind: 'taken'; readonly rejected: number; readonly remark: string }
  /** `pause` is how long the collector asks us to stay away, in milliseconds. */
  | { readonly kind: 'later' | 'too_large' | 'refused'; readonly cause: string; readonly pause?: number };

// The protocol forbids sending again after any other status.
const PASSING = [429, 502, 503, 504];
const LONGEST_REPLY = 64_000;
const LONGEST_PAUSE = 3_600_000;

async function post({ url, headers, timeout, gzip, tls }: Collector, json: string) {
  const body = gzip ? gzipSync(json) : Buffer.from(json);
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = {
      ...tls,
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json', ...(gzip && { 'content-encoding': 'gzip' }) },
      signal: timeout > 0 ? AbortSignal.timeout(timeout) : undefined,
    };
    (url.protocol === 'https:' ? overHttps : overHttp)(url, options, resolve).on('error', reject).end(body);
  });
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += chunk;
    if (text.length > LONGEST_REPLY) break;
  }
  return { status: response.statusCode ?? 0, headers: response.headers, text };
}

function parsed(text: string): { message?: unknown; partialSuccess?: Record<string, unknown> | null } {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

/** `Retry-After` is seconds or a date. */
function pauseOf(retryAfter = ''): number | undefined {
  const pause = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(pause) ? undefined : Math.min(Math.max(pause, 0), LONGEST_PAUSE);
}

const quoted = (remark: unknown) => (typeof remark === 'string' ? visibleLine(maskSecrets(remark).slice(0, 300)) : '');

/** One attempt. It follows no redirect, so the headers stay with the address that they were given for. */
export async function send(collector: Collector, json: string): Promise<Receipt> {
  try {
    const { status, headers, text } = await post(collector, json);
    const { message, partialSuccess } = parsed(text);
    const cause = `HTTP ${status} ${quoted(message)}`.trim();
    if (PASSING.includes(status)) return { kind: 'later', cause, pause: pauseOf(headers['retry-after']) };
    if (status === 413) return { kind: 'too_large', cause };
    if (status < 200 || status > 299) return { kind: 'refused', cause };
    // A login page says 200 too, and has taken nothing.
    if (headers['content-type']?.includes('html')) return { kind: 'refused', cause: `${cause}, text/html` };
    const rejected = Number(partialSuccess?.rejectedLogRecords) || 0;
    return { kind: 'taken', rejected, remark: quoted(partialSuccess?.errorMessage) };
  } catch (error) {
    const code = errorCode(error);
    return { kind: 'later', cause: code === 'ABORT_ERR' ? 'timeout' : (code ?? quoted(errorMessage(error))) };
  }
}
