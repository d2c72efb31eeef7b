import { createHash } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { onTestFinished } from 'vitest';
import { startInternet } from '../support/internet.mjs';
import { missing } from '../support/programs.ts';
import { startGate } from './driver.mjs';

export const cannotRun = [
  missing('bwrap', 'sudo apt-get install bubblewrap'),
  missing('nsenter', 'sudo apt-get install util-linux'),
  missing('ip', 'sudo apt-get install iproute2'),
  missing('curl'),
  missing('openssl'),
].some(Boolean);

export const USERS = process.getuid() === 0 ? ['root', 'an ordinary user'] : ['this user'];
export const BY_NAME = { wildcard: false };
export const BY_WILDCARD = { wildcard: true };

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
export const node = (source) => `node -e '${source.replaceAll("'", `'\\''`)}'`;

/** A made-up internet, a gate in it and one open network. All of it ends with the test. */
export async function world({ user = USERS[0], hosts = {}, variables = async (_internet) => ({}) } = {}) {
  const internet = await startInternet({ 'api.test': '203.0.113.1', 'other.test': '203.0.113.2', ...hosts });
  onTestFinished(() => internet.close());
  const gate = startGate(internet, { ordinary: user === 'an ordinary user', variables: await variables(internet) });
  onTestFinished(() => gate.stop());
  const network = await gate.openNetwork();

  /** Serves HTTP, or HTTPS on port 443. Returns the requests that it gets. */
  async function website(host, port, respond = (_request, response) => response.end(`hello from ${host}`)) {
    const requests = [];
    const server = port === 443 ? https.createServer(internet.tls) : http.createServer();
    server.on('request', async (request, response) => {
      const body = Buffer.concat(await request.toArray().catch(() => []));
      requests.push({ method: request.method, url: request.url, headers: request.headers, body: String(body) });
      respond(request, response);
    });
    await internet.listen(server, host, port);
    return requests;
  }

  /** A command's proxy, whose judge gives `verdicts[host]`. */
  async function proxy(verdicts) {
    const { id, environment } = await gate.call('proxy', network.id, verdicts);
    const url = new URL(environment.http_proxy);
    const login = `Proxy-Authorization: Basic ${btoa(`${url.username}:${url.password}`)}\r\n`;
    const run = (script, more = {}) => network.inside(script, { ...environment, ...more });
    /** Sends each text on a connection of its own, with the secret in place of LOGIN, and returns the answers. */
    async function send(...texts) {
      const script = `(async () => {
        const answers = [];
        for (const text of JSON.parse(process.env.TEXTS)) {
          const socket = net.connect(${url.port}, '127.0.0.1').on('error', () => {});
          let answer = '';
          socket.on('data', (chunk) => (answer += chunk)).write(text);
          await new Promise((resolve) => socket.on('close', resolve));
          answers.push(answer);
        }
        console.log(JSON.stringify(answers));
      })()`;
      const TEXTS = JSON.stringify(texts.map((text) => text.replaceAll('LOGIN', login)));
      return JSON.parse((await run(node(script), { TEXTS })).output);
    }
    return { id, environment, url, login, run, send };
  }

  return { internet, gate, network, website, proxy, events: () => gate.call('events') };
}
