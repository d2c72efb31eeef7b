import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startWebServer } from '../../src/cli/web.ts';
import { brief, edit, openProject, personAt } from '../core/support.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';

const FILES = {
  'src/page.txt': 'one\n',
  'src/serve.js': `require('http').createServer((_, reply) => reply.end(require('fs').readFileSync('src/page.txt')))
    .listen(process.argv[2], () => console.log('listening'))`,
  '.env': 'TOKEN=1\n',
};

async function start(shell = {}, top = {}) {
  const gate = await gated(project(FILES, anyCommand(shell, top)));
  const job = (command) => gate.run(command, { background: true });
  const output = (id, wait_for?) => gate.finish('job_output', { id, wait_for });
  return { ...gate, job, output, jobs: () => JSON.parse(gate.cli('jobs', '--json')) };
}

async function listening(text) {
  const server = createServer((_, reply) => reply.end(text)).listen(0, '127.0.0.1');
  await new Promise((resolve) => server.once('listening', resolve));
  onTestFinished(() => void server.close());
  return { server, port: server.address().port };
}

async function freePort() {
  const { server, port } = await listening('');
  await new Promise((resolve) => server.close(resolve));
  return port;
}

const get = (port) => `node -e "fetch('http://localhost:${port}').then((r) => r.text()).then(console.log)"`;

describe.skipIf(noSandbox())('a job', () => {
  test('serves its own task and the person, follows edits, and is listed until it is stopped', async () => {
    const port = await freePort();
    const gate = await start({ publish_ports: [port] });
    const { job_id: id, ...reply } = await gate.job(`node src/serve.js ${port}`);
    expect(reply).toMatchObject({ status: 'done', running: true, text: expect.stringContaining(`localhost:${port}`) });
    expect(await gate.output(id, 'listening')).toMatchObject({
      running: true,
      text: expect.stringContaining('listening'),
    });
    expect((await gate.output(id)).text).toContain('No new output');

    const page = async () => (await fetch(`http://127.0.0.1:${port}`)).text();
    expect((await gate.run(get(port))).text).toContain('one');
    await gate.call(...edit('src/page.txt', 'one', 'two'));
    await expect.poll(page).toBe('two\n');
    writeFileSync(join(gate.root, 'src/page.txt'), 'three\n');
    await expect.poll(page).toBe('three\n');

    const neighbour = await gated(gate.root, { state: gate.state });
    expect((await neighbour.run(get(port))).exit_code).toBe(1);
    expect(brief(await neighbour.call('job_stop', { id }))).toBe('failed/not_found');
    expect(gate.jobs()).toMatchObject([{ id, ports: [port], command: expect.stringContaining('serve.js') }]);
    expect((await gate.call('task_status')).text).toContain(id);

    expect(await gate.finish('job_stop', { id })).toMatchObject({ status: 'done', running: false });
    expect(gate.jobs()).toEqual([]);
    await expect(page()).rejects.toThrow();
    expect(gate.read('src/page.txt')).toBe('three\n');
  });

  test('is asked about with its ports, and its own changes are asked about when it ends', async () => {
    const port = await freePort();
    const gate = await start(
      { publish_ports: [port] },
      { mode: 'standard', approval: { channels: ['inbox'], wait: '0s' } },
    );
    const person = personAt(gate);
    const starting = gate.job('echo made > src/made.txt; echo bye; exit 3');
    const { question } = await person.answer('yes');
    expect(question.summary.en).toContain('in the background');
    expect(JSON.stringify(question.risks)).toContain(`localhost:${port}`);
    const { job_id: id } = await starting;

    expect((await person.next()).question.summary.en).toMatch(/exit code 3. May I keep what it changed/);
    expect(await gate.call('job_output', { id })).toMatchObject({ status: 'pending', id });
    expect(existsSync(join(gate.root, 'src/made.txt'))).toBe(false);
    await person.answer('yes');
    expect(await gate.output(id)).toMatchObject({ status: 'done', exit_code: 3, text: expect.stringContaining('bye') });
    gate.cli('undo', id, '--yes');
    expect(existsSync(join(gate.root, 'src/made.txt'))).toBe(false);
  });

  test('outlasts the timeout, and ends when the person stops it or its task ends', async () => {
    const gate = await start({ timeout: '100ms' });
    const first = (await gate.job('sleep 0.3; echo kept > src/kept; echo ready; sleep 1000')).job_id;
    expect((await gate.output(first, 'ready')).running).toBe(true);
    gate.cli('jobs', 'stop', first);
    expect(await gate.output(first)).toMatchObject({ status: 'done', running: false });
    expect(gate.read('src/kept')).toBe('kept\n');

    gate.cli('policy', 'accept', '--yes');
    const task = JSON.parse(gate.cli('task', 'new', 'Serve', '--paths', 'src/**', '--json')).id;
    await gate.call('task_accept', { id: task });
    const second = (await gate.job('echo lost > src/lost; echo ready; sleep 1000')).job_id;
    await gate.output(second, 'ready');
    gate.cli('task', 'close', task);
    expect(await gate.output(second, 'never')).toMatchObject({
      code: 'cancelled',
      text: expect.stringContaining('task has ended'),
    });
    expect([existsSync(join(gate.root, 'src/lost')), gate.jobs()]).toEqual([false, []]);
  });

  test.for(['echo ready; sleep 1000', 'sleep 1000'])('that is stopped does not read as a crash: %s', async (line) => {
    const gate = await start();
    const { job_id: id } = await gate.job(line);
    const reply = await gate.finish('job_stop', { id });
    expect([reply.status, reply.exit_code]).toEqual(['done', undefined]);
    expect(reply.text).toContain('was stopped');
    expect(reply.text).not.toContain('Exit code');
  });

  test.for([
    ['hides more', anyCommand({}, { deny_paths: ['.env*', 'src/page.txt'] })],
    ['denies its command', anyCommand({ allowed_commands: ['true'] })],
  ])('is stopped by a policy edit that %s, and its changes still count', async ([, policy]) => {
    const gate = await start();
    const save = (text) => writeFileSync(join(gate.root, 'duckgate.yaml'), text);
    const { job_id: id } = await gate.job('echo kept > src/kept; echo ready; sleep 1000');
    await gate.output(id, 'ready');

    save(anyCommand({ timeout: '1s' }));
    const checks = () =>
      JSON.stringify(
        personAt(gate)
          .log()
          .filter(({ tool }) => tool === 'job_check'),
      );
    await expect.poll(checks, { timeout: 20_000 }).toContain('"done"');
    expect((await gate.output(id)).running).toBe(true);

    save(policy);
    expect(await gate.output(id, 'never')).toMatchObject({
      running: false,
      text: expect.stringContaining('The policy was edited'),
    });
    expect(gate.read('src/kept')).toBe('kept\n');
  });

  test('with the whole network is asked about as one that can listen anywhere, and send the history', async () => {
    const gate = await start(
      { git_history: true, allowed_commands: [{ command: 'sleep *', network: true }] },
      { mode: 'standard', approval: { channels: ['inbox'], wait: '0s' } },
    );
    await gate.call('shell_exec', { command: 'sleep 1000', background: true, purpose: 'Try it' });
    const { question } = await personAt(gate).answer('no');
    expect(JSON.stringify(question.risks)).toMatch(/git history.*listen on any port/);
  });

  test('is one of a stated number, and a taken port is reported', async () => {
    const { port } = await listening('mine');
    const gate = await start({ publish_ports: [port] });
    const first = await gate.job('sleep 1000');
    expect([first.status, first.text]).toEqual(['done', expect.stringMatching(new RegExp(`${port}.*already listens`))]);
    expect(first.text).not.toContain('can open');
    const more = await Promise.all(Array.from({ length: 8 }, (_, n) => gate.job(`sleep 100${n}`)));
    expect(more.map(brief).sort()).toEqual([...Array(7).fill('done'), 'failed/too_many_jobs']);
  });

  test('is named in the reply when `&` was used for one', async () => {
    const gate = await start();
    expect((await gate.run('sleep 1000 &')).text).toContain('background: true');
    expect((await gate.run('sleep 0 & wait')).text).not.toContain('background');
  });

  test('is refused, with the cause, where the back end cannot run one', async () => {
    const gate = await gated(project(FILES, anyCommand()), { backend: 'srt' });
    const reply = await gate.run('sleep 1000', { background: true });
    expect([brief(reply), reply.text]).toEqual(['denied/no_sandbox', expect.stringContaining('background')]);
  });
});

describe.skipIf(noSandbox())('local_ports', () => {
  test('reach one service and not its neighbour, and are logged once for each command', async () => {
    const [listed, other] = [await listening('listed'), await listening('other')];
    const gate = await start({ local_ports: [listed.port] });
    const { id, text } = await gate.run(`${get(listed.port)}; ${get(listed.port)}; ${get(other.port)}`);
    expect(text).toMatch(/listed\nlisted\n.*ECONNREFUSED/s);
    const rows = personAt(gate)
      .log()
      .filter((row) => row.tool === 'connect');
    expect(rows).toMatchObject(
      ['started', 'done'].map((status) => ({ status, command: id, subject: `localhost:${listed.port}` })),
    );
  });

  test('never lead to Duckgate itself', async () => {
    const port = await freePort();
    const gate = await start({ local_ports: [port] });
    const web = await startWebServer(openProject({ root: project({}, ''), state: gate.state }), { port });
    onTestFinished(() => web.close());
    expect(await gate.run(get(port))).toMatchObject({ exit_code: 1, text: expect.stringContaining("Duckgate's own") });
  });

  test('are spelled out by a grant, which covers none that the policy gains later', async () => {
    const gate = await start({ local_ports: [5432] }, { mode: 'standard' });
    await gate.runAnswering('true', 'a');
    expect(gate.cli('grants')).toContain('port 5432');
    await gate.runAnswering('echo again', '');
    writeFileSync(join(gate.root, 'duckgate.yaml'), anyCommand({ local_ports: [5432, 6379] }, { mode: 'standard' }));
    gate.cli('policy', 'accept', '--yes');
    await gate.runAnswering('echo wider', 'n');
  });
});

test.skipIf(noSandbox())('what is hidden is told once, and again when it may matter', async () => {
  const gate = await start();
  const tells = async (command) => (await gate.run(command)).text.includes('Hidden from the command');
  expect([await tells('true'), await tells('echo other'), await tells('cat .env'), await tells('false')]).toEqual([
    true,
    false,
    true,
    false,
  ]);
});
