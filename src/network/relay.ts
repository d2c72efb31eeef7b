import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { NOT_FOR_CLIENT, NOT_FOR_SERVER, sendHead } from './plain-http.ts';
import { type Swap, Swapper } from './swaps.ts';
import type { Dispatcher } from './way-out.ts';

/** Says where one request goes, and with which secrets. */
export interface Leg {
  readonly dispatcher: Dispatcher;
  readonly origin: string;
  /** Holds the path, with its query. */
  readonly path: string;
  readonly swaps: readonly Swap[];
  /** Lists secrets that are taken out of the reply, and that no stand-in brings into the request. */
  readonly withheld?: readonly Swap[];
  /** Replaces the request's own headers, by lower-case name, and may hold stand-ins. `undefined` removes one. */
  readonly headers?: Readonly<Record<string, string | undefined>>;
  /** Serves a caller that has read the request's body already. */
  readonly body?: Buffer;
}

/** Picks a reply's decoders. It is searched for secrets, so one that cannot be decoded is not passed on. */
function decodersFor(headers: Dispatcher.ResponseData['headers']): Transform[] {
  const codings = `${headers['content-encoding'] ?? ''},${headers['transfer-encoding'] ?? ''}`.toLowerCase();
  return (codings.match(/\b(?!identity\b|chunked\b)\w+/g) ?? []).reverse().map((coding) => {
    if (coding === 'gzip' || coding === 'deflate') return createUnzip();
    if (coding === 'br') return createBrotliDecompress();
    throw new Error('unknown content encoding');
  });
}

/**
 * Sends one request on, with secrets in place of the stand-ins in its headers, and streams the reply back with
 * stand-ins in place of the secrets. It follows no redirect. If it throws, nothing has been written to `response`.
 */
export async function relayRequest(request: IncomingMessage, response: ServerResponse, leg: Leg): Promise<void> {
  const swapper = new Swapper(leg.swaps, leg.withheld);
  const hasBody = 'content-length' in request.headers || 'transfer-encoding' in request.headers;
  const wanted = {
    ...request.headers,
    'accept-encoding': /gzip/.test(request.headers['accept-encoding'] ?? '') ? 'gzip' : 'identity',
    'transfer-encoding': undefined,
    ...(leg.body && { 'content-length': undefined }),
    ...leg.headers,
  };
  const left = new AbortController();
  response.once('close', () => left.abort());
  const { statusCode, headers, body } = await leg.dispatcher.request({
    origin: leg.origin,
    path: leg.path,
    method: request.method ?? 'GET',
    headers: Object.entries(wanted).flatMap(([name, value]) =>
      value === undefined || NOT_FOR_SERVER.test(name) ? [] : [name, swapper.putIn(String(value))],
    ),
    body: leg.body ?? (hasBody ? request : null),
    signal: left.signal,
    // The client decides how long it waits.
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  const decoders = decodersFor(headers);
  const isResized = decoders.length > 0 || (!swapper.keepsLength && request.method !== 'HEAD');
  const passed = Object.entries(headers).flatMap(([name, values = []]) => {
    const isStale = name === 'content-encoding' || (name === 'content-length' && isResized);
    return isStale || NOT_FOR_CLIENT.test(name) ? [] : [values].flat().flatMap((value) => [name, value]);
  });
  sendHead(
    response,
    statusCode,
    passed.map((text) => swapper.takeOut(text)),
  );
  // A decoder takes an empty body for a damaged one.
  const isEmpty = request.method === 'HEAD' || [204, 304].includes(statusCode) || headers['content-length'] === '0';
  const decoded = isEmpty ? body : (decoders.at(-1) ?? body);
  if (decoded !== body) pipeline([body, ...decoders]).catch(() => {});
  // A reply that breaks off ends the client's connection.
  await pipeline(swapper.takeOutOf(decoded), response).catch(() => response.destroy());
}
