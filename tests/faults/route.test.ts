import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openGate } from '../../src/index.ts';
import { insertChangeset } from '../../src/store/changesets.ts';
import { openDatabase } from '../../src/store/sqlite.ts';
import {
  batch,
  brief,
  isAlive,
  NO_WAIT,
  openProject,
  personAt,
  policyWith,
  read,
  remove,
  snapshot,
  write,
} from '../core/support.ts';
import { choose, project, REVISIONS } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { storeFile, storeFolder } from '../support/store.ts';

const files = { 'src/a.js': 'a\n', 'src/b.js': 'b\n' };
const change = batch(write('src/a.js'), remove('src/b.js'), write('src/new/c.js'));

function expectPlainRefusal(outcome, code, cause) {
  expect(outcome).toMatchObject({ code, isError: true });
  expect(outcome.text).toMatch(/^Not done\./);
  expect(outcome.text).toMatch(cause);
  expect(outcome.text).not.toMatch(/\n\s+at |\[object|undefined|Error:/);
}

describe.each(REVISIONS)('in revision %s', (revision) => {
  test('A6.3 A7.5 if the store fails at any step, nothing is changed and the server says why', async () => {
    const home = await project({ policy: policyWith(), files });
    const { store } = personAt(home);
    const before = snapshot(home.root);
    const agent = await home.connect({ revision, elicit: () => choose('yes') });
    const steps = [
      'INSERT ON tasks',
      'INSERT ON requests',
      "UPDATE ON requests WHEN new.state = 'approved'",
      "INSERT ON log WHEN new.status = 'answered'",
      'INSERT ON task_files',
      "INSERT ON log WHEN new.status = 'started'",
      'INSERT ON changesets',
      // By now the files are written, and have to be taken back.
      'UPDATE ON changesets',
    ];
    for (const step of steps) {
      store.run(`CREATE TRIGGER fault BEFORE ${step} BEGIN SELECT RAISE(FAIL, 'disk I/O error'); END`);
      const outcome = await agent.call(...change);
      expectPlainRefusal(outcome, expect.stringMatching(/store_unavailable|approval_failed/), /The disk may be full/);
      expect(snapshot(home.root), step).toEqual(before);
      store.run('DROP TRIGGER fault');
    }
    expect(brief(await agent.call(...change))).toBe('done');
  });

  test('A6.3 a server that is killed while asking leaves nothing to approve', async () => {
    const home = await project({ policy: policyWith({ approval: NO_WAIT }), files });
    const agent = await home.connect({ revision });
    const { id } = await agent.call(...change);
    const { pid } = agent.transport;
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(await home.run(['approve', id])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/was withdrawn/),
    });
    expect(brief(await (await home.connect({ revision })).call('wait', { id }))).toBe('failed/server_gone');
    expect(home.read('src/a.js')).toBe('a\n');
  });

  test('A6.3 a client whose dialog breaks has approved nothing', async () => {
    const home = await project({ policy: policyWith({ approval: { wait: '100ms' } }), files });
    const agent = await home.connect({ revision, elicit: () => Promise.reject(new Error('no screen')) });
    await agent.call(...change).catch(() => {});
    await expect.poll(() => agent.questions.length).toBe(1);
    expect((await agent.call(...read('src/a.js'))).text).toBe('a\n');
    expect(personAt(home).open()).toHaveLength(1);
  });
});

test('A6.3 A7.5 a channel that throws, or answers nonsense, denies in plain words', async () => {
  const home = await project({ policy: policyWith(), files });
  vi.stubEnv('DUCKGATE_STATE_DIR', home.state);
  onTestFinished(() => void vi.unstubAllEnvs());
  const channels = [() => Promise.reject(new Error('the screen is gone')), () => true, () => ({ choice: 'ok' })];
  for (const [lang, words] of Object.entries({
    en: /^Not done\. I could not ask/,
    ja: /^実行していません。ユーザーに確認できなかった/,
  })) {
    for (const ask of channels) {
      const gate = openGate({ root: home.root, lang, ask });
      const outcome = await gate.call(...change).finally(() => gate.close());
      expect(outcome).toMatchObject({ status: 'denied', code: 'approval_failed', text: expect.stringMatching(words) });
    }
  }
  expect(home.read('src/a.js')).toBe('a\n');
  expect(personAt(home).open()).toEqual([]);
});

test('an action whose end cannot be recorded says so, and its start is in the log', async () => {
  const home = await project({ policy: policyWith({ mode: 'trusted' }), files });
  const person = personAt(home);
  person.store.run(
    "CREATE TRIGGER fault BEFORE INSERT ON log WHEN new.status = 'done' BEGIN SELECT RAISE(FAIL, 'full'); END",
  );
  const { id, status, text } = await (await home.connect()).call(...change);
  expect([status, text]).toEqual(['done', expect.stringContaining('The log has its start, but not its end')]);
  expect(person.log(id)).toMatchObject([{ status: 'started' }]);
  expect(await home.cli('log')).toContain(id);
});

test('A6.3 A7.5 a state folder that cannot be made denies even reads, until it can', async () => {
  const blocker = join(scratch({ state: 'a file in the way' }), 'state');
  const home = await project({ policy: policyWith(), files, accept: false, env: { DUCKGATE_STATE_DIR: blocker } });
  const agent = await home.connect({ args: ['--trust-policy', '--mode', 'trusted'] });
  for (const call of [read('src/a.js'), change])
    expectPlainRefusal(await agent.call(...call), 'store_unavailable', /DUCKGATE_STATE_DIR/);
  rmSync(blocker);
  mkdirSync(blocker);
  expect(brief(await agent.call(...change))).toBe('done');
});

test('a store that is corrupt, or from a newer version, denies and is left as it is', async () => {
  const home = await project({ policy: policyWith({ mode: 'trusted' }), files });
  const file = storeFile(home);
  const good = readFileSync(file);
  const database = openDatabase(file, 0);
  database.exec('PRAGMA user_version = 999');
  database.close();
  const damages = [
    [readFileSync(file), /newer Duckgate/],
    [Buffer.from('not a database '.repeat(500)), /damaged.*backup/],
    [good.subarray(0, 5000), /damaged.*backup/],
    [Buffer.from(good).fill(0x55, 4096), /damaged.*backup/],
  ];
  for (const [bytes, cause] of damages) {
    writeFileSync(file, bytes);
    const agent = await home.connect();
    expectPlainRefusal(await agent.call(...change), 'store_unavailable', cause);
    await agent.client.close();
    expect(readFileSync(file).equals(bytes)).toBe(true);
  }
  expect(await home.run(['log', 'verify'])).toMatchObject({ status: 1, stderr: expect.stringMatching(/damaged/) });
  expect(home.read('src/a.js')).toBe('a\n');
});

test('A6.3 a store that is removed takes the open question and the acceptance with it', async () => {
  const home = await project({ policy: policyWith({ approval: NO_WAIT }), files });
  const agent = await home.connect();
  const { id } = await agent.call(...change);
  // In one step: the server makes the folder anew as soon as it misses it.
  renameSync(storeFolder(home), join(scratch(), 'removed'));
  expect(brief(await agent.call(...read('src/a.js')))).toBe('denied/policy_unaccepted');
  expect(brief(await agent.finish('wait', { id }))).toBe('denied/approval_failed');
  await home.cli('policy', 'accept', '--yes');
  const again = await agent.call(...change);
  await home.cli('approve', again.id);
  expect(brief(await agent.finish('wait', { id: again.id }))).toBe('done');
});

test('a change that waits long for the files lock is pending, and lands when the lock is free', async () => {
  const home = await project({ policy: policyWith({ mode: 'trusted', approval: NO_WAIT }), files });
  const agent = await home.connect();
  const release = await openProject(home).store.lockFiles();
  const { status, id } = await agent.call(...write('src/late.ts'));
  expect(status).toBe('pending');
  release();
  expect((await agent.finish('wait', { id })).status).toBe('done');
  expect(home.read('src/late.ts')).toBe('new\n');
});

test.each(['before', 'after'])('a read is pending behind a change that began %s its gate opened', async (when) => {
  const home = await project({ policy: policyWith({ mode: 'trusted', approval: NO_WAIT }), files });
  const { store } = openProject(home);
  const early = when === 'after' ? await home.connect() : undefined;
  await early?.call(...read('src/a.js'));
  const release = await store.lockFiles();
  insertChangeset(store, 'another', null, { changes: [], copies: [] });
  const agent = early ?? (await home.connect());
  const { status, id } = await agent.call(...read('src/a.js'));
  expect(status).toBe('pending');
  release();
  expect((await agent.finish('wait', { id })).status).toBe('done');
});

test('a call that is cancelled while another process applies a change does not blame the store', async () => {
  const home = await project({ policy: policyWith({ mode: 'trusted' }), files });
  vi.stubEnv('DUCKGATE_STATE_DIR', home.state);
  onTestFinished(() => void vi.unstubAllEnvs());
  const gate = openGate({ root: home.root, lang: 'en' });
  onTestFinished(() => gate.close());
  const { store } = openProject(home);
  expect(brief(await gate.call(...read('src/a.js')))).toBe('done');
  const release = await store.lockFiles();
  insertChangeset(store, 'another', null, { changes: [], copies: [] });
  const outcome = await gate.call(...read('src/a.js'), { signal: AbortSignal.timeout(100) }).finally(release);
  expect([brief(outcome), outcome.text]).toEqual(['failed/cancelled', 'Not done. The call was cancelled.']);
});
