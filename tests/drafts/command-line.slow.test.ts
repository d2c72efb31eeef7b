import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, symlinkSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { openGate } from '../../src/index.ts';
import { pruneJournal } from '../../src/store/changesets.ts';
import { brief, edit, move, numberedLines, openProject, read, remove, snapshot, write } from '../core/support.ts';
import { missing } from '../support/programs.ts';
import { CLI, choose, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { draftPolicy, draftProject, submit } from './support.ts';

async function drafted(files, calls, settings = {}) {
  const home = await draftProject(files, settings);
  const agent = await home.connect();
  for (const call of calls) expect(brief(await agent.finish(...call))).toBe('done');
  const [{ id }] = await home.json('draft', 'list');
  return { home, agent, id, files: async () => (await home.json('draft', 'list'))[0]?.files };
}

const TWO_FILES = { 'src/a.js': 'a\n', 'src/b.js': 'b\n' };
const EDIT_BOTH = [write('src/a.js', 'A\n'), write('src/b.js', 'B\n')];

test('a draft that was never submitted is listed, shown, and applied in parts', async () => {
  const calls = [write('src/a.js', 'A\x1b[2J\n'), move('src/b.js', 'src/lib/b.js'), write('src/new/c.js')];
  const { home, id, files } = await drafted(TWO_FILES, calls);
  expect(await home.json('draft', 'list')).toMatchObject([{ id, role: 'worker', state: 'working' }]);
  expect(await home.cli('pending')).toContain(`duckgate draft review ${id}`);
  expect(await home.cli('draft', 'show', id)).toMatch(/\+A\\e\[2J[\s\S]*R .* src\/lib\/b\.js[\s\S]*has not submitted/);

  const mistyped = await home.run(['draft', 'apply', id, '--only', 'src/a.js', 'src/nothing']);
  expect(mistyped).toMatchObject({ status: 1, stderr: expect.stringContaining('nothing at src/nothing') });
  expect([home.read('src/a.js'), await home.json('pending')]).toEqual(['a\n', []]);

  expect(await home.cli('draft', 'apply', id, '--only', './src/new/', 'src/b.js')).toContain('not applied: src/a.js');
  expect(['src/new/c.js', 'src/lib/b.js', 'src/b.js'].map(home.exists)).toEqual([true, true, false]);
  expect(await files()).toEqual(['src/a.js']);
  await home.cli('draft', 'apply', id);
  expect(home.read('src/a.js')).toBe('A\x1b[2J\n');
  expect(await home.run(['draft', 'apply', id])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/no draft/),
  });
  const answers = (await home.jsonLines('log')).filter(({ status }) => status === 'answered');
  expect(answers).toMatchObject(Array(2).fill({ tool: 'submit', answer: 'yes', task: id }));
});

test('a yes that cannot land exits with 1, and a discard clears the way and can be undone', async () => {
  const { home, agent, id, files } = await drafted(TWO_FILES, EDIT_BOTH);
  await agent.call(...submit());
  const request = await home.request();
  expect(request).toMatchObject({ expires: null, draft: id, files: ['src/a.js', 'src/b.js'] });
  home.write({ 'src/a.js': 'mine\n' });
  const approved = await home.run(['approve', request.id]);
  expect(approved).toMatchObject({ status: 1, stdout: expect.stringMatching(/Nothing landed.*src\/a\.js/) });
  expect((await home.run(['draft', 'apply', id])).status).toBe(1);
  expect((await home.run(['draft', 'diff', id])).stderr).toContain('src/a.js conflict');

  const [, discard] = /undo (\w+)/.exec(await home.cli('draft', 'discard', id, '--only', 'src/a.js'));
  expect((await agent.call(...read('src/a.js'))).text).toContain('mine');
  await home.cli('draft', 'apply', id);
  expect([home.read('src/a.js'), home.read('src/b.js'), await files()]).toEqual(['mine\n', 'B\n', undefined]);
  await home.cli('undo', discard, '--yes');
  expect([home.read('src/a.js'), await files()]).toEqual(['mine\n', ['src/a.js']]);
});

test('a discard ends the review, survives pruning, and is merged with later work when it is undone', async () => {
  const text = numberedLines(20);
  const { home, agent, id, files } = await drafted({ 'src/a.js': text }, [edit('src/a.js', 'line 1.', 'first')]);
  const waiting = await agent.call(...submit());
  await home.request();
  await home.cli('draft', 'discard', id);
  expect(await agent.finish('wait', { id: waiting.id })).toMatchObject({
    status: 'declined',
    text: expect.stringMatching(/discarded/),
  });
  expect([await files(), await home.json('pending')]).toEqual([undefined, []]);
  await agent.call(...edit('src/a.js', 'line 20.', 'last'));

  const { store } = openProject(home);
  for (let old = 0; old < 101; old++)
    store.run("INSERT INTO changesets (id, state, time, bytes, changes) VALUES ('old', 'applied', 0, 0, '[]')");
  pruneJournal(store, []);
  expect(store.get('SELECT count(*) AS n FROM changesets').n).toBe(100);
  expect(store.all('SELECT baseline FROM task_files')).toEqual([{ baseline: expect.any(String) }]);

  expect(await home.cli('undo', '--yes')).toContain(`back in the draft ${id}`);
  expect(home.read('src/a.js')).toBe(text);
  await home.cli('draft', 'apply', id);
  expect(home.read('src/a.js')).toBe(text.replace('line 1.', 'first').replace('line 20.', 'last'));
});

test('an answer whose process went no further is carried out by the next command', async () => {
  const { home, agent } = await drafted(TWO_FILES, EDIT_BOTH);
  await agent.call(...submit());
  await home.request();
  await agent.client.close();
  const { store } = openProject(home);
  answerRequest(store, openRequests(store)[0].serial, { choice: 'yes' }, 'inbox');
  expect(home.read('src/a.js')).toBe('a\n');
  expect(await home.cli('pending')).toMatch(/answer waiting[\s\S]*applied to the real files: src\/a\.js/);
  expect(home.read('src/a.js')).toBe('A\n');
});

test("a client's dialog gives the totals and where to read the diff", async () => {
  const home = await draftProject(TWO_FILES, { approval: {} });
  const agent = await home.connect({ elicit: () => choose('yes') });
  for (const call of EDIT_BOTH) await agent.call(...call);
  const [{ id }] = await home.json('draft', 'list');
  expect(brief(await agent.finish(...submit()))).toBe('done');
  const [{ message }, ...others] = agent.questions;
  expect(message.split('\n').slice(0, 3).join('\n')).toMatch(
    new RegExp(`2 files, \\+2 −2.*\\n.*\\n.*draft review ${id}$`),
  );
  expect(message).toContain('│ M +1 −1 src/b.js');
  expect([others, home.read('src/b.js')]).toEqual([[], 'B\n']);
});

test('the library can answer a review in part; check and mode know drafts', async () => {
  const home = await project({ policy: draftPolicy(), files: TWO_FILES, accept: false });
  const verdict = async (tool, args) => (await home.json('check', tool, JSON.stringify(args))).verdict;
  expect([await verdict(...write('src/a.js')), await verdict(...submit())]).toEqual(['allow', 'ask']);
  await home.cli('policy', 'accept', '--yes');

  vi.stubEnv('DUCKGATE_STATE_DIR', home.state);
  onTestFinished(() => void vi.unstubAllEnvs());
  const ask = ({ review }) => ({ choice: 'yes' as const, parts: { [review.files[1].path]: 'land' as const } });
  const gate = openGate({ root: home.root, ask });
  expect(gate.instructions()).toContain('call submit once');
  for (const call of EDIT_BOTH) await gate.call(...call);
  expect(await gate.call(...submit())).toMatchObject({
    status: 'done',
    text: expect.stringMatching(/not applied: src\/a\.js/),
  });
  await gate.close();
  expect([home.read('src/a.js'), home.read('src/b.js')]).toEqual(['a\n', 'B\n']);

  const stop = new AbortController();
  async function tooLate(_question, settled) {
    stop.abort();
    if (!settled.aborted) await once(settled, 'abort');
    return { choice: 'yes' as const };
  }
  const next = openGate({ root: home.root, ask: tooLate });
  expect(brief(await next.call(...submit(), { signal: stop.signal }))).toBe('failed/cancelled');
  await next.close();
  expect([await home.json('pending'), home.read('src/a.js')]).toMatchObject([[{ tool: 'submit' }], 'a\n']);
  expect(await home.cli('mode', 'standard')).toContain('1 draft with changes will stay');
});

describe.skipIf(missing('bwrap', 'sudo apt-get install bubblewrap'))('with commands', () => {
  test('git apply makes of the patch what the draft makes of the files', async () => {
    const odd = 'src/ "odd\\ 名前\t\n.txt';
    const home = await draftProject(
      {
        ...{ 'src/crlf.txt': 'a\r\nb\r\n', 'src/bare.txt': 'no newline', 'src/moved.txt': numberedLines(9) },
        ...{ 'src/image.bin': Buffer.from([0, 1, 2, 255]), 'src/run.sh': 'echo\n', 'src/to-link': 'file\n' },
        ...{ 'src/sjis.txt': Buffer.from([0x82, 0xa0, 10]), 'src/folder/in.txt': 'in\n', 'src/gone.txt': 'gone\n' },
        'src/both.txt': numberedLines(5),
      },
      { writing: { max_files: 50 }, tools: [{ name: 'shell_exec', allowed_commands: ['*'] }] },
    );
    symlinkSync('bare.txt', home.path('src/link'));
    chmodSync(home.path('src/run.sh'), 0o644);
    const agent = await home.connect();
    const command = String.raw`cd src; printf 'a\r\nc\r\n' > crlf.txt; printf 'still none' > bare.txt; mv moved.txt here.txt
      printf '\0\3\377' > image.bin; chmod +x run.sh; ln -sf crlf.txt link; ln -sf bare.txt to-link; : > empty
      printf '\202\242\n' > sjis.txt; rm -r folder; echo now > folder; echo odd > $' "odd\\ 名前\t\n.txt'`;
    expect(await agent.finish('shell_exec', { command, purpose: 'Everything' })).toMatchObject({
      status: 'done',
      exit_code: 0,
    });
    await agent.call(...remove('src/gone.txt'));
    await agent.call(...edit('src/both.txt', 'line 1.', 'drafted'));
    home.write({ 'src/both.txt': numberedLines(5).replace('line 4.', 'mine') });
    const [{ id, files }] = await home.json('draft', 'list');
    expect(files).toContain(odd);

    const copy = scratch();
    cpSync(home.root, copy, { recursive: true, verbatimSymlinks: true });
    const patch = execFileSync(process.execPath, [CLI, 'draft', 'diff', id], { cwd: home.root, env: home.env });
    expect(patch.toString()).toContain('rename to src/here.txt');
    execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: copy, env: home.env, input: patch });
    await home.cli('draft', 'apply', id);
    expect(snapshot(copy)).toEqual(snapshot(home.root));
  });

  test('run tries any command on the draft, confined, and keeps nothing that it writes', async () => {
    const settings = { deny_paths: ['.env'], tools: [{ name: 'shell_exec', allowed_commands: ['npm test'] }] };
    const { home, id, files } = await drafted({ ...TWO_FILES, '.env': 'secret' }, [EDIT_BOTH[0]], settings);
    const before = snapshot(home.root);
    expect(await home.cli('draft', 'run', id, '--', 'cat', '-n', 'src/a.js')).toMatch(/^ +1\tA\n$/);
    const failing = await home.run(['draft', 'run', id, '--', 'cat .env; echo x > src/b.js; exit 3']);
    expect(failing).toMatchObject({ status: 3, stderr: expect.stringContaining('not kept') });
    expect(failing.stdout).not.toContain('secret');
    expect([snapshot(home.root), await files()]).toEqual([before, ['src/a.js']]);
    expect((await home.json('draft', 'show', id)).commands).toEqual([
      { command: 'cat -n src/a.js' },
      { command: 'cat .env; echo x > src/b.js; exit 3', exitCode: 3 },
    ]);

    await home.setPolicy(draftPolicy({ ...settings, sandbox: 'off' }));
    const unconfined = await home.run(['draft', 'run', id, '--', 'touch', 'src/made']);
    expect(unconfined).toMatchObject({ status: 1, stderr: expect.stringContaining('needs a sandbox') });
    expect(home.exists('src/made')).toBe(false);
  });

  test('run serves a draft at its published port, until Ctrl-C', async () => {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address() as AddressInfo;
    await once(probe.close(), 'close');
    const server = `require('node:http').createServer((_, reply) => reply.end('drafted')).listen(${port}, '127.0.0.1', () => console.log('up'))`;
    const tools = [{ name: 'shell_exec', allowed_commands: ['npm test'], publish_ports: [port] }];
    const { home, id } = await drafted({}, [write('src/server.cjs', server)], { tools });
    const args = [CLI, 'draft', 'run', id, '--', 'node', 'src/server.cjs'];
    const trial = spawn(process.execPath, args, { cwd: home.root, env: home.env });
    onTestFinished(() => void trial.kill());
    await once(trial.stdout, 'data');
    expect(await (await fetch(`http://127.0.0.1:${port}/`)).text()).toBe('drafted');
    trial.kill('SIGINT');
    expect(await once(trial, 'exit')).toEqual([130, null]);
  });
});
