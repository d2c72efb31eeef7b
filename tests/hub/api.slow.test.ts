import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { basename, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openPostgres } from '../../src/store/hub/postgres.ts';
import { openSqlite } from '../../src/store/hub/sqlite.ts';
import { brief, edit, numberedLines, personAt, write } from '../core/support.ts';
import { submit } from '../drafts/support.ts';
import { noPostgres, startPostgres } from '../sandbox/servers.ts';
import { caller, follow, joinedProject, operator, outcomeOf, personOn, sample } from './support.ts';

const ENGINES = {
  SQLite: async () => undefined,
  ...(!noPostgres() && { PostgreSQL: async () => `postgres://app@127.0.0.1:${await startPostgres()}/postgres` }),
};

describe.each(Object.keys(ENGINES))('on %s', (engine) => {
  async function setUp() {
    const admin = await operator({ database: await ENGINES[engine]() });
    // Together, as the first start of several processes must be safe.
    const [hub, key, machine] = await Promise.all([
      admin.serve(),
      admin.token('--person', 'ann'),
      admin.token('--machine', 'laptop'),
    ]);
    return { admin, hub, url: hub.url, key, machine, ann: personOn(hub.url, key) };
  }

  test('questions and reviews travel, the first answer wins, and no diff stays', async () => {
    const { admin, hub, url, machine, ann } = await setUp();
    const home = await joinedProject(url, machine, { files: { 'src/long.js': numberedLines(40) } });
    const local = personAt(home);
    const agent = await home.connect();

    const first = await agent.call(...write('src/a.js', 'unmistakable content\n'));
    const [pending] = await home.json('pending');
    expect(await ann.sees(1)).toEqual([
      { ...pending, project: basename(home.root), machine: 'laptop', heard: expect.any(String), current: true },
    ]);
    expect((await ann.answer(first.id, 'yes')).status).toBe(200);
    expect(brief(await outcomeOf(agent, first))).toBe('done');
    expect(home.read('src/a.js')).toBe('unmistakable content\n');
    expect(local.log(first.id)).toContainEqual(
      expect.objectContaining({ status: 'answered', answer: 'yes', channel: 'hub', person: 'ann' }),
    );
    expect(await ann.answer(first.id, 'no')).toMatchObject({ status: 409, body: { code: 'not_open' } });

    const second = await agent.call(...write('src/b.js'));
    await ann.answer((await ann.sees(1))[0].request, 'no', { comment: 'Not this one' });
    expect(await outcomeOf(agent, second)).toMatchObject({
      status: 'declined',
      text: expect.stringContaining('Not this one'),
    });

    const third = await agent.call(...write('src/c.js'));
    await ann.sees(1);
    await local.answer('yes');
    await ann.sees(0);
    expect(brief(await outcomeOf(agent, third))).toBe('done');

    // A question goes with its server.
    await agent.call(...write('src/d.js'));
    await ann.sees(1);
    await agent.client.close();
    await ann.sees(0);

    // A review stays, and its answer waits for the next process.
    const drafter = await home.connect({ args: ['--mode', 'draft'] });
    await drafter.call(...edit('src/long.js', 'line 2.', 'top.'));
    await drafter.call(...edit('src/long.js', 'line 39.', 'bottom.'));
    const review = await drafter.call(...submit());
    await ann.sees(1);
    await drafter.client.close();
    expect((await ann.answer(review.id, 'yes', { parts: { 'src/long.js': ['land'] } })).status).toBe(400);
    const lineComments = [{ path: 'src/long.js', line: 39, side: 'new', text: 'Why this?' }];
    const parts = { 'src/long.js': ['land', 'leave'] };
    expect((await ann.answer(review.id, 'yes', { parts, lineComments })).status).toBe(200);
    expect((await ann.history())[0]).toMatchObject({ id: review.id, person: 'ann', ending: null });
    expect(home.read('src/long.js')).toBe(numberedLines(40));
    expect(await home.json('pending')).toEqual([]);
    expect(home.read('src/long.js')).toBe(numberedLines(40).replace('line 2.', 'top.'));
    expect(JSON.stringify(local.store.all('SELECT outcome FROM reviews'))).toContain('Why this?');

    await expect.poll(ann.history).toMatchObject([
      { id: review.id, person: 'ann', ending: { state: 'approved', taken: true, status: 'done' } },
      { id: third.id, person: null, ending: { state: 'approved', taken: false } },
      { id: second.id, person: 'ann', choice: 'no', ending: { state: 'declined', taken: true } },
      { id: first.id, machine: 'laptop', person: 'ann', choice: 'yes', ending: { state: 'approved', taken: true } },
    ]);
    expect(local.log().filter(({ tool }) => tool === 'hub')).toEqual([]);
    expect([await hub.stop(), hub.errors()]).toEqual([0, '']);
    if (engine !== 'SQLite') return;
    const file = readFileSync(join(admin.state, 'hub/hub.db'), 'latin1');
    expect(file).toContain(first.id);
    for (const gone of ['unmistakable', 'Not this one', 'Why this?', machine]) expect(file).not.toContain(gone);
  });

  test('each token reaches only what is its own, and revoking takes effect at once', async () => {
    const { admin, url, key, machine, ann } = await setUp();
    const [bobKey, cyKey, owned] = await Promise.all([
      admin.token('--person', 'Bob@Example.com'),
      admin.token('--person', 'cy'),
      admin.token('--machine', 'desk', '--owner', 'bob@example.com', '--reviewer', 'cy'),
    ]);
    // A new token does not open the machine to everyone.
    await admin.token('--machine', 'desk');
    expect(await admin.json('hub', 'list')).toMatchObject({
      people: ['ann', 'bob@example.com', 'cy'],
      machines: [
        { name: 'desk', owner: 'bob@example.com', reviewers: ['cy'] },
        { name: 'laptop', owner: null, reviewers: [] },
      ],
    });
    const [bob, cy] = [personOn(url, bobKey), personOn(url, cyKey)];
    const [laptop, desk] = [caller(url, machine), caller(url, owned)];
    const [annPage, cyPage] = [await follow(url, key, 'live'), await follow(url, cyKey, 'live')];
    await expect.poll(() => [annPage.lines.length, cyPage.lines.length]).toEqual([1, 1]);
    await desk('v1/gates/s/requests', sample(1));
    await laptop('v1/gates/s/requests', sample(2));

    const ids = async (person) => (await person.open()).map(({ id }) => id);
    expect([await ids(ann), await ids(bob), await ids(cy)]).toEqual([
      ['call2'],
      ['call1', 'call2'],
      ['call1', 'call2'],
    ]);
    const opened = ({ lines }) => lines.flatMap((line) => line.opened ?? []);
    await expect.poll(() => [opened(annPage).map(({ id }) => id), opened(cyPage).length]).toEqual([['call2'], 2]);
    const { serial } = opened(cyPage).find(({ id }) => id === 'call1');
    expect((await cy.call(`requests/${serial}`)).status).toBe(200);
    expect((await ann.call(`requests/${serial}`)).status).toBe(409);
    expect((await ann.answer('call1', 'yes')).status).toBe(409);

    for (const [path, body] of [
      ['v1/requests'],
      ['v1/history'],
      ['live'],
      [`requests/${serial}`],
      ['v1/requests/call2/answer', { choice: 'yes' }],
    ])
      expect((await laptop(path, body)).status, path).toBe(403);
    expect((await ann.call('v1/gates/s/requests')).status).toBe(403);
    await laptop('v1/gates/s/requests/call1.1/ending', { state: 'withdrawn', taken: false }, 'PUT');
    expect((await laptop('v1/gates/s/requests')).body).toMatchObject([{ reference: 'call2.2' }]);
    expect(await ids(bob)).toEqual(['call1', 'call2']);

    // One machine cannot draw the answer that is meant for another by copying an id.
    await laptop('v1/gates/s/requests', sample(1));
    expect((await bob.answer('call1', 'yes')).body.code).toBe('ambiguous_match');
    await cy.call(`requests/${serial}/answer`, { choice: 'yes' });
    expect((await desk('v1/gates/s/requests')).body).toMatchObject([{ answered: { person: 'cy' } }]);
    expect([(await ann.history()).length, (await bob.history()).length]).toEqual([0, 1]);

    // This answer is still on its way when its person is revoked.
    const headers = { authorization: `Bearer ${cyKey}`, 'content-length': 16 };
    const slow = request(`${url}/api/v1/requests/call2/answer`, { method: 'POST', headers });
    slow.write('{"choice":');
    await admin.cli('hub', 'revoke', '--person', 'cy');
    expect((await once(slow.end('"yes"}'), 'response'))[0].resume().statusCode).toBe(401);
    expect((await cy.call('v1/requests')).status).toBe(401);
    await expect.poll(cyPage.hasEnded).toBe(true);
    expect((await desk('v1/gates/s/requests')).body).toEqual([]);
    const [laptopNews, deskNews] = await Promise.all(
      [machine, owned].map((each) => follow(url, each, 'v1/gates/s/news')),
    );
    await admin.cli('hub', 'revoke', '--machine', 'laptop');
    await expect.poll(laptopNews.hasEnded).toBe(true);
    expect(deskNews.hasEnded()).toBe(false);
    expect((await laptop('v1/gates/s/requests')).status).toBe(401);
    await expect.poll(() => annPage.lines.at(-1)).toEqual({ person: 'ann', requests: [] });
    expect(await admin.run(['hub', 'revoke', '--machine', 'laptop'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('hub list'),
    });
  });

  test('tokens are told apart, and revoked one by one', async () => {
    const { admin, url, machine, ann } = await setUp();
    const phone = await admin.json('hub', 'token', '--person', 'ann', '--label', 'phone');
    const { stdout, stderr } = await admin.run(['hub', 'token', '--machine', 'laptop', '--label', '予備']);
    const [spare, onPhone] = [caller(url, stdout.trim()), personOn(url, phone.token)];
    for (const serial of [1, 2]) await spare('v1/gates/s/requests', sample(serial));
    await onPhone.answer('call1', 'yes');
    const tokens = async () => (await admin.json('hub', 'list')).tokens;
    await expect
      .poll(async () => (await tokens()).map(({ used }) => used !== null))
      .toEqual([false, false, true, true]);
    expect((await tokens())[2]).toMatchObject({
      id: phone.id,
      kind: 'person',
      name: 'ann',
      label: 'phone',
      expires: null,
    });
    expect(await admin.cli('hub', 'list')).toMatch(new RegExp(`token +${phone.id} +phone · made .* · last used `));

    // What a lost phone has said is taken back with it.
    const page = await follow(url, phone.token, 'live');
    await admin.cli('hub', 'revoke', '--token', phone.id);
    await expect.poll(page.hasEnded).toBe(true);
    expect((await onPhone.call('v1/requests')).status).toBe(401);
    expect((await spare('v1/gates/s/requests')).body).toMatchObject([{ reference: 'call2.2' }]);

    await admin.cli(.../`duckgate (hub revoke .*)`/.exec(stderr)[1].split(' '));
    expect([(await spare('v1/gates')).status, (await ann.open()).length]).toEqual([401, 1]);
    expect(await admin.cli('hub', 'revoke', '--token', machine)).not.toContain(machine);
    expect(await ann.open()).toEqual([]);
    for (const id of [phone.id, '%', ''])
      expect((await admin.run(['hub', 'revoke', '--token', id])).stderr).toContain('hub list');
    expect(await tokens()).toMatchObject([{ name: 'ann', label: null }]);
  });

  test("a machine's history is bounded, and its own answers cannot push out a person's", async () => {
    const { admin, url, machine, ann } = await setUp();
    const laptop = caller(url, machine);
    const { DUCKGATE_HUB_DATABASE: postgres } = admin.env;
    const { queries, close } = await (postgres
      ? openPostgres(postgres, () => {})
      : openSqlite(join(admin.state, 'hub')));
    onTestFinished(close);
    const start = Date.now() - 600_000;
    const row = { source: 'old', id: 'old', digest: '', expires: 0, heading: '{}', ending: '{}', final: 1 };
    const kinds = [
      ['laptop', 'ann'],
      ['laptop', null],
      ['desk', null],
    ];
    for (const [machine, person] of kinds) {
      const rows = Array.from({ length: 5000 }, (_, at) => ({
        ...row,
        machine,
        person,
        reference: `${person}.${at}`,
        settled: start + at,
      }));
      while (rows.length > 0) await queries.insertInto('requests').values(rows.splice(0, 1000)).execute();
    }
    async function kept() {
      const rows = await queries
        .selectFrom('requests')
        .selectAll()
        .where('settled', '>', 0)
        .orderBy('settled')
        .execute();
      const ofKinds = kinds.map(([machine, person]) =>
        rows.filter((row) => row.machine === machine && row.person === person),
      );
      return ofKinds.map((each) => `${each.length} from ${each[0].settled - start}`);
    }
    const end = (serial, more) =>
      laptop(`v1/gates/s/requests/call${serial}.${serial}/ending`, { state: 'approved', ...more }, 'PUT');
    for (const serial of [1, 2, 3]) await laptop('v1/gates/s/requests', sample(serial));
    await end(1, { taken: false });
    await end(2, { taken: false, running: true });
    expect(await kept()).toEqual(['5000 from 0', '5000 from 2', '5000 from 0']);
    await ann.answer('call3', 'yes');
    await end(3, { taken: true });
    expect(await kept()).toEqual(['5000 from 1', '5000 from 2', '5000 from 0']);
  });

  test('bad input and too much of it are refused, and what a machine sends stays text', async () => {
    const { hub, url, key, machine, ann } = await setUp();
    const laptop = caller(url, machine);
    const send = async (request, source = 's') => (await laptop(`v1/gates/${source}/requests`, request)).status;
    const hugeFile = { path: 'a', kind: 'modified', flags: [], hunks: 100_000 };
    for (const bad of [
      '{',
      '[]',
      sample(1, { expires: 1e18 }),
      sample(1, { id: "';--" }),
      sample(1, { question: { risks: [1] } }),
      sample(1, { question: { save: { en: 'Save', ja: '保存' } } }),
      sample(1, { question: { previews: [{ kind: 'diff', title: 'a', body: '', warningOfLaterVersion: 'Mind' }] } }),
      sample(1, { question: { review: { draft: 'd', files: [hugeFile, hugeFile], checks: [], hosts: [] } } }),
    ])
      expect(await send(bad)).toBe(400);
    expect(await send(sample(1), 'a%00b')).toBe(400);
    // The refusal comes before the body is read, so the sender may see only that the connection was closed.
    expect([413, 'closed']).toContain(await send(sample(1, { body: 'x'.repeat(5e6) })).catch(() => 'closed'));

    const odd = "'); DROP TABLE requests; --\u0000\ud800\u001b[2J";
    const request = sample(1, { summary: odd, project: odd });
    expect([await send(request), await send(request)]).toEqual([200, 200]);
    expect(await ann.open()).toMatchObject([
      { project: odd, save: null, summary: expect.stringMatching(/--\\u\{0\}\\u\{d800\}\\e/) },
    ]);
    for (const answer of [
      { choice: 'save' },
      { choice: 'yes', save: true },
      { choice: 'yes', parts: { a: 'land' } },
      'yes',
    ])
      expect((await ann.call('v1/requests/call1/answer', answer)).status).toBe(400);
    expect((await ann.answer('call1', 'grant')).body.code).toBe('no_grant');
    const long = ann.answer('call1', 'no', { comment: 'x'.repeat(1.1e6) });
    expect([413, 'closed']).toContain(await long.then(({ status }) => status).catch(() => 'closed'));
    await ann.sees(1);

    // It is deleted on time though its machine says nothing.
    await send(sample(2, { expires: Date.now() + 1000 }), 'gone');
    await expect.poll(async () => (await laptop('v1/gates/gone/requests')).body).toEqual([]);

    for (let serial = 2; serial <= 500; serial++) await send(sample(serial), `s${serial % 9}`);
    expect(await send(sample(501))).toBe(429);
    expect(new Set((await ann.open()).map(({ id }) => id)).size).toBe(500);

    const pages = [];
    for (let count = 0; count < 5; count++) pages.push(await follow(url, key, 'live'));
    await expect.poll(() => [pages[0].lines.at(-1), pages[1].hasEnded()]).toEqual(['rest', false]);
    const news = () => follow(url, machine, 'v1/gates/s/news');
    const streams = [];
    while (streams.length < 500) streams.push(...(await Promise.all(Array.from({ length: 20 }, news))));
    expect([streams.at(-1).status, (await news()).status]).toEqual([200, 429]);
    streams[0].leave();
    await expect.poll(async () => (await news()).status).toBe(200);

    for (let serial = 2; serial <= 106; serial++) await ann.answer(`call${serial}`, 'no');
    const { entries, next } = (await ann.call('v1/history')).body;
    const rest = (await ann.call(`v1/history?before=${next}`)).body;
    expect([entries.length, entries.at(-1).id, rest.entries[0].id, rest.entries.length, rest.next]).toEqual([
      100,
      'call7',
      'call6',
      5,
      null,
    ]);

    const stranger = caller(url, `duckgate_${'A'.repeat(43)}`);
    const statuses = await Promise.all(Array.from({ length: 70 }, async () => (await stranger('v1/requests')).status));
    expect(new Set(statuses)).toEqual(new Set([401, 429]));
    expect((await ann.call('v1/history')).status).toBe(200);
    expect(hub.errors()).toBe('');
  });
});
