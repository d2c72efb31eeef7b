import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { project as plainProject } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { sleeper } from './world.ts';

const LISTED = { allowed_commands: ['echo *', 'rm *', 'ls', 'bash job.sh'], deny_commands: ['rm -rf'] };
const start = (top = {}, files = {}, shell = {}) =>
  gated(project({ 'src/a.txt': 'a\n', ...files }, anyCommand({ ...LISTED, ...shell }, top)));

describe.skipIf(noSandbox())('listed commands', () => {
  test('G9 only allowed commands run, and a denied one stops the whole line', async () => {
    const gate = await start();
    expect((await gate.run('cd src && ls | tail -1')).text).toMatch(/^a\.txt$/m);
    for (const command of ['ls -l', 'cat src/a.txt', 'echo b > src/a.txt; /bin/rm -f -r src', 'echo $(ls)']) {
      expect((await gate.run(command)).status, command).toBe('denied');
    }
    expect(gate.read('src/a.txt')).toBe('a\n');
    expect((await gate.run('rm src/a.txt')).status).toBe('done');
    expect(existsSync(join(gate.root, 'src/a.txt'))).toBe(false);
  });

  test('a redirection is judged as a write, but 2>/dev/null and 2>&1 are not', async () => {
    const gate = await start({ mode: 'standard' });
    expect((await gate.runAnswering('ls > notes.txt', [])).status).toBe('denied');
    expect((await gate.runAnswering('ls 2>/dev/null && ls 2>&1', ['y'])).exit_code).toBe(0);
    expect((await gate.runAnswering('echo hi > src/notes.txt', ['y', 'y'])).status).toBe('done');
    expect(gate.read('src/notes.txt')).toBe('hi\n');
  });

  test('a wrapper, `|| true` and a file in /tmp need no rule', async () => {
    const gate = await start();
    const reply = await gate.run('timeout 60 ls > /tmp/listing || true; grep src < /tmp/listing');
    expect(reply).toMatchObject({ exit_code: 0, text: expect.stringMatching(/^src$/m) });
  });

  test("a filter keeps a rule's write_paths, and hides no failed install", async () => {
    const shell = { allowed_commands: [{ command: 'bash job.sh *', write_paths: ['manifest'] }] };
    const gate = await start({}, { manifest: 'old\n', 'job.sh': 'seq 99999; echo $1 > manifest; exit $1' }, shell);
    expect((await gate.run('bash job.sh 3 2>&1 | tail -1')).exit_code).toBe(3);
    expect(gate.read('manifest')).toBe('old\n');
    expect((await gate.run('CI=1 bash job.sh 0 | head -1')).exit_code).toBe(0);
    expect(gate.read('manifest')).toBe('0\n');
  });

  test("a tool's scratch file is refused with advice that works", async () => {
    const gate = await start({}, { 'job.sh': 'mkdir .scratch && echo > .scratch/a && echo b > src/a.txt' });
    expect(await gate.run('bash job.sh')).toMatchObject({
      status: 'denied',
      text: expect.stringContaining('.gitignore'),
    });
    writeFileSync(join(gate.root, '.gitignore'), '.scratch\n');
    expect((await gate.run('bash job.sh')).status).toBe('done');
    expect(gate.read('src/a.txt')).toBe('b\n');
  });

  test('a token in a command is warned of, and masked in the log and in grants', async () => {
    const gate = await start({ mode: 'standard' });
    const token = `ghp_${'a1B2'.repeat(9)}`;
    expect((await gate.runAnswering(`echo ${token}`, ['a'])).text).toContain(token);
    expect(gate.questions[0].message).toContain('secret');
    expect((await gate.runAnswering(`echo ${token}`, [])).status).toBe('done');
    for (const kept of [gate.cli('log', '--json'), gate.cli('grants', '--json')]) {
      expect(kept).toContain('echo [masked]');
      expect(kept).not.toContain(token);
    }
  });

  test('a missing cwd fails clearly, and one outside the project is denied', async () => {
    const gate = await start();
    expect(await gate.run('ls', { cwd: 'nowhere' })).toMatchObject({ status: 'failed', code: 'not_found' });
    expect((await gate.run('ls', { cwd: '..' })).status).toBe('denied');
  });

  test('a policy edit that is not yet accepted can hide more, and cannot show more', async () => {
    const files = { 'src/a.txt': 'first', 'src/b.txt': 'second', '.env': 'third' };
    const { connect, setPolicy } = await plainProject({ files, policy: anyCommand() });
    const agent = await connect();
    await setPolicy(anyCommand({}, { deny_paths: ['b.txt'] }), { accept: false });
    const { text } = await agent.finish('shell_exec', { command: 'cat src/* .env', purpose: 'Look' });
    expect(text).toContain('first');
    expect(text).not.toMatch(/second|third/);
  });
});

describe('with sandbox: off', () => {
  test('a redirection that leads elsewhere by the time of the yes is stale', async () => {
    const policy = anyCommand(LISTED, { mode: 'standard', sandbox: 'off' });
    const { connect, request, cli, path } = await plainProject({ policy });
    const outside = scratch();
    mkdirSync(path('src'));
    const reply = (await connect()).finish('shell_exec', { command: 'echo hi > src/note', purpose: 'Note' });
    const { id } = await request();
    rmSync(path('src'), { recursive: true });
    symlinkSync(outside, path('src'));
    await cli('approve', id);
    expect((await reply).code).toBe('stale');
    expect(existsSync(join(outside, 'note'))).toBe(false);
  });
});

describe.skipIf(noSandbox()).each(['auto', 'off'])('processes with sandbox: %s', (sandbox) => {
  test('a call returns when the shell ends, and leaves nothing running', async () => {
    const { script, count } = sleeper();
    const gate = await start({ sandbox }, { 'job.sh': `${script} &\nseq 3000` });
    expect(await gate.run('bash job.sh')).toMatchObject({ exit_code: 0, text: expect.stringContaining('\n3000\n') });
    await expect.poll(count).toBe(0);
  });

  test('a pipeline that outlives its timeout is ended', async () => {
    const { script, count } = sleeper();
    const gate = await start({ sandbox }, { 'job.sh': `${script} | ${script}` }, { timeout: '1s' });
    expect((await gate.run('bash job.sh')).code).toBe('timeout');
    await expect.poll(count).toBe(0);
  });

  test.for(['closes standard input', 'kills the server'])('children end when the client %s', async (how) => {
    const { script, count } = sleeper();
    const gate = await start({ sandbox }, { 'job.sh': script });
    gate.run('bash job.sh').catch(() => {});
    await expect.poll(count).toBe(1);
    if (how === 'kills the server') process.kill(gate.transport.pid, 'SIGKILL');
    else await gate.client.close();
    await expect.poll(count).toBe(0);
  });
});
