import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { copiesOf } from '../support/store.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { BACKENDS, git, sleeper } from './world.ts';

const FILES = { '.gitignore': 'dist\n', 'src/a.txt': 'a\n' };
const start = (shell = {}, top = {}, options = {}) => gated(project(FILES, anyCommand(shell, top)), options);
const ASKING = { mode: 'standard' };

/** A `PATH` on which bubblewrap is a script of ours. */
function pathWithBubblewrap(script) {
  const bin = scratch({ bwrap: `#!/bin/sh\n${script}\nexec ${findProgram('bwrap')} "$@"\n` });
  chmodSync(join(bin, 'bwrap'), 0o755);
  return { PATH: `${bin}:${process.env.PATH}` };
}

describe.skipIf(noSandbox())('confined commands', () => {
  test('A1.3 A5.5 the command is asked about, and then the diff of what it did', async () => {
    const gate = await start({}, ASKING);
    expect(await gate.runAnswering('cat src/a.txt', ['y'])).toMatchObject({ status: 'done', exit_code: 0 });
    expect(gate.questions[0].message).toMatch(/cat src\/a\.txt/);
    expect(gate.questions[0].message).toContain('dist/**');

    const reply = await gate.runAnswering('sed -i s/a/b/ src/a.txt; mkdir dist; touch dist/x; echo said', ['y', 'n']);
    expect(gate.questions[2].message).toMatch(/-a\n.*\+b/);
    expect(reply).toMatchObject({ status: 'declined', exit_code: 0, text: expect.stringContaining('said') });
    expect([gate.read('src/a.txt'), existsSync(join(gate.root, 'dist'))]).toEqual(['a\n', false]);
  });

  test('A6.2 a declined deletion is declined again when a script does it', async () => {
    const gate = await start({}, ASKING);
    expect((await gate.finish('fs_delete', { path: 'src/a.txt', purpose: 'Tidy' })).status).toBe('declined');
    expect((await gate.runAnswering('rm src/a.txt', ['y'])).code).toBe('already_declined');
    expect(gate.read('src/a.txt')).toBe('a\n');
  });

  test('G8 a command spends the same budget as an edit', async () => {
    const gate = await start();
    expect((await gate.run('touch src/{1..20}')).status).toBe('done');
    expect((await gate.run('touch src/21')).code).toBe('budget_exceeded');
  });

  test('a grant covers any confined command, but not its changes or a rule with extras, and a no ends it', async () => {
    const gate = await start({ allowed_commands: ['*', { command: 'uname', network: true }] }, ASKING);
    await gate.runAnswering('echo one', ['a']);
    expect((await gate.runAnswering('echo $(echo two)', [])).text).toContain('two');
    expect((await gate.runAnswering('echo b > src/a.txt', ['y'])).status).toBe('done');
    await gate.runAnswering('uname', ['n']);
    await gate.runAnswering('echo three', ['y']);
  });

  test.for(BACKENDS)("a rule's network applies only to the whole line, with a fresh HOME, on %s", async (backend) => {
    const server = createServer((_, response) => response.end('reached')).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const get = `fetch('http://127.0.0.1:${server.address().port}').then((reply) => reply.text(), () => 'offline')
      .then((said) => console.log(said, require('fs').existsSync(process.env.HOME + '/left')))`;
    const policy = anyCommand({ allowed_commands: ['*', { command: 'node get.js', network: true }] });
    const gate = await gated(project({ 'get.js': get }, policy), { backend });
    expect((await gate.run('touch ~/left; node get.js')).text).toContain('offline true');
    expect((await gate.run('node get.js')).text).toContain('reached false');
  });

  test.for(BACKENDS)("a login in a toolchain's own settings is covered, on %s", async (backend) => {
    const sdk = scratch({
      'etc/npmrc': '//m.test/:_authToken=hunter2\n',
      'pip.conf': 'timeout = 61\n',
      '.condarc': 'channel_alias: https://m.test/kQzTbWxnRfLpaVcY/\n',
    });
    const gate = await gated(project({}, anyCommand({ toolchain_paths: [sdk] })), { backend });
    const { text } = await gate.run(`cat ${sdk}/etc/npmrc ${sdk}/pip.conf ${sdk}/.condarc`);
    expect([text.includes('m.test'), text.includes('timeout = 61')]).toEqual([false, true]);
  });

  test('the view follows each change to what git ignores', async () => {
    const files = { ...FILES, '.gitignore': '*.log\n', 'logs/deep/a.log': '' };
    const gate = await gated(project(files, anyCommand()));
    writeFiles(gate.root, { 'one.txt': '', 'two.txt': '' });
    const seen = async () => {
      // Several times, so that the view has settled and is being used again when the next change comes.
      const replies = [];
      while (replies.length < 5) replies.push((await gate.run('echo "[$(echo $(ls *.txt logs/*/* 2>&-))]"')).text);
      return [...new Set(replies.map((text) => /\[(.*)\]/.exec(text)[1]))];
    };
    expect(await seen()).toEqual(['one.txt two.txt']);
    writeFiles(gate.root, { '.gitignore': '*.log\none.txt\n' });
    expect(await seen()).toEqual(['two.txt']);
    writeFiles(gate.root, { '.git/info/exclude': 'two.txt\n' });
    expect(await seen()).toEqual(['']);
    git(gate.root, 'add', '-f', 'one.txt');
    expect(await seen()).toEqual(['one.txt']);
    writeFiles(gate.root, { 'logs/deep/kept': '' });
    expect(await seen()).toEqual(['logs/deep/kept one.txt']);
  });

  test('only the listed variables are passed in', async () => {
    const gate = await start({ env: ['WANTED'] }, {}, { env: { WANTED: 'yes', OTHER: 'no' } });
    expect((await gate.run('echo "[$WANTED][$OTHER]"')).text).toContain('[yes][]');
  });

  test.for(BACKENDS)('a timeout ends the whole tree and keeps nothing on %s', async (backend) => {
    const gate = await start({ timeout: '2s' }, {}, { backend });
    const { script, count } = sleeper();
    const reply = await gate.run(`echo b > src/a.txt; echo begun; trap '' TERM; ${script} | ${script}`);
    expect(reply).toMatchObject({ status: 'failed', code: 'timeout', text: expect.stringContaining('begun') });
    expect(reply.exit_code).toBeUndefined();
    await expect.poll(count).toBe(0);
    expect(gate.read('src/a.txt')).toBe('a\n');
  });

  test('progress tells the latest line, and a cancel ends the command', async () => {
    const gate = await start();
    const { script, count } = sleeper();
    const [cancel, messages] = [new AbortController(), []];
    const args = { command: `echo b > src/a.txt; echo halfway; ${script}`, purpose: 'Try it' };
    const call = gate.call('shell_exec', args, { signal: cancel.signal, onprogress: (p) => messages.push(p.message) });
    await expect.poll(() => messages).toContain('halfway');
    cancel.abort();
    await expect(call).rejects.toThrow();
    await expect.poll(count).toBe(0);
    expect((await gate.run('cat src/a.txt')).text).toMatch(/^a$/m);
  });

  test.for(BACKENDS)('no command outlives a server that is killed, on %s', async (backend) => {
    const gate = await start({}, {}, { backend });
    const { script, count } = sleeper();
    gate.run(script).catch(() => {});
    await expect.poll(count).toBe(1);
    process.kill(gate.transport.pid, 'SIGKILL');
    await expect.poll(count).toBe(0);

    // The next server takes up the copy that it left.
    const next = await gated(gate.root, { backend, state: gate.state });
    await next.run('true');
    await next.client.close();
    expect(readdirSync(copiesOf(gate))).toHaveLength(1);
  });

  test('long output is cut in the middle, and the rest comes on request', async () => {
    const gate = await start();
    const reply = await gate.run('seq 20000');
    expect(Buffer.byteLength(reply.text)).toBeLessThan(32_000);
    expect(reply.text).toMatch(/\n1\n2\n[\s\S]*\n19999\n20000\n/);
    expect(reply.text).not.toContain('\n10000\n');

    const seen = new Set(reply.text.split('\n'));
    for (let page = reply.text; /offset \d+/.test(page); ) {
      const offset = Number(/offset (\d+)/.exec(page)[1]);
      page = (await gate.call('wait', { id: reply.id, offset })).text;
      for (const line of page.split('\n')) seen.add(line);
    }
    expect(Array.from({ length: 20000 }, (_, index) => `${index + 1}`).filter((line) => !seen.has(line))).toEqual([]);
  });

  test('a command that writes too much is stopped', async () => {
    const gate = await start({}, {}, { env: { DUCKGATE_LAYER_MB: '8' } });
    const reply = await gate.run('mkdir dist; for n in {1..40}; do head -c 1M /dev/zero > dist/$n; done; sleep 300');
    expect(reply).toMatchObject({ status: 'failed', code: 'too_large' });
    expect((await gate.run('head -c 20M /dev/zero > /tmp/big')).code).toBe('too_large');
    expect(await gate.run('test ! -e dist && test ! -e /tmp/big')).toMatchObject({ status: 'done', exit_code: 0 });
  });

  test('nothing of the project runs outside the sandbox: no fsmonitor, and no program on PATH', async () => {
    const sign = join(scratch(), 'ran');
    const names = ['git', 'bwrap', 'bash', 'cat', 'mknod', 'monitor'];
    const planted = Object.fromEntries(names.map((name) => [`bin/${name}`, `#!/bin/sh\n: > ${sign}\n`]));
    const root = project({ ...FILES, ...planted }, anyCommand());
    for (const path of Object.keys(planted)) chmodSync(join(root, path), 0o755);
    git(root, 'config', 'core.fsmonitor', join(root, 'bin/monitor'));
    const gate = await gated(root, { env: { PATH: `${root}/bin:${process.env.PATH}` } });
    expect((await gate.run('echo b > src/a.txt')).status).toBe('done');
    expect(existsSync(sign)).toBe(false);
    git(root, 'status');
    expect(existsSync(sign)).toBe(true);
  });

  test('a bubblewrap that cannot work denies, says what to allow, and once mended needs no restart', async () => {
    const flags = scratch();
    const env = pathWithBubblewrap(`[ ! -e ${flags}/mended ] && echo "bwrap: no permission" >&2 && exit 1`);
    const gate = await start({}, {}, { env });
    const reply = await gate.run('echo b > src/a.txt');
    expect(reply).toMatchObject({ status: 'denied', code: 'no_sandbox' });
    expect(reply.text).toMatch(/user namespaces.*To get a sandbox|To get a sandbox.*user namespaces/);
    expect(gate.read('src/a.txt')).toBe('a\n');

    writeFiles(flags, { mended: '' });
    await expect.poll(async () => (await gate.run('echo b > src/a.txt')).status, { interval: 500 }).toBe('done');
  });

  test('a sandbox that does not start is a failure, never an exit code', async () => {
    const flags = scratch();
    const env = pathWithBubblewrap(`[ -e ${flags}/broken ] && echo "bwrap: out of order" >&2 && exit 1`);
    const gate = await start({}, {}, { env });
    expect(await gate.run('exit 1')).toMatchObject({ status: 'done', exit_code: 1 });
    writeFiles(flags, { broken: '' });
    const reply = await gate.run('exit 1');
    expect(reply).toMatchObject({ status: 'failed', text: expect.stringContaining('out of order') });
    expect(reply.exit_code).toBeUndefined();
  });
});

describe('with no sandbox', () => {
  const none = (top, allowed_commands = [{ command: 'touch *', ask: 'never' }]) =>
    start({ allowed_commands }, top, { backend: 'none' });

  test('each command is asked about with a warning, whatever its rule says, and runs in place', async () => {
    const gate = await none(ASKING);
    const reply = await gate.runAnswering('touch stray', ['y']);
    expect(gate.questions[0].message).toMatch(/no sandbox/i);
    expect(JSON.stringify(gate.questions[0].requestedSchema)).not.toContain('"grant"');
    expect(reply).toMatchObject({ status: 'done', text: expect.stringContaining('apt-get install bubblewrap') });
    expect(gate.read('stray')).toBe('');
  });

  test.for([
    ['trusted mode', {}, undefined],
    ['sandbox: required', { ...ASKING, sandbox: 'required' }, undefined],
    ['a rule for any bash', ASKING, ['*']],
  ])('%s denies, and says how to get one', async ([, top, commands]) => {
    const gate = await none(top, commands);
    const reply = await gate.runAnswering('touch stray', []);
    expect(reply).toMatchObject({ status: 'denied', text: expect.stringContaining('apt-get install bubblewrap') });
    expect(existsSync(join(gate.root, 'stray'))).toBe(false);
  });

  test('under sandbox: off, commands follow the mode', async () => {
    const gate = await none({ sandbox: 'off' });
    expect((await gate.runAnswering('touch stray', [])).status).toBe('done');
    expect(gate.read('stray')).toBe('');
  });
});
