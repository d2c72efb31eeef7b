import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';

/** Takes JSON posts on loopback. `answer` gives `[status, body, headers]`, or `'drop'` to close the connection. */
export async function listener(answer = (_post) => [200], tls = undefined) {
  const posts = [];
  async function take(request, response) {
    const bytes = await buffer(request);
    const body = JSON.parse(request.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes);
    const post = { path: request.url, headers: request.headers, body };
    const reply = await answer(post);
    posts.push({ ...post, status: reply[0] });
    if (reply === 'drop') return request.socket.destroy();
    const [status, json = {}, headers = {}] = reply;
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
  }
  const server = (tls ? createTlsServer(tls, take) : createServer(take)).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return { posts, url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}` };
}
