import { readFileSync, rmSync, statSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sha256 } from '../../src/base/ids.ts';
import { openGate } from '../../src/index.ts';
import { takeLock } from '../../src/store/presence.ts';
import { openDatabase } from '../../src/store/sqlite.ts';
import { gateFor } from '../../src/tools/index.ts';
import { project } from '../support/project.ts';
import { storeFile, storeFolder } from '../support/store.ts';
import {
  batch,
  brief,
  edit,
  NO_WAIT,
  numberedLines,
  openProject,
  personAt,
  policyWith,
  read,
  remove,
  snapshot,
  write,
} from './support.ts';

const trusted = policyWith({ mode: 'trusted' });

test('parallel edits to different lines of one file all apply, from one server or two', async () => {
  const home = await project({ policy: trusted, files: { 'src/a': numberedLines(20) } });
  const agents = [await home.connect(), await home.connect()];
  const edits = Array.from({ length: 20 }, (_, n) =>
    agents[n % 2].call(...edit('src/a', `line ${n + 1}.`, `row ${n + 1}.`)),
  );
  expect((await Promise.all(edits)).map(brief)).toEqual(Array(20).fill('done'));
  expect(home.read('src/a')).toBe(numberedLines(20, 'row'));
});

test('an open question holds up no other change', async () => {
  const policy = policyWith({ mode: 'trusted', approval: NO_WAIT });
  policy.allowed_tools.push({ name: 'fs_write', paths: ['src/asked'], ask: 'always' });
  const home = await project({ policy });
  const agent = await home.connect();
  expect(brief(await agent.call(...write('src/asked')))).toBe('pending');
  expect(brief(await agent.finish(...write('src/free')))).toBe('done');
});

test.each(['files.lock', 'duckgate.db'])('a call that waits for %s leaves the event loop free', async (name) => {
  const home = await project({ policy: trusted });
  const gate = gateFor(openProject(home));
  onTestFinished(() => gate.close());
  // The lock is let go by a timer of this very process, which a blocking wait would never let fire.
  const holder = name === 'files.lock' ? takeLock(`${storeFolder(home)}/${name}`) : openDatabase(storeFile(home), 0);
  if (name !== 'files.lock') holder.exec('BEGIN IMMEDIATE');
  let wasHeld = true;
  setTimeout(() => {
    wasHeld = home.exists('src/a');
    holder.close();
  }, 300);
  expect([brief(await gate.call(...write('src/a'))), wasHeld]).toEqual(['done', false]);
});

test('whatever a program passes, a call gives an outcome that names the mistake', async () => {
  const home = await project({ policy: trusted });
  vi.stubEnv('DUCKGATE_STATE_DIR', home.state);
  const gate = openGate({ root: home.root, lang: 'en' });
  vi.unstubAllEnvs();
  onTestFinished(() => gate.close());
  const circular = { path: 'src/a' };
  circular.content = circular;
  const calls = [
    [['wait', { id: { toString: 1 } }], /`id`, which is text/],
    [['wait', { id: 'x', offset: { valueOf: 1, toString: 1 } }], /`offset`, which is a whole number/],
    [['fs_read', null, null], /path/],
    [['fs_read', 'src/a'], /arguments as one object/],
    [['fs_read', ['src/a']], /arguments as one object/],
    [[null], /name of a tool/],
    [['fs_read', { path: { toString: 1 } }], /path/],
    [['git', { operation: { toString: 1 } }], /git/],
    [['fs_batch', { changes: [{ op: { toString: 1 } }, null], purpose: 'x' }], /op/],
    [['fs_read', { path: 1n }], /path/],
    [['fs_write', circular], /content/],
  ];
  for (const [call, mistake] of calls) {
    const { code, text } = await gate.call(...call);
    expect([code, text]).toEqual([
      expect.stringMatching(/invalid_arguments|not_allowed/),
      expect.stringMatching(mistake),
    ]);
  }
});

test('small edits to a large file grow the store by a small part of it, and undo', async () => {
  const lines = Array.from({ length: 30_000 }, (_, n) => `${n} ${sha256(String(n))}\n`).join('');
  const home = await project({ policy: trusted, files: { 'src/big': lines } });
  const opened = openProject(home);
  const gate = gateFor(opened);
  onTestFinished(() => gate.close());
  for (let n = 0; n < 50; n++) {
    expect(brief(await gate.call(...edit('src/big', sha256(String(n * 587)), `edit ${n}`)))).toBe('done');
  }
  opened.store.get('PRAGMA wal_checkpoint(TRUNCATE)');
  expect(statSync(storeFile(home)).size).toBeLessThan(3 * lines.length);
  await home.cli('undo', '--task', gate.session.taskId, '--yes');
  expect(home.read('src/big') === lines).toBe(true);
});

describe('undo', () => {
  const files = { 'src/t/a': 'a\n', 'src/t/deep/b': 'b\n', 'src/c': 'c\n' };

  test('passes over what is already as it should be', async () => {
    const home = await project({ policy: trusted, files });
    const before = snapshot(home.root);
    await (await home.connect()).call(...batch(remove('src/t'), write('src/stray'), write('src/c')));
    rmSync(home.path('src/stray'));
    home.write({ 'src/t/a': 'a\n' });
    await home.cli('undo', '--yes');
    expect(snapshot(home.root)).toEqual(before);
  });

  test('can leave out a real clash, and saves its old content beside it', async () => {
    const home = await project({ policy: trusted, files });
    await (await home.connect()).call(...batch(remove('src/t'), write('src/added'), write('src/c')));
    home.write({ 'src/c': 'mine\n', 'src/added': 'mine\n', 'src/t/deep': 'a file in the way\n' });
    expect(await home.run(['undo', '--yes'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--skip-changed'),
    });

    const { skipped } = await home.json('undo', '--skip-changed', '--yes');
    expect(skipped.sort()).toEqual(['src/added', 'src/c', 'src/t/deep', 'src/t/deep/b']);
    const found = Object.entries(snapshot(home.root, 'src')).map(([path, held]) => [
      path.replace(/duckgate-.*\./, ''),
      held.slice(4),
    ]);
    expect(Object.fromEntries(found)).toEqual({
      ...{
        'src/added': 'mine\n',
        'src/c': 'mine\n',
        'src/t': '',
        'src/t/a': 'a\n',
        'src/t/deep': 'a file in the way\n',
      },
      ...{ 'src/c.saved': 'c\n', 'src/t/b.saved': 'b\n' },
    });
  });
});

describe('the log', () => {
  test('has the hash of a policy that was accepted in the inbox, and the end of that question', async () => {
    const home = await project({ policy: policyWith(), files: { 'src/a': '' } });
    const agent = await home.connect();
    await home.setPolicy(trusted, { accept: false });
    await agent.call(...read('src/a'));
    const person = personAt(home);
    const { id } = await person.answer('yes');
    expect(person.log(id).at(-1)).toMatchObject({ status: 'done', sha256: sha256(home.read('duckgate.yaml')) });
  });

  test('has the closing row of a call by the time that its reply is given', async () => {
    const home = await project({ policy: trusted, files: { 'src/a': '' } });
    const opened = openProject(home);
    const [planner, worker] = [gateFor(opened, { role: 'root_planner' }), gateFor(opened)];
    onTestFinished(() => Promise.all([planner.close(), worker.close()]));
    const { log } = personAt(home);
    const { task_id: id } = await planner.call('handoff', { to: 'worker', goal: 'Look', paths: [] });
    const calls = [
      [worker, 'task_accept', { id }],
      [worker, ...read('src/a')],
      [worker, 'task_report', { summary: 'Looked' }],
      [planner, 'task_review', { id, accept: true }],
    ];
    for (const [gate, ...call] of calls) {
      expect(
        log((await gate.call(...call)).id).map(({ status }) => status),
        call[0],
      ).toEqual(['started', 'done']);
    }
  });

  test('gets a row that could not be written once it can, and a read that is not on record shows nothing', async () => {
    const home = await project({ policy: trusted, files: { 'src/a': 'content' } });
    const { store, log } = personAt(home);
    const agent = await home.connect();
    store.run(
      "CREATE TRIGGER fault BEFORE INSERT ON log WHEN new.status = 'done' BEGIN SELECT RAISE(FAIL, 'full'); END",
    );
    const [written, looked] = [await agent.call(...write('src/b')), await agent.call(...read('src/a'))];
    expect([brief(looked), looked.text.includes('content')]).toEqual(['denied/store_unavailable', false]);
    expect(readFileSync(`${storeFolder(home)}/diagnostics.log`, 'utf8')).toContain(written.id);
    store.run('DROP TRIGGER fault');
    await agent.call(...read('src/a'));
    expect([log(written.id).at(-1).status, log(looked.id).at(-1).status]).toEqual(['done', 'denied']);
  });
});
