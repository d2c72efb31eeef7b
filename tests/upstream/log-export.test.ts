import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { CLI, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { listener } from './listener.ts';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const recordsOf = ({ body }) => body.resourceLogs[0].scopeLogs[0].logRecords;
const fieldsOf = ({ attributes }) => Object.fromEntries(attributes.map(({ key, value }) => [key, value]));
const taken = ({ posts }) =>
  posts
    .filter(({ status }) => status === 200)
    .flatMap(recordsOf)
    .map((record) => Number(fieldsOf(record)['duckgate.seq'].intValue));

/** A log of four rows: the acceptance, a read that starts and ends, and a denial. */
async function used() {
  const home = await project({ policy: { allow_paths: ['*.txt'] }, files: { 'a.txt': 'a' } });
  const agent = await home.connect();
  await agent.call('fs_read', { path: 'a.txt' });
  await agent.call('fs_read', { path: `秘密\x1b[2J ${TOKEN}`, purpose: 'half a pair: \ud83d' });
  const exporting = (env, ...args) => home.run(['log', 'export', '--json', ...args], { env });
  return { home, agent, exporting };
}

test('rows arrive as OTLP JSON, masked, and each only once', async () => {
  const [{ home, agent, exporting }, collector] = await Promise.all([used(), listener()]);
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/base/`,
    OTEL_EXPORTER_OTLP_HEADERS: 'Authorization=Basic%20YTpi==, x-team=web',
    OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
    OTEL_RESOURCE_ATTRIBUTES: 'host.name=desk-7',
  };
  const first = await exporting(env, '--header', 'X-Team=db');
  expect([first.status, JSON.parse(first.stdout)]).toEqual([0, { sent: 4, rejected: 0, cursor: 4 }]);
  const [post] = collector.posts;
  expect(post).toMatchObject({
    path: '/base/v1/logs',
    headers: { authorization: 'Basic YTpi==', 'x-team': 'db', 'content-encoding': 'gzip' },
  });
  expect(fieldsOf(post.body.resourceLogs[0].resource)).toMatchObject({
    'service.name': { stringValue: 'duckgate' },
    'host.name': { stringValue: 'desk-7' },
  });
  const [record, row] = [recordsOf(post).at(-1), (await home.jsonLines('log')).at(-1)];
  expect(record).toEqual({
    timeUnixNano: `${Date.parse(row.time)}000000`,
    observedTimeUnixNano: expect.stringMatching(/^\d{19}$/),
    severityNumber: 13,
    severityText: 'WARN',
    eventName: 'duckgate.denied',
    body: { stringValue: expect.stringMatching(/^worker fs_read denied: 秘密\\e\[2J \[masked\]$/) },
    attributes: expect.any(Array),
  });
  expect(fieldsOf(record)).toMatchObject({
    'log.record.uid': { stringValue: row.hash },
    'duckgate.id': { stringValue: row.id },
    'duckgate.seq': { intValue: '4' },
    'duckgate.purpose': { stringValue: 'half a pair: \ufffd' },
  });
  expect(JSON.stringify(post.body)).not.toContain(TOKEN);

  await exporting(env);
  expect(collector.posts).toHaveLength(1);
  await exporting(env, '--after', '999');
  await agent.call('fs_read', { path: 'b.js' });
  await exporting(env);
  expect(taken(collector)).toEqual([1, 2, 3, 4, 5]);

  await exporting({ ...env, OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: `${collector.url}/other` }, '--after', '3');
  expect(collector.posts.at(-1).path).toBe('/other');
  expect(taken(collector).slice(5)).toEqual([4, 5]);
});

test('a collector that is busy, drops the line or wants less gets every row in the end', async () => {
  const mishaps = [[503], 'drop', [429, {}, { 'retry-after': '1' }]];
  const collector = await listener((post) => mishaps.shift() ?? [recordsOf(post).length > 1 ? 413 : 200]);
  const { status, stderr } = await (await used()).exporting({}, '--endpoint', collector.url);
  expect(status, stderr).toBe(0);
  expect(taken(collector)).toEqual([1, 2, 3, 4]);
});

test('a refusal loses nothing and is not repeated; a partial success is reported and not sent again', async () => {
  const elsewhere = await listener();
  const answers = [
    [401, { message: 'wrong key\x1b[2J' }],
    [307, {}, { location: elsewhere.url }],
    [200, {}, { 'content-type': 'text/html' }],
    [200, { partialSuccess: { rejectedLogRecords: '1', errorMessage: 'too old' } }],
  ];
  const collector = await listener(() => answers.shift());
  const { exporting } = await used();
  const run = () => exporting({}, '--endpoint', `${collector.url}/v1/logs`);
  for (const cause of ['HTTP 401 wrong key\\e[2J', 'HTTP 307', 'text/html']) {
    const { status, stderr } = await run();
    expect([status, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(stderr).toContain('from row 1');
  }
  const partial = await run();
  expect([partial.status, JSON.parse(partial.stdout)]).toEqual([1, { sent: 3, rejected: 1, cursor: 4 }]);
  expect(partial.stderr).toContain('rejected 1 of rows 1 to 4: too old');
  expect((await run()).status).toBe(0);
  expect([collector.posts.map(({ path }) => path), elsewhere.posts]).toEqual([Array(4).fill('/v1/logs'), []]);
});

test('--follow sends new rows, keeps a second exporter out, and stops cleanly', async () => {
  const [{ home, agent, exporting }, collector] = await Promise.all([used(), listener()]);
  const args = [CLI, 'log', 'export', '--follow', '--endpoint', collector.url];
  const follower = spawn(process.execPath, args, { cwd: home.root, env: home.env, stdio: 'ignore' });
  onTestFinished(() => void follower.kill('SIGKILL'));
  await expect.poll(() => taken(collector)).toHaveLength(4);
  expect((await exporting({}, '--endpoint', collector.url)).stderr).toContain('already sending');
  await agent.call('fs_read', { path: 'a.txt' });
  await expect.poll(() => taken(collector)).toHaveLength(6);
  follower.kill('SIGTERM');
  expect(await once(follower, 'exit')).toEqual([0, null]);
  expect((await exporting({}, '--endpoint', collector.url)).status).toBe(0);
  expect(taken(collector)).toEqual([1, 2, 3, 4, 5, 6]);
});

test('with no address, or a setting that makes no sense, nothing is sent and the cause is named', async () => {
  const [home, collector] = await Promise.all([project({ policy: {} }), listener()]);
  const at = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url };
  for (const [env, cause] of [
    [{}, '--endpoint'],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'no address' }, 'OTEL_EXPORTER_OTLP_ENDPOINT'],
    [{ ...at, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, 'http/json'],
    [{ ...at, OTEL_EXPORTER_OTLP_LOGS_HEADERS: 'key=medlar%0D%0Aother: 1' }, 'OTEL_EXPORTER_OTLP_LOGS_HEADERS'],
  ]) {
    const { status, stderr } = await home.run(['log', 'export'], { env });
    expect([status, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(stderr).not.toContain('medlar');
  }
  expect(collector.posts).toEqual([]);
});

describe.skipIf(missing('openssl'))('over TLS', () => {
  test("a team's own authority and a client certificate are used", async () => {
    const folder = scratch();
    const request = 'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=test -days 2';
    const args = [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'];
    execFileSync('openssl', args, { cwd: folder, stdio: 'ignore' });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name)));
    const collector = await listener(undefined, { key, cert, ca: cert, requestCert: true });
    const env = {
      OTEL_EXPORTER_OTLP_CERTIFICATE: join(folder, 'cert'),
      OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: join(folder, 'cert'),
      OTEL_EXPORTER_OTLP_CLIENT_KEY: join(folder, 'key'),
    };
    await (await project({ policy: {} })).run(['log', 'export', '--endpoint', collector.url], { env });
    expect(taken(collector)).toEqual([1]);
  });
});
