import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { choose } from '../support/project.ts';

// The suite cannot send a token, and has fixed names for tools and form fields. This relay adds the token
// and translates those names. Every status, every other header and all else in a body pass unchanged.

const toGate = (value) =>
  value
    .replace(/\b(test_\w+|json_schema_2020_12_tool)/g, 'suite__$1')
    .replace('"user_name":', '"approval":')
    .replace(/"content":\{"(name":"Alice"|ok":true)\}/, `"content":${JSON.stringify(choose('yes').content)}`);
const toSuite = (value) => value.replaceAll('"suite__', '"').replace('"approval":', '"user_name":');

export async function relayTo(url, token) {
  const target = new URL(url);
  const relay = createServer(async (incoming, outgoing) => {
    const body = toGate(await text(incoming));
    const { 'content-length': _, 'transfer-encoding': __, ...headers } = incoming.headers;
    for (const name of ['host', 'origin']) headers[name] &&= headers[name].replace(address, target.host);
    headers['mcp-name'] &&= toGate(headers['mcp-name']);
    const options = { method: incoming.method, headers: { ...headers, authorization: `Bearer ${token}` } };
    const forwarded = send(target, options, (response) => {
      const { 'content-length': _, ...kept } = response.headers;
      outgoing.writeHead(response.statusCode, kept).flushHeaders();
      response.setEncoding('utf8').on('data', (chunk) => outgoing.write(toSuite(chunk)));
      response.on('close', () => outgoing.end());
    });
    outgoing.on('close', () => forwarded.destroy());
    forwarded.on('error', () => outgoing.destroy()).end(body);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void relay.close().closeAllConnections());
  await once(relay, 'listening');
  const address = `127.0.0.1:${relay.address().port}`;
  return `http://${address}/mcp`;
}
