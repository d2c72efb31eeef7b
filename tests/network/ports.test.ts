import http from 'node:http';
import net from 'node:net';
import { describe, expect, test } from 'vitest';
import { cannotRun, node, USERS, world } from './world.ts';

// Fixed port numbers are safe here: each test has a loopback of its own on both sides.

/** Speaks first, and answers only once the client has stopped writing. */
const COUNTER = `(socket) => {
  let bytes = 0;
  socket.on('error', () => {}).write('hi ');
  socket.on('data', (chunk) => (bytes += chunk.length)).on('end', () => socket.end(String(bytes)));
}`;
const counter = (host, port) =>
  node(`net.createServer({ allowHalfOpen: true }, ${COUNTER}).listen(${port}, '${host}', () => console.log('up'))`);
const count = (host, port, bytes) =>
  node(`net.connect(${port}, '${host}').on('error', (error) => console.log(error.code))
    .end(Buffer.alloc(${bytes})).pipe(process.stdout)`);

describe.skipIf(cannotRun).each(USERS)('as %s', (user) => {
  test("a local port leads to the person's server, and the one beside it does not", async () => {
    const { gate, network, website, events } = await world({ user });
    await website('127.0.0.1', 80);
    const beside = await website('127.0.0.1', 81);
    await gate.outside(`exec ${counter('::1', 5432)}`).firstOutput;
    for (const port of [80, 5432]) await gate.call('forwardIn', network.id, port);

    const { output } = await network.inside('curl -sS http://127.0.0.1 http://[::1]');
    expect(output).toBe('hello from 127.0.0.1'.repeat(2));
    for (const bytes of [0, 9_000_000]) {
      expect((await network.inside(count('127.0.0.1', 5432, bytes))).output).toBe(`hi ${bytes}`);
    }
    expect(await events()).toEqual(['judged 80', 'judged 80', 'judged 5432', 'judged 5432']);
    expect((await network.inside('curl -s http://127.0.0.1:81')).status).toBe(7);
    expect(beside).toEqual([]);
  });

  test.each(['127.0.0.1', '::1'])("a job's server on %s is published on loopback only", async (host) => {
    const { gate, network, events } = await world({ user });
    await gate.call('publish', network.id, 5173);
    expect((await gate.outside('curl -s http://localhost:5173')).status).toBeOneOf([52, 56]);
    await network.inside(counter(host, 5173)).firstOutput;

    expect((await gate.outside(count('127.0.0.1', 5173, 0))).output).toBe('hi 0');
    expect((await gate.outside(count('::1', 5173, 9_000_000))).output).toBe('hi 9000000');
    expect(await events()).toEqual(Array(3).fill('judged 5173'));
    expect((await gate.outside(count('api.test', 5173, 0))).output).toBe('ECONNREFUSED\n');
  });

  test("commands of one network share its loopback, low ports included, and another's do not", async () => {
    const { gate, network } = await world({ user });
    await network.inside(counter('127.0.0.1', 80)).firstOutput;
    expect((await network.inside(count('127.0.0.1', 80, 1))).output).toBe('hi 1');
    const other = await gate.openNetwork();
    for (const run of [other.inside, gate.outside]) {
      expect((await run(count('127.0.0.1', 80, 1))).output).toBe('ECONNREFUSED\n');
    }
    expect((await network.inside('id -u')).output).toBe((await gate.outside('id -u')).output);
  });
});

describe.skipIf(cannotRun)('a port', () => {
  test.each([false, 'throw'])('is not connected to when the judge says %s', async (verdict) => {
    const { internet, gate, network, events } = await world();
    let connections = 0;
    await internet.listen(
      net.createServer(() => connections++),
      '127.0.0.1',
      5432,
    );
    await gate.call('forwardIn', network.id, 5432, verdict);
    expect((await network.inside('curl -s http://127.0.0.1:5432')).status).toBeOneOf([52, 56]);
    expect([await events(), connections]).toEqual([['judged 5432'], 0]);
  });

  test('stays open until its last holder lets go, and the newest one is asked', async () => {
    const { internet, gate, network, events } = await world();
    const server = http.createServer(({ url }, response) =>
      url === '/' ? response.end('ok') : response.write('endless'),
    );
    await internet.listen(server, '127.0.0.1', 5432);
    const lease = (name) => gate.call('forwardIn', network.id, 5432, true, name);
    const [job, command] = await Promise.all([lease('job'), lease('command')]);
    const fetched = () => network.inside('curl -s http://localhost:5432');

    expect((await fetched()).output).toBe('ok');
    await gate.call('close', command);
    await gate.call('close', command);
    const endless = network.inside('curl -sN http://localhost:5432/more');
    await endless.firstOutput;
    expect(await events()).toEqual(['command 5432', 'job 5432']);

    await gate.call('close', job);
    expect([(await endless).status, (await fetched()).status]).toEqual([18, 7]);
    await lease('later');
    await gate.call('close', job);
    expect((await fetched()).output).toBe('ok');
  });

  test('that cannot be had is reported, and nothing of it is kept', async () => {
    const { internet, gate, network } = await world({ user: USERS.at(-1) });
    const failure = (method, port) =>
      gate.call(method, network.id, port).catch(({ code, message }) => `${code}: ${message}`);
    const squatter = net.createServer();
    await internet.listen(squatter, '::1', 5173);
    expect(await failure('publish', 5173)).toMatch(/^port_unavailable: .*5173: another program/);
    squatter.close();
    await gate.call('publish', network.id, 5173);
    expect(await failure('forwardIn', 5173)).toMatch(/^port_unavailable: .*cannot be in both/);

    await network.inside(counter('0.0.0.0', 5432)).firstOutput;
    expect(await failure('forwardIn', 5432)).toMatch(/^port_unavailable: .*sandbox already listens/);
    for (const port of [0, 65536, 1.5]) expect(await failure('publish', port)).toMatch(/is not a port/);
    if (USERS.length > 1) expect(await failure('publish', 80)).toMatch(/^port_unavailable: .*below 1024/);
  });
});
