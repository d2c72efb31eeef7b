// Run at a release that changes the hub's database, after a build: `node scripts/make-hub-fixture.mjs VERSION URL`.
// URL names an empty PostgreSQL database. It adds tests/fixtures/hub-VERSION/, and never replaces one.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, copyFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { openGate } from 'duckgate';
import { repository } from './setup.mjs';

const [version, postgres] = process.argv.slice(2);
const fixture = join(repository, `tests/fixtures/hub-${version}`);
const scratch = mkdtempSync(join(tmpdir(), 'duckgate-fixture-'));
const CLI = join(repository, 'dist/cli.js');

/** Uses a hub as a small team would. Gives the tokens, and what the hub then says to them. */
async function fill(engine, database) {
  const root = join(scratch, engine, 'pond');
  Object.assign(process.env, { DUCKGATE_STATE_DIR: join(scratch, engine, 'state'), DUCKGATE_HUB_DATABASE: database });
  cpSync(join(repository, 'tests/fixtures/store-project'), root, { recursive: true });
  appendFileSync(join(root, 'duckgate.yaml'), 'approval: { channels: [inbox, hub], wait: 0s }\n');
  const cli = (...args) => execFileSync(process.execPath, [CLI, ...args], { cwd: root, encoding: 'utf8' });
  const token = (...args) => JSON.parse(cli('hub', 'token', '--json', ...args)).token;
  cli('policy', 'accept', '--yes');
  cli('hub', 'allow', 'cy@example.com');
  const tokens = {
    ann: token('--person', 'ann@example.com'),
    annsPhone: token('--person', 'ann@example.com'),
    outsider: token('--person', '鴨田'),
    laptop: token('--machine', 'laptop', '--owner', 'ann@example.com', '--reviewer', 'cy@example.com'),
    runner: token('--machine', 'runner'),
  };
  const hub = spawn(process.execPath, [CLI, 'hub', 'serve', '--json', '--port', '0'], { cwd: root });
  const { url } = JSON.parse((await once(createInterface(hub.stdout), 'line'))[0]);
  Object.assign(process.env, { DUCKGATE_HUB: url, DUCKGATE_HUB_TOKEN: tokens.laptop });

  async function api(path, answer) {
    const sent = answer && { method: 'POST', body: JSON.stringify(answer) };
    return (
      await fetch(`${url}/api/v1/${path}`, { ...sent, headers: { authorization: `Bearer ${tokens.ann}` } })
    ).json();
  }
  async function ask(gate, tool, args) {
    const { id } = await gate.call(tool, args);
    while (!(await api('requests')).some((request) => request.id === id)) await pause(50);
    return id;
  }
  const write = (name) => ['fs_write', { path: `src/${name}.txt`, content: '7 羽\n', purpose: 'Count' }];

  const gate = openGate({ root, lang: 'en' });
  for (const [name, answer] of Object.entries({
    ducks: (id) => api(`requests/${id}/answer`, { choice: 'yes' }),
    coots: (id) => api(`requests/${id}/answer`, { choice: 'no', comment: 'Not those' }),
    teals: (id) => cli('approve', id),
  })) {
    const id = await ask(gate, ...write(name));
    await answer(id);
    while ((await gate.call('wait', { id })).status === 'pending') await pause(50);
  }
  await gate.close();

  // Two reviews outlive their gates. One stays open, and the answer to the other waits for the machine.
  const reviews = [];
  for (const name of ['swans', 'grebes']) {
    const drafting = openGate({ root, lang: 'en', mode: 'draft' });
    await drafting.call(...write(name));
    reviews.push(await ask(drafting, 'submit', { summary: `Counted the ${name}` }));
    await drafting.close();
  }
  await api(`requests/${reviews[1]}/answer`, { choice: 'yes', comment: 'Thank you' });

  const members = JSON.parse(cli('hub', 'list', '--json'));
  const said = { members, requests: await api('requests'), history: (await api('history')).entries };
  hub.kill();
  await once(hub, 'exit');
  delete process.env.DUCKGATE_HUB;
  writeFileSync(join(fixture, `${engine}.json`), JSON.stringify({ made: Date.now(), tokens, ...said }, null, 2));
}

mkdirSync(fixture);
await fill('sqlite', '');
copyFileSync(join(scratch, 'sqlite/state/hub/hub.db'), join(fixture, 'hub.db'));
await fill('postgres', postgres);
execFileSync('pg_dump', ['--no-owner', '--no-privileges', '--file', join(fixture, 'hub.sql'), postgres]);
rmSync(scratch, { recursive: true });
