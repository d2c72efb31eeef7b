import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, test } from 'vitest';
import { batch, brief, NO_WAIT, personAt, policyWith, read, remove, snapshot, write } from '../core/support.ts';
import { missing } from '../support/programs.ts';
import { CLI, connectClient, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

const DAY = 86_400_000;
const trusted = policyWith({ mode: 'trusted' });
const smallDisk = (folder) => ['--size', String(2 * 1024 * 1024), '--tmpfs', folder];

/** A server with mounts of its own. `inside` gives a path as that server sees it. */
async function serverWith({ root, env }, mounts) {
  const pidFile = join(scratch(), 'pid');
  const serve = [process.execPath, CLI, 'serve', '--trust-policy'];
  const args = [
    '--die-with-parent',
    '--dev-bind',
    '/',
    '/',
    ...mounts,
    'sh',
    '-c',
    'echo $$ >"$0"; exec "$@"',
    pidFile,
    ...serve,
  ];
  const agent = await connectClient(
    new StdioClientTransport({ command: 'bwrap', args, cwd: root, env, stderr: 'ignore' }),
  );
  return { agent, inside: (path) => `/proc/${readFileSync(pidFile, 'utf8').trim()}/root${path}` };
}

function fillUp(folder) {
  const filler = join(folder, 'filler');
  expect(() => writeFileSync(filler, Buffer.alloc(4 * 1024 * 1024))).toThrow(/ENOSPC/);
  return () => rmSync(filler);
}

describe.skipIf(missing('bwrap', 'sudo apt-get install bubblewrap'))('a failing disk', () => {
  test('A6.3 A7.5 with the store’s disk full, nothing is done; with space again, no restart is needed', async () => {
    const home = await project({ policy: trusted, accept: false, files: { 'src/a.js': 'a\n' } });
    const { agent, inside } = await serverWith(home, smallDisk(home.state));
    const { id } = await agent.call(...write('src/first.js'));
    const makeRoom = fillUp(inside(home.state));
    for (const call of [write('src/a.js'), read('src/a.js')]) {
      const outcome = await agent.call(...call);
      expect(brief(outcome)).toBe('denied/store_unavailable');
      expect(outcome.text).toContain('Free some space');
    }
    expect(home.read('src/a.js')).toBe('a\n');
    makeRoom();
    expect(brief(await agent.call(...write('src/a.js')))).toBe('done');
    expect(brief(await agent.call('wait', { id }))).toBe('done');
  });

  test('a changeset that fills the project’s disk halfway is taken back whole', async () => {
    const home = await project({ policy: trusted, files: { 'src/.keep': '' } });
    const { agent, inside } = await serverWith(home, smallDisk(home.path('src')));
    const source = inside(home.path('src'));
    const text = (kilobytes, letter) => letter.repeat(kilobytes * 1024);
    await agent.call(
      ...batch(write('src/a', text(500, 'a')), write('src/b', text(500, 'b')), write('src/c', text(100, 'c'))),
    );
    const before = snapshot(source);
    expect(Object.keys(before)).toHaveLength(3);
    const changes = [
      batch(
        write('src/a', 'short'),
        remove('src/b'),
        write('src/d/e', text(1000, 'e')),
        write('src/z', text(1000, 'z')),
      ),
      // Putting `a` back needs the space that `c` has taken since.
      batch(write('src/a', 'short'), write('src/c', text(1200, 'C')), write('src/z', text(1000, 'z'))),
    ];
    for (const change of changes) {
      const outcome = await agent.call(...change);
      expect(brief(outcome)).toBe('failed/io_error');
      expect(outcome.text).toContain('The disk is full');
      expect(isDeepStrictEqual(snapshot(source), before)).toBe(true);
    }
  });

  test('A6.3 a read-only store denies, and says what to check', async () => {
    const home = await project({ policy: trusted });
    const { agent } = await serverWith(home, ['--ro-bind', home.state, home.state]);
    const outcome = await agent.call(...write('src/a.js'));
    expect(brief(outcome)).toBe('denied/store_unavailable');
    expect(outcome.text).toContain('Check that the folder can be written');
    expect(home.exists('src')).toBe(false);
  });
});

describe('a clock that jumps', () => {
  async function withClock(approval) {
    const file = join(scratch({ shift: '0' }), 'shift');
    const env = { CLOCK_SHIFT_FILE: file, NODE_OPTIONS: `--import ${new URL('./shifted-clock.mjs', import.meta.url)}` };
    const home = await project({ policy: policyWith({ approval }), env });
    return { home, agent: await home.connect(), shift: (milliseconds) => writeFileSync(file, String(milliseconds)) };
  }

  test('forward: open requests expire, and noes, undo and the log all hold', async () => {
    const { home, agent, shift } = await withClock(NO_WAIT);
    const person = personAt(home);
    const ids = [];
    for (const name of ['yes', 'no', 'open']) ids.push((await agent.call(...write(`src/${name}`))).id);
    for (const choice of ['yes', 'no']) await person.answer(choice);
    await agent.finish('wait', { id: ids[0] });

    shift(400 * DAY);
    expect(await home.run(['approve', ids[2]])).toMatchObject({ status: 1, stderr: expect.stringMatching(/expired/) });
    expect(brief(await agent.finish('wait', { id: ids[2] }))).toBe('expired');
    expect(brief(await agent.call(...write('src/no')))).toBe('declined/already_declined');
    shift(-400 * DAY);
    await home.cli('undo', '--yes');
    expect(home.exists('src')).toBe(false);
    expect(await home.json('log', 'verify')).toMatchObject({ ok: true });
  });

  test('backward: a request still expires on time', async () => {
    const { home, agent, shift } = await withClock({ ...NO_WAIT, expire: '1s' });
    const { id } = await agent.call(...write('src/a'));
    shift(-400 * DAY);
    expect(brief(await agent.finish('wait', { id }))).toBe('expired');
    expect(home.exists('src')).toBe(false);
  });
});
