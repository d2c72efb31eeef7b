import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openPostgres } from '../../src/store/hub/postgres.ts';
import { openSqlite } from '../../src/store/hub/sqlite.ts';
import { noPostgres, startPostgres } from '../sandbox/servers.ts';
import { caller, operator, personOn, sample, shiftedClock } from './support.ts';

// `scripts/make-hub-fixture.mjs` makes these.
const FIXTURES = readdirSync('tests/fixtures').filter((name) => name.startsWith('hub-'));

const RESTORE = {
  async sqlite(fixture, env) {
    const admin = await operator({ env });
    cpSync(join(fixture, 'hub.db'), join(admin.state, 'hub/hub.db'));
    return { admin, open: () => openSqlite(join(admin.state, 'hub')) };
  },
  async postgres(fixture, env) {
    const database = `postgres://app@127.0.0.1:${await startPostgres()}/postgres`;
    execFileSync('psql', ['-qX', '-v', 'ON_ERROR_STOP=1', '-f', join(fixture, 'hub.sql'), database]);
    return { admin: await operator({ database, env }), open: () => openPostgres(database, () => {}) };
  },
};

describe.each(FIXTURES)('%s', (name) => {
  test.each(noPostgres() ? ['sqlite'] : ['sqlite', 'postgres'])('opens whole on %s', async (engine) => {
    const fixture = join('tests/fixtures', name);
    const { made, tokens, members, requests, history } = JSON.parse(readFileSync(join(fixture, `${engine}.json`)));
    // History ages, so the hub's clock is put back to when the fixture was made.
    const { admin, open } = await RESTORE[engine](fixture, shiftedClock(made - Date.now()).env);
    // Together, as several processes may be the first to meet the old database.
    const [hub, listed] = await Promise.all([admin.serve(), admin.json('hub', 'list')]);
    expect(listed).toMatchObject(members);

    const [ann, phone, outsider] = [tokens.ann, tokens.annsPhone, tokens.outsider].map((key) => personOn(hub.url, key));
    expect([requests.length, history.length]).toEqual([1, 4]);
    expect(await ann.open()).toMatchObject(requests);
    expect(await ann.open()).toMatchObject([{ current: false }]);
    expect(await phone.history()).toMatchObject(history);
    expect([await outsider.open(), await outsider.history()]).toEqual([[], []]);

    const database = await open();
    const rows = await database.queries.selectFrom('requests').selectAll().orderBy('serial').execute();
    await database.close();
    const [review, answered] = rows.slice(-2);
    expect((await phone.answer(review.reference, 'no')).status).toBe(200);
    expect((await caller(hub.url, tokens.laptop)(`v1/gates/${review.source}/requests`)).body).toMatchObject([
      { reference: requests[0].request, digest: review.digest, answered: { answer: { choice: 'no' } } },
      { digest: answered.digest, answered: { person: 'ann@example.com', answer: { comment: 'Thank you' } } },
    ]);

    // A serial is never used again.
    await caller(hub.url, tokens.runner)('v1/gates/s/requests', sample(1, { expires: made + 3_600_000 }));
    await outsider.answer('call1', 'yes');
    expect((await outsider.history())[0].serial).toBeGreaterThan(answered.serial);

    const { id } = listed.tokens.find((token) => token.name === '鴨田');
    await admin.cli('hub', 'revoke', '--token', id);
    expect([listed.tokens.length, (await outsider.call('v1/history')).status]).toEqual([5, 401]);
    expect(hub.errors()).toBe('');
  });
});
