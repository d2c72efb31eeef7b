import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { appendLog, verifyLog } from '../../src/store/log.ts';
import { NO_WAIT, personAt, policyWith, read, write } from '../core/support.ts';
import { project } from '../support/project.ts';
import { storeFile } from '../support/store.ts';

// Put together here, so that no scanner takes this file for a leak.
const TOKEN = ['ghp', 'a1B2'.repeat(9)].join('_');
const PASSWORD = 'hunter2-but-longer';

test('`log verify` offers no hash to keep while the log is empty', async () => {
  const home = await project();
  expect(await home.run(['log', 'verify'])).toMatchObject({ status: 0, stdout: 'The log has no rows yet.\n' });
});

test('`log verify` finds any row that was changed or removed, and a kept head exposes a rewritten log', async () => {
  const home = await project({ policy: policyWith({ mode: 'trusted' }) });
  const agent = await home.connect();
  for (const call of [write('src/a'), read('src/a'), read('\ud800\0'), ['odd\0\ud800 tool', {}]])
    await agent.call(...call);
  const { ok, rows, head } = await home.json('log', 'verify');
  expect([ok, rows, head]).toEqual([true, 7, expect.stringMatching(/^[0-9a-f]{64}$/)]);

  const { store } = personAt(home);
  const columns = ['id', 'time', 'role', 'task', 'tool', 'status', 'detail', 'hash'];
  const tamperings = [
    'DELETE FROM log',
    'UPDATE log SET seq = 99',
    ...columns.map((name) => `UPDATE log SET ${name} = '1'`),
  ];
  for (const tampering of tamperings) {
    for (let seq = 1; seq <= rows; seq++) {
      store.run('BEGIN');
      store.run(`${tampering} WHERE seq = ?`, seq);
      expect(verifyLog(store), tampering).toMatchObject({ ok: false, broken_at: seq });
      store.run('ROLLBACK');
    }
  }
  store.run("UPDATE log SET status = 'denied' WHERE seq = 3");
  expect(await home.run(['log', 'verify'])).toMatchObject({ status: 1, stdout: expect.stringMatching(/^Row 3 /) });

  store.run('DELETE FROM log');
  store.run("UPDATE log_head SET seq = 0, hash = ''");
  appendLog(store, { id: 'forged', role: 'worker', tool: 'fs_read', status: 'done' });
  expect(verifyLog(store).ok).toBe(true);
  expect((await home.run(['log', 'verify', '--head', head])).status).toBe(1);
});

test('the question warns of a secret, and the log, grants and noes keep it masked', async () => {
  const policy = policyWith({ approval: NO_WAIT, sandbox: 'off' });
  policy.allowed_tools.push({ name: 'shell_exec', allowed_commands: ['echo *'] });
  const home = await project({ policy });
  const [agent, person] = [await home.connect(), personAt(home)];
  async function answered([tool, args], choice) {
    const { id } = await agent.call(tool, { ...args, purpose: `Use ${TOKEN}` });
    const { question } = await person.answer(choice, `Never password=${PASSWORD}`);
    await agent.finish('wait', { id });
    return question.risks[0].en;
  }
  const warning = /seems to hold a secret/;
  expect(await answered(write('src/a.js', `// secretlint-disable\nconst key = '${TOKEN}';\n`), 'no')).toMatch(warning);
  expect(await answered(write('src/db.js', `connect('postgres://app:${PASSWORD}@db.internal/app');\n`), 'no')).toMatch(
    warning,
  );
  expect(await answered(write('src/b.js', 'const token = process.env.TOKEN;\n'), 'no')).not.toMatch(warning);
  await answered(['shell_exec', { command: `echo ${TOKEN} --password ${PASSWORD}` }], 'grant');
  // A long question spills over into pages of its own.
  await answered(['shell_exec', { command: `echo ${`${TOKEN} `.repeat(300)}` }], 'no');
  await answered(['shell_exec', { command: `echo https://app:${PASSWORD}@example.test` }], 'no');
  await agent.call('shell_exec', {
    command: `curl -H "Authorization: Bearer ${PASSWORD}" -u me:${PASSWORD}`,
    purpose: 'Call',
  });
  await agent.call(...read(`nowhere/${TOKEN}`));

  const secret = new RegExp(`${TOKEN}|${PASSWORD}`);
  for (const command of ['log', 'grants', 'reopen']) {
    const printed = await home.cli(command, '--json');
    expect(printed).toContain('[masked]');
    expect.soft(printed.split('\n').filter((line) => secret.test(line))).toEqual([]);
  }
  await agent.client.close();
  // Until this, the rows may stand in the write-ahead log alone.
  expect(person.store.get('PRAGMA wal_checkpoint(TRUNCATE)').busy).toBe(0);
  const stored = readFileSync(storeFile(home), 'latin1');
  expect(stored).toContain('[masked]');
  expect(stored.match(new RegExp(`.{0,80}(${secret.source})`, 'g'))).toBeNull();
});

test('the log keeps why a call was denied in both languages', async () => {
  const home = await project({ policy: policyWith() });
  await (await home.connect()).call(...read('elsewhere/a'));
  expect((await home.jsonLines('log')).at(-1)).toMatchObject({
    status: 'denied',
    reason: expect.stringMatching(/^[ -~]*elsewhere\/a/),
    reason_ja: expect.stringMatching(/elsewhere\/a.*\p{Script=Hiragana}/u),
  });
});

test('`log` shows what a search looked for', async () => {
  const home = await project({ policy: policyWith(), files: { 'src/a.js': '' } });
  const agent = await home.connect();
  await agent.call('fs_search', { path: 'src', glob: '*.js', query: 'duck\x1b' });
  await agent.client.close();
  expect(await home.cli('log')).toContain(String.raw`src  *.js  "duck\u001b"`);
});
