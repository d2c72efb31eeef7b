import { unescape as percentDecode } from 'node:querystring';
import { gzipSync } from 'node:zlib';
import { attempt, errorCode, errorMessage } from '../../base/problem.ts';
import { retryAfterOf } from '../../base/retry-after.ts';
import { maskSecrets } from '../../base/secrets.ts';
import { visibleLine } from '../../base/visible.ts';
import { basicAuthorization } from '../../network/parent-proxy.ts';
import { wayOut } from '../../network/way-out.ts';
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
  const signal = timeout > 0 ? AbortSignal.timeout(timeout) : undefined;
  const login = percentDecode(`${url.username}:${url.password}`);
  const way = await wayOut({ ...tls, signal });
  try {
    const reply = await way.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: 'POST',
      headers: {
        ...(login !== ':' && { authorization: basicAuthorization(login) }),
        ...headers,
        'content-type': 'application/json',
        ...(gzip && { 'content-encoding': 'gzip' }),
      },
      body: gzip ? gzipSync(json) : json,
      signal,
    });
    let text = '';
    for await (const chunk of reply.body.setEncoding('utf8')) {
      text += chunk;
      if (text.length > LONGEST_REPLY) break;
    }
    return { status: reply.statusCode, headers: reply.headers, text };
  } catch (error) {
    throw signal?.aborted ? new Error('timeout') : error;
  } finally {
    await way.destroy();
  }
}

const quoted = (remark: unknown) => (typeof remark === 'string' ? visibleLine(maskSecrets(remark).slice(0, 300)) : '');

/** One attempt. It follows no redirect, so the headers stay with the address that they were given for. */
export async function send(collector: Collector, json: string): Promise<Receipt> {
  try {
    const { status, headers, text } = await post(collector, json);
    const { message, partialSuccess } = attempt(() => JSON.parse(text)) ?? {};
    const cause = `HTTP ${status} ${quoted(message)}`.trim();
    const asked = retryAfterOf(headers['retry-after']?.toString());
    if (PASSING.includes(status)) return { kind: 'later', cause, pause: asked && Math.min(asked, LONGEST_PAUSE) };
    if (status === 413) return { kind: 'too_large', cause };
    if (status < 200 || status > 299) return { kind: 'refused', cause };
    // A login page says 200 too, and has taken nothing.
    if (headers['content-type']?.includes('html')) return { kind: 'refused', cause: `${cause}, text/html` };
    const rejected = Number(partialSuccess?.rejectedLogRecords) || 0;
    return { kind: 'taken', rejected, remark: quoted(partialSuccess?.errorMessage) };
  } catch (error) {
    return { kind: 'later', cause: quoted(errorMessage(error) || errorCode(error)) };
  }
}
