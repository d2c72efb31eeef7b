import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { Problem } from '../base/problem.ts';
import { parentProxyRefused } from '../messages/network.ts';
import { authorityOf, type Destination, parseDestination } from './destination.ts';
import { requestOn } from './outbound.ts';
import type { ParentProxy } from './parent-proxy.ts';

export interface PlainTarget extends Destination {
  readonly path: string;
}

/** Reads the target of a request such as `GET http://example.com/a`. Its `Host` header has no say. */
export function parsePlainTarget({ method, url = '' }: IncomingMessage): PlainTarget | undefined {
  // TRACE has a parent proxy send the request back, with the person's password in it.
  if (method === 'TRACE') return undefined;
  const [, authority = '', rest = ''] = /^http:\/\/([^/?#]*)\/?([^#]*)$/i.exec(url) ?? [];
  const destination = parseDestination(authority, 80);
  return destination && { ...destination, path: `/${rest}` };
}

// These headers concern one hop. A request keeps those that frame its body, or the body could pass for a request.
export const NOT_FOR_SERVER = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect|host)$/i;
export const NOT_FOR_CLIENT = /^(connection|keep-alive|proxy-.*|trailer|upgrade|transfer-encoding)$/i;

function headersWithout(dropped: RegExp, { rawHeaders }: IncomingMessage): string[] {
  return rawHeaders.filter((_, index) => !dropped.test(rawHeaders[index - (index % 2)] ?? ''));
}

/** Sends one request down `socket`, which leads to `parent` or else to the target itself, and waits for the answer. */
export async function sendRequest(
  request: IncomingMessage,
  target: PlainTarget,
  socket: Socket,
  parent: ParentProxy | undefined,
): Promise<IncomingMessage> {
  const host = authorityOf(target, 80);
  const headers = ['Host', host, ...headersWithout(NOT_FOR_SERVER, request), 'Connection', 'close'];
  const framed = 'content-length' in request.headers || 'transfer-encoding' in request.headers;
  // Node would otherwise send an empty POST in chunks, which some servers refuse.
  if (!framed && request.method?.startsWith('P')) headers.push('Content-Length', '0');
  const path = parent ? `http://${host}${target.path}` : target.path;
  const outgoing = request.pipe(requestOn(socket, request.method, path, [...headers, ...(parent?.headers ?? [])]));
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    outgoing.once('response', resolve).once('error', reject);
    outgoing.once('close', () => reject(new Error('no answer')));
  });
  if (parent && answer.statusCode === 407) throw new Problem('unreachable', parentProxyRefused(host, 407));
  return answer;
}

/** Sends the head of an answer at once, byte for byte. `headers` has each name followed by its value. */
export function sendHead(response: ServerResponse, status: number, headers: string[], phrase?: string): void {
  // The length goes last: after it, Node refuses a file name beyond Latin-1 in `Content-Disposition`.
  const isLength = (index: number) => /^content-length$/i.test(headers[index - (index % 2)] ?? '');
  const others = headers.filter((_, index) => !isLength(index));
  response.writeHead(status, phrase, [...others, ...headers.filter((_, index) => isLength(index))]);
  // `flushHeaders` would encode their bytes as UTF-8.
  response.write('', 'latin1');
}

/** Passes an answer on. One that breaks off, or that is not valid, ends the client's connection. */
export async function passAnswer(answer: IncomingMessage, response: ServerResponse): Promise<void> {
  sendHead(response, answer.statusCode ?? 502, headersWithout(NOT_FOR_CLIENT, answer), answer.statusMessage);
  // Node refuses an answer that has both a length and chunks.
  const length = Number(answer.headers['content-length']);
  await (length > 0 && !answer.complete ? passBody(answer, response, length) : pipeline(answer, response));
}

/** Passes on a body of known length, and nothing beyond it. It needs no parser, which would copy every chunk. */
function passBody(answer: IncomingMessage, response: ServerResponse, length: number): Promise<void> {
  const { socket } = answer;
  let left = length;
  return new Promise((resolve, reject) => {
    const pass = (chunk: Buffer) => {
      const part = chunk.subarray(0, left);
      left -= part.length;
      // The next read may overwrite this chunk.
      socket.pause();
      if (left > 0) response.write(part, () => socket.resume());
      else response.end(part, resolve);
    };
    answer.on('error', (error) => left > 0 && reject(error));
    socket.removeAllListeners('data').on('data', (chunk) => left > 0 && pass(chunk));
    const parsed = answer.read();
    if (parsed) pass(parsed);
  });
}
