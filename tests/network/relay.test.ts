import { once } from 'node:events';
import http from 'node:http';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Agent } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { relayRequest } from '../../src/network/relay.ts';
import { Swapper } from '../../src/network/swaps.ts';

const KEY = { standIn: 'standin-0123456789abcdef', value: 'real/key+"with"$&signs' };

async function serve(respond) {
  const server = http.createServer(respond).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** A server behind a relay. Returns the relay's address, and the requests that reach the server. */
async function relayed(respond, leg = {}) {
  const requests = [];
  const origin = await serve(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: (await request.toArray()).join('') });
    respond(request, response);
  });
  const dispatcher = new Agent();
  const url = await serve((request, response) =>
    relayRequest(request, response, { dispatcher, origin, path: request.url, swaps: [KEY], ...leg }).catch((error) =>
      response.writeHead(502).end(error.message),
    ),
  );
  return { url, origin, requests };
}

const echo = ({ headers }, response) =>
  response.setHeader('x-echo', headers.authorization).end(JSON.stringify(headers.authorization));

test('the server gets the secret in headers only, and the client gets the stand-in back', async () => {
  const { url, origin, requests } = await relayed(echo);
  const authorization = `Bearer ${KEY.standIn}`;
  const reply = await fetch(`${url}/${KEY.standIn}`, { method: 'POST', body: KEY.standIn, headers: { authorization } });
  expect([reply.headers.get('x-echo'), await reply.json()]).toEqual([authorization, authorization]);
  expect(requests).toMatchObject([
    {
      url: `/${KEY.standIn}`,
      body: KEY.standIn,
      headers: { authorization: `Bearer ${KEY.value}`, host: new URL(origin).host },
    },
  ]);
});

test('Basic authentication is swapped both ways', async () => {
  const { url, requests } = await relayed(echo);
  const authorization = `Basic ${btoa(`me:${KEY.standIn}`)}`;
  const told = await (await fetch(url, { headers: { authorization } })).json();
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa(`me:${KEY.value}`)}`);
  expect(told.replace(/=+$/, '')).toBe(authorization.replace(/=+$/, ''));
});

test('the caller can set and remove headers, and give the body', async () => {
  const headers = { authorization: KEY.standIn, cookie: undefined };
  const { url, requests } = await relayed(echo, { headers, body: Buffer.from('checked') });
  await fetch(url, { method: 'POST', body: 'a longer one', headers: { authorization: 'own', cookie: 'a=b' } });
  expect(requests).toMatchObject([{ body: 'checked', headers: { authorization: KEY.value } }]);
  expect(requests[0].headers.cookie).toBeUndefined();
});

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
  ['gzip, br', (text) => brotliCompressSync(gzipSync(text))],
])('a reply in %s is searched too', async (coding, compress) => {
  const { url } = await relayed((_, response) =>
    response.setHeader('content-encoding', coding).end(compress(`<${KEY.value}>`)),
  );
  expect(await (await fetch(url)).text()).toBe(`<${KEY.standIn}>`);
  expect((await fetch(url, { method: 'HEAD' })).status).toBe(200);
});

test('a reply in an unknown encoding is refused, and a damaged one breaks off', async () => {
  const { url } = await relayed(({ url }, response) =>
    response.setHeader('content-encoding', url.slice(1)).end(KEY.value),
  );
  const reply = await fetch(`${url}/rot13`);
  expect([reply.status, await reply.text()]).toEqual([502, 'unknown content encoding']);
  await expect(fetch(`${url}/gzip`).then((damaged) => damaged.text())).rejects.toThrow();
});

test('a file name beyond ASCII keeps its bytes', async () => {
  const header = 'attachment; filename="日本é.txt"';
  const { url } = await relayed(
    ({ socket }) => socket.end(`HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Disposition: ${header}\r\n\r\nok`),
    { swaps: [] },
  );
  const reply = await fetch(url);
  expect(await reply.text()).toBe('ok');
  expect(String(Buffer.from(reply.headers.get('content-disposition'), 'latin1'))).toBe(header);
});

test('an empty reply may name an encoding', async () => {
  const headers = { 'content-encoding': 'gzip', 'content-length': 0 };
  const { url } = await relayed((_, response) => response.writeHead(200, headers).end());
  const reply = await fetch(url);
  expect([reply.status, await reply.text()]).toEqual([200, '']);
});

test('a redirect is passed on, without the secret', async () => {
  const { url, requests } = await relayed((_, response) =>
    response.writeHead(302, { location: `/next?key=${encodeURIComponent(KEY.value)}` }).end(),
  );
  const reply = await fetch(url, { redirect: 'manual' });
  expect([reply.headers.get('location'), requests.length]).toEqual([`/next?key=${KEY.standIn}`, 1]);
});

test('each event of a stream arrives before the next is sent, and a client that leaves ends it', async () => {
  let stream;
  const { url } = await relayed((_, response) => {
    stream = response;
    response.flushHeaders();
  });
  const reader = (await fetch(url)).body.getReader();
  for (const event of ['data: 1\n\n', 'data: 2\n\n']) {
    stream.write(event);
    expect(String(Buffer.from((await reader.read()).value))).toBe(event);
  }
  await Promise.all([once(stream, 'close'), reader.cancel()]);
});

test('however a reply is cut into chunks, the secret is swapped out and all else is kept', async () => {
  const piece = fc.constantFrom(KEY.value, KEY.value.slice(0, 7), KEY.value.slice(7), 'r', 'é', '\n');
  const property = fc.asyncProperty(fc.array(piece), fc.array(fc.nat(30)), async (pieces, sizes) => {
    let rest = Buffer.from(pieces.join(''));
    const chunks = sizes.map((size) => {
      const chunk = rest.subarray(0, size);
      rest = rest.subarray(size);
      return chunk;
    });
    const passed = [];
    for await (const chunk of new Swapper([KEY]).takeOutOf([...chunks, rest])) passed.push(chunk);
    expect(String(Buffer.concat(passed))).toBe(pieces.join('').split(KEY.value).join(KEY.standIn));
  });
  await fc.assert(property, { seed: 23, numRuns: 1000 });
});
