// What the hub's benchmark runs on. It reads /proc, so it needs Linux.
import { execFileSync, spawn } from 'node:child_process';
import { EventEmitter, once, setMaxListeners } from 'node:events';
import { chownSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { CLI, env, internals } from './servers.mjs';

const hub = await internals(`
  export { HubClient } from './hub/link/client.ts';
  export { issueToken } from './hub/server/tokens.ts';
  export { allowPerson, saveMachine } from './store/hub/members.ts';
  export { openPostgres } from './store/hub/postgres.ts';
  export { openSqlite } from './store/hub/sqlite.ts';
`);

const NOBODY = 65534;
const MILLISECONDS_A_TICK = 10;
const AT_ONCE = 20;
// 4 KB.
const DIFF = `@@ -0,0 +1,80 @@\n${'+export const value = compute(first, second, third);\n'.repeat(80)}`;

/** Of a process and its children, running or ended. */
function cpuOf(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return [...ticks.map((each) => each * MILLISECONDS_A_TICK), ...children.map(cpuOf)].reduce((sum, each) => sum + each);
}

function watched(child) {
  const end = () => child.kill('SIGINT');
  process.on('exit', end);
  return { cpu: () => cpuOf(child.pid), stop: () => end() && once(child, 'exit') };
}

export async function startReplica(database) {
  const args = [CLI, 'hub', 'serve', '--port', '0', '--json', ...(database ? ['--database', database] : [])];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const [line] = await once(createInterface(child.stdout), 'line');
  const status = () => readFileSync(`/proc/${child.pid}/status`, 'utf8');
  const megabytes = (field) => Math.round(new RegExp(`${field}:\\s*(\\d+)`).exec(status())[1] / 1024);
  return { url: JSON.parse(line).url, megabytes, ...watched(child) };
}

/** Debian's, with its own settings, so each commit is flushed. It logs every statement, for `statements` to count. */
export async function startPostgres() {
  const programs = join('/usr/lib/postgresql', readdirSync('/usr/lib/postgresql')[0], 'bin');
  const cwd = mkdtempSync(join(tmpdir(), 'duckgate-bench-postgres-'));
  process.on('exit', () => rmSync(cwd, { recursive: true, force: true, maxRetries: 5 }));
  // It refuses to run as root.
  const options = { cwd, env: {}, ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }) };
  if (options.uid) chownSync(cwd, NOBODY, NOBODY);
  execFileSync(join(programs, 'initdb'), ['-D', 'data', '-U', 'hub', '-A', 'trust'], options);
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const settings = ['-c', 'log_statement=all', '-c', 'log_parameter_max_length=0'];
  const child = spawn(
    join(programs, 'postgres'),
    ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', '', ...settings],
    options,
  );
  let statements = 0;
  await new Promise((resolve) => {
    createInterface(child.stderr).on('line', (line) => {
      if (line.includes('ready to accept connections')) resolve();
      if (/LOG: +(statement|execute)/.test(line)) statements++;
    });
  });
  return { url: `postgres://hub@127.0.0.1:${port}/postgres`, statements: () => statements, ...watched(child) };
}

/** One person's token, and one for each machine. */
export async function issueTokens(url, machines) {
  const database = await (url
    ? hub.openPostgres(url, console.error)
    : hub.openSqlite(join(env.DUCKGATE_STATE_DIR, 'hub')));
  await hub.allowPerson(database, 'person');
  const key = await hub.issueToken(database, { kind: 'person', name: 'person' });
  const tokens = [];
  for (let index = 0; index < machines; index++) {
    await hub.saveMachine(database, { name: `machine${index}`, owner: null, reviewers: [] });
    tokens.push(await hub.issueToken(database, { kind: 'machine', name: `machine${index}` }));
  }
  await database.close();
  return { key, tokens };
}

function requestOf(id, serial) {
  const words = { en: `May I write src/${id}.ts?`, ja: `src/${id}.ts を書いてもいいですか？` };
  const previews = [{ kind: 'diff', title: `src/${id}.ts`, body: DIFF }];
  return {
    ...{ id, serial, project: 'project', language: 'en', role: 'worker', tool: 'fs_write' },
    ...{ task: 'task', created: Date.now(), expires: Date.now() + 1_800_000 },
    question: { summary: words, purpose: 'Measure', risk: 'high', risks: [words], scope: words, previews },
  };
}

/** Machines that make the calls which a gate makes, in its order. Each has `open` requests, and follows its news. */
export async function joinCrowd(url, tokens, open) {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const heard = new EventEmitter().setMaxListeners(0);
  let [serial, calls] = [0, 0];
  const unlessLeft = (error) => {
    if (!stop.signal.aborted) throw error;
  };

  async function joinOne(token) {
    const client = new hub.HubClient({ url, token }, stop.signal);
    async function round() {
      calls++;
      for (const { reference, answered } of await client.held('source')) {
        if (!answered) continue;
        heard.emit(reference.split('.')[0]);
        await client.end('source', reference, { state: 'approved', taken: true });
      }
    }
    const nextId = () => `call${++serial}`;
    const send = (id) => client.send('source', requestOf(id, serial));
    for (let count = 0; count < open; count++) await send(nextId());
    await new Promise((resolve) => {
      client.follow('source', () => round().then(resolve, unlessLeft)).catch(unlessLeft);
    });
    return { nextId, ask: (id) => round().then(() => send(id)), hears: (id) => once(heard, id) };
  }

  const machines = [];
  for (let index = 0; index < tokens.length; index += AT_ONCE)
    machines.push(...(await Promise.all(tokens.slice(index, index + AT_ONCE).map(joinOne))));
  return Object.assign(machines, { calls: () => calls, leave: () => stop.abort() });
}

/** Reads what the page reads. */
export async function followPage(url, key) {
  const { body } = await fetch(`${url}/api/live`, { headers: { authorization: `Bearer ${key}` } });
  const input = Readable.fromWeb(body);
  const lines = createInterface({ input });
  const shown = new EventEmitter().setMaxListeners(0);
  const [first] = await once(lines, 'line');
  lines.on('line', (line) => {
    for (const { id } of JSON.parse(line).opened ?? []) shown.emit(id);
  });
  return { open: JSON.parse(first).requests.length, shows: (id) => once(shown, id), close: () => input.destroy() };
}
