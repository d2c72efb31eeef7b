import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { describe, expect, test } from 'vitest';
import { MAX_CONNECTIONS } from '../../src/network/connections.ts';
import { BY_NAME, BY_WILDCARD, cannotRun, node, sha256, USERS, world } from './world.ts';

const statusOf = (answer) => Number(answer.split(' ')[1]);

describe.skipIf(cannotRun).each(USERS)('as %s', (user) => {
  test('a command reaches what the judge allows, and only through its own proxy', async () => {
    const { network, website, proxy, events } = await world({ user });
    const reached = [await website('api.test', 80), await website('api.test', 443)];
    const spared = [await website('other.test', 80), await website('other.test', 443)];
    const job = await proxy({ 'api.test': BY_NAME });

    const allowed = await job.run('curl -sS http://API.test./a?b -d c=d; curl -sS https://api.test');
    expect(allowed.output).toBe('hello from api.test'.repeat(2));
    expect(reached[0]).toMatchObject([{ method: 'POST', url: '/a?b', body: 'c=d', headers: { host: 'api.test' } }]);
    expect(Object.keys(reached[0][0].headers).join()).not.toContain('proxy');
    expect(await events()).toEqual(['judged api.test 80', 'judged api.test 443']);

    const refused = await job.run('curl -sS http://other.test; curl -sS https://other.test');
    expect(refused.output).toMatch(/^Duckgate refused the connection to other.test:80.*`domains`.*\ncurl.*403/);
    expect(await events()).toEqual(
      [80, 443].flatMap((port) => [`judged other.test ${port}`, `not_allowed other.test ${port}`]),
    );
    expect((await network.inside('curl -sS http://other.test')).status).toBe(7);

    const neighbour = await proxy({});
    for (const login of ['', `duckgate:${neighbour.url.password}@`]) {
      const borrowed = await neighbour.run(
        `curl -sSi -x http://${login}${job.url.host} http://api.test https://api.test`,
      );
      expect(borrowed.output.match(/407 Refused by Duckgate/g)).toHaveLength(2);
    }
    expect(await events()).toEqual([]);
    expect([reached.flat().length, spared.flat().length]).toEqual([2, 0]);
  });
});

describe.skipIf(cannotRun)('the proxy', () => {
  test('npm and git follow its variables', async () => {
    const { website, proxy, events } = await world();
    const manifest = { name: 'duck', 'dist-tags': { latest: '1.2.3' }, versions: { '1.2.3': { version: '1.2.3' } } };
    await website('api.test', 443, ({ url }, response) =>
      response.end(url === '/duck' ? JSON.stringify(manifest) : ''),
    );
    const { run } = await proxy({ 'api.test': BY_NAME });
    const view = (host) =>
      run(`npm view duck version --no-update-notifier --fetch-retries=0 --registry https://${host}`);

    expect((await view('api.test')).output).toBe('1.2.3\n');
    expect((await view('other.test')).output).toContain('403 Refused by Duckgate');
    await events();
    expect((await run('git ls-remote https://api.test/duck.git')).status).toBe(0);
    expect(await events()).toContain('judged api.test 443');
  });

  test('refuses by address, and says what failed', async () => {
    const hosts = {
      'loop.test': '127.0.0.1',
      'lan.test': '10.1.2.3',
      'wild.test': '10.1.2.3',
      'mixed.test': ['203.0.113.1', '127.0.0.1'],
      'second.test': ['203.0.113.2', '203.0.113.1'],
      'six.test': '2001:db8::1',
    };
    const { website, proxy, events } = await world({ hosts });
    const onLoopback = await website('loop.test', 80);
    for (const host of ['lan.test', 'api.test', 'six.test']) await website(host, 80);
    const expected = [
      ['loop.test', BY_NAME, 403, 'address_local'],
      ['127.0.0.1', BY_NAME, 403, 'address_local'],
      ['mixed.test', BY_NAME, 403, 'address_local'],
      ['wild.test', BY_WILDCARD, 403, 'address_private'],
      ['api.test', 'throw', 403, 'approval_failed'],
      // Not "unreachable": it was never looked up.
      ['unlisted.test', false, 403, 'not_allowed'],
      ['unknown.test', BY_NAME, 502, 'unreachable'],
      ['other.test', BY_NAME, 502, 'unreachable'],
      ['lan.test', BY_NAME, 200],
      ['second.test', BY_WILDCARD, 200],
      ['six.test', BY_WILDCARD, 200],
    ];
    const { run } = await proxy(Object.fromEntries(expected));
    for (const [option, status] of [
      ['', 'http_code'],
      ['-p', 'http_connect'],
    ]) {
      const each = expected.map(
        ([host]) => `curl -s ${option} --noproxy '' -o /dev/null -w '%{${status}} ' http://${host}`,
      );
      expect((await run(each.join(';'))).output).toBe(expected.map((row) => `${row[2]} `).join(''));
      expect((await events()).filter((event) => !event.startsWith('judged'))).toEqual(
        expected.filter((row) => row[3]).map((row) => `${row[3]} ${row[0]} 80`),
      );
    }
    expect(onLoopback).toEqual([]);
  });

  test('sends a request only where it was judged to go', async () => {
    const { website, proxy, events } = await world();
    const [api, other] = [await website('api.test', 80), await website('other.test', 80)];
    const { send } = await proxy({ 'api.test': BY_NAME });
    const request = (line, more = '\r\n') =>
      `${line} HTTP/1.1\r\nHost: other.test\r\nConnection: close\r\nLOGIN${more}`;

    const malformed = [
      ...['GET /', 'GET https://api.test/', 'GET http://api.test@other.test/', 'GET http://api.test:0/'],
      ...['TRACE http://api.test/', 'OPTIONS *', 'CONNECT api.test', 'CONNECT api..test:80'],
    ];
    expect((await send(...malformed.map((line) => request(line)))).map(statusOf)).toEqual(malformed.map(() => 403));
    expect(await events()).toEqual(malformed.map(() => 'bad_request  0'));
    const huge = request('GET http://api.test/', `Cookie: ${'x'.repeat(40_000)}\r\n\r\n`);
    expect((await send('not http\r\n\r\n', huge)).map(statusOf)).toEqual([400, 431]);

    const body = 'GET /second HTTP/1.1\r\nHost: other.test\r\n\r\n';
    await send(
      request('GET http://api.test?q'),
      request(
        'GET http://api.test/sized',
        `Connection: content-length\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
      ),
      request('GET http://api.test/chunked', 'Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n'),
      request('POST http://api.test/empty'),
    );
    expect(api).toMatchObject([
      { url: '/?q', headers: { host: 'api.test' } },
      { url: '/sized', body },
      { url: '/chunked', body: 'hi' },
      { url: '/empty', headers: { 'content-length': '0' } },
    ]);

    const kept = 'GET http://api.test/ HTTP/1.1\r\nLOGIN\r\n';
    expect((await send(kept + request('GET http://other.test/')))[0]).toMatch(/^HTTP\/1.1 200.*HTTP\/1.1 403/s);
    expect(other).toEqual([]);
  });

  test('carries large bodies intact to a slow reader, and holds the server back meanwhile', async () => {
    const { website, proxy } = await world();
    const content = randomBytes(48_000_000);
    let sent = 0;
    for (const port of [80, 443]) await website('api.test', port, (_, response) => response.end(content, () => sent++));
    const { run } = await proxy({ 'api.test': BY_NAME });

    const urls = ['http://api.test', '-p http://api.test', 'https://api.test'];
    const slowly = `(dd bs=1 count=1 status=none; echo waiting >&2; sleep 1; echo reading >&2; cat)`;
    for (const url of urls) {
      const before = sent;
      const download = run(`curl -sS ${url} | ${slowly} | sha256sum`);
      await download.firstOutput;
      await new Promise((resolve) => setTimeout(resolve, 300));
      expect(sent).toBe(before);
      expect((await download).output).toContain(sha256(content));
    }
  });

  test('passes on no more of a body than its length, so the rest cannot pass for the next answer', async () => {
    const { internet, proxy } = await world();
    const overlong = (socket) => {
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\npa');
      setTimeout(() => socket.end('rtHTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nforged'), 200);
    };
    await internet.listen(net.createServer(overlong), 'api.test', 1);
    const { run, url, login } = await proxy({ 'api.test': BY_NAME });
    const script = `const socket = net.connect(${url.port}, '127.0.0.1'); socket.write(process.env.TEXT); socket.pipe(process.stdout)`;
    const TEXT = `GET http://api.test:1/ HTTP/1.1\r\nHost: api.test\r\nConnection: close\r\n${login}\r\n`;
    expect((await run(node(script), { TEXT })).output).toMatch(/\r\n\r\npart$/);
  });

  test('passes on a file name beyond ASCII as it came', async () => {
    const { internet, proxy } = await world();
    const header = 'Content-Disposition: attachment; filename="日本é.txt"';
    const answer = (socket) =>
      socket.on('error', () => {}).end(`HTTP/1.1 200 OK\r\nContent-Length: 2\r\n${header}\r\n\r\nok`);
    await internet.listen(net.createServer(answer), 'api.test', 1);
    const { run } = await proxy({ 'api.test': BY_NAME });
    expect((await run('curl -sSi http://api.test:1/; curl -sSI http://api.test:1/')).output.split(header)).toHaveLength(
      3,
    );
  });

  test('keeps early bytes and a half-closed tunnel', async () => {
    const { internet, proxy } = await world();
    const shout = (socket) => {
      socket.write('hi ');
      socket.on('data', (chunk) => socket.write(String(chunk).toUpperCase())).on('end', () => socket.end(' bye'));
    };
    await internet.listen(net.createServer({ allowHalfOpen: true }, shout), 'api.test', 7);
    const { run, url, login } = await proxy({ 'api.test': BY_NAME });
    const script = `net.connect(${url.port}, '127.0.0.1').end(process.env.TEXT).pipe(process.stdout)`;
    const { output } = await run(node(script), { TEXT: `CONNECT api.test:7 HTTP/1.1\r\n${login}\r\nearly` });
    expect(output).toMatch(/^HTTP\/1.1 200 .*\r\n\r\nhi EARLY bye$/);
  });

  test('outlives broken servers and clients, and never passes off a part as the whole', async () => {
    const { internet, website, proxy } = await world();
    await website('api.test', 80);
    const answers = [
      (socket) => socket.resetAndDestroy(),
      (socket) => socket.end(),
      (socket) => socket.end('not http\r\n\r\n'),
      (socket) => socket.end('HTTP/1.1 099 Odd\r\n\r\n'),
      (socket) => socket.end('HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n'),
      (socket) => socket.end('HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npart\r\n'),
      (socket) => socket.end('HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\npart'),
    ];
    for (const [index, answer] of answers.entries()) {
      const server = net.createServer((socket) => socket.on('error', () => {}).once('data', () => answer(socket)));
      await internet.listen(server, 'api.test', 1 + index);
    }
    const { run, url, login } = await proxy({ 'api.test': BY_NAME });
    const each = answers.map((_, index) => `curl -sf -o /dev/null http://api.test:${1 + index} || echo failed`);
    expect((await run(each.join(';'))).output).toBe('failed\n'.repeat(answers.length));

    const resets = `for (const line of ['CONNECT api.test:80', 'CONNECT api.test:1', 'CONNECT no.test:80', 'GET http://api.test/'])
      for (let delay = 0; delay < 20; delay++) {
        const socket = net.connect(${url.port}, '127.0.0.1').on('error', () => {});
        socket.write(line + ' HTTP/1.1\\r\\n' + process.env.LOGIN + '\\r\\n', () => setTimeout(() => socket.resetAndDestroy(), delay));
      }`;
    const after = await run(`${node(resets)}; curl -sS http://api.test`, { LOGIN: login });
    expect(after.output).toBe('hello from api.test');
  });

  test('bounds its connections, and frees them again', async () => {
    const { website, proxy } = await world();
    await website('api.test', 80);
    const { run, url } = await proxy({ 'api.test': BY_NAME });
    const crowd = `(async () => {
      const open = () => new Promise((resolve) => { const socket = net.connect(${url.port}, '127.0.0.1', () => resolve(socket)); });
      for (let count = 0; count < ${MAX_CONNECTIONS}; count++) await open();
      (await open()).resume().on('close', () => { console.log('turned away'); process.exit(); });
    })()`;
    expect((await run(node(crowd))).output).toBe('turned away\n');
    await expect.poll(async () => (await run('curl -sS http://api.test')).output).toBe('hello from api.test');
  });

  test.each(['http://api.test', 'https://api.test'])(
    'closing it ends a download from %s, at both ends',
    async (url) => {
      const { gate, website, proxy } = await world();
      let ended;
      await website('api.test', url.startsWith('https') ? 443 : 80, (_, response) => {
        ended = once(response, 'close');
        response.write('endless');
      });
      const { id, run } = await proxy({ 'api.test': BY_NAME });
      const download = run(`curl -sN ${url}`);
      expect(await download.firstOutput).toBe('endless');
      await gate.call('close', id);
      await ended;
      expect((await download).status).not.toBe(0);
      expect((await run(`curl -s ${url}`)).status).toBe(7);
    },
  );
});

describe.skipIf(cannotRun).each(['http', 'https'])("through the person's own %s proxy", (scheme) => {
  test('the lookup is left to it, and its password stays with the gate', async () => {
    const asked = [];
    const parent = scheme === 'https' ? https.createServer() : http.createServer();
    const note = ({ method, url, headers }) =>
      asked.push(`${method} ${url} ${atob(headers['proxy-authorization'].slice(6))}`);
    parent.on('request', (request, response) => {
      note(request);
      response.writeHead(request.url.includes('banned') ? 407 : 200).end('from the parent\n');
    });
    parent.on('connect', (request, socket) => {
      note(request);
      socket.end(request.url.includes('banned') ? 'HTTP/1.1 403 No\r\n\r\n' : 'HTTP/1.1 200 OK\r\n\r\nspeaks first');
    });
    async function variables(internet) {
      parent.setSecureContext?.(internet.tls);
      const port = await internet.listen(parent, '127.0.0.1');
      return { ALL_PROXY: `${scheme}://me:p%40ss@localhost:${port}`, NO_PROXY: 'api.test' };
    }
    const { website, proxy } = await world({ variables });
    const direct = await website('api.test', 80);
    const hosts = ['far.test', 'banned.test', 'api.test', 'localhost', '127.0.0.1'];
    const { run, send, environment } = await proxy(Object.fromEntries(hosts.map((host) => [host, BY_NAME])));

    const { output } = await run('curl -sS http://far.test/a http://banned.test http://api.test');
    expect(output).toMatch(
      /^from the parent\nDuckgate allowed banned.test, but .* answered 407.*\nhello from api.test$/,
    );
    const tunnels = ['far.test', 'banned.test', 'unlisted.test', 'localhost', '127.0.0.1'];
    const answers = await send(...tunnels.map((host) => `CONNECT ${host}:443 HTTP/1.1\r\nLOGIN\r\n`));
    expect(answers.map(statusOf)).toEqual([200, 502, 403, 403, 403]);
    expect(answers[0]).toMatch(/\r\n\r\nspeaks first$/);

    const lines = [
      'GET http://far.test/a',
      'GET http://banned.test/',
      'CONNECT far.test:443',
      'CONNECT banned.test:443',
    ];
    expect(asked).toEqual(lines.map((line) => `${line} me:p@ss`));
    expect(direct[0].headers['proxy-authorization']).toBeUndefined();
    expect(JSON.stringify([environment, output, answers])).not.toMatch(/p(@|%40)ss/);

    parent.close();
    expect((await run('curl -sS http://far.test')).output).toContain("could not reach this machine's own proxy");
  });
});
