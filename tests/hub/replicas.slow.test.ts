import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { brief, personAt, write } from '../core/support.ts';
import { noPostgres, runPostgres } from '../sandbox/servers.ts';
import { follow, joinedProject, operator, outcomeOf, personOn } from './support.ts';

/** A load balancer at its plainest: each new connection goes to whichever replica `pick` gives. */
async function balancer(pick) {
  const server = createServer((client) =>
    pipeline(client, connect(new URL(pick().url).port, '127.0.0.1'), client, () => {}),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test.skipIf(noPostgres())(
  'two replicas and three gates lose nothing and run nothing twice, through a kill and a restart of PostgreSQL',
  { timeout: 240_000 },
  async () => {
    const postgres = await runPostgres();
    const admin = await operator({ database: `postgres://app@127.0.0.1:${postgres.port}/postgres` });
    const [one, two] = await Promise.all([admin.serve(), admin.serve()]);
    let inFront = one;
    const url = await balancer(() => inFront);
    const [annKey, bobKey] = [await admin.token('--person', 'ann'), await admin.token('--person', 'bob')];
    const [ann, bob] = [personOn(two.url, annKey), personOn(one.url, bobKey)];
    const gates = await Promise.all(
      ['a', 'b', 'c'].map(async (name) => {
        const home = await joinedProject(url, await admin.token('--machine', name));
        return { home, local: personAt(home), agent: await home.connect() };
      }),
    );
    // Two servers of one project both hear of each answer.
    await gates[0].home.connect();
    const askAll = (file) => Promise.all(gates.map(({ agent }) => agent.call(...write(`src/${file}`))));
    const outcomes = (asked) =>
      Promise.all(gates.map(async ({ agent }, at) => brief(await outcomeOf(agent, asked[at]))));
    async function approveAll(asked) {
      for (const { id } of asked) expect((await ann.answer(id, 'yes')).status).toBe(200);
      expect(await outcomes(asked)).toEqual(['done', 'done', 'done']);
      for (const [at, { local }] of gates.entries())
        expect(local.log(asked[at].id).map(({ status }) => status)).toEqual(['asked', 'answered', 'started', 'done']);
    }

    // Asked through one replica, and shown and answered through the other.
    const page = await follow(two.url, annKey, 'live');
    await expect.poll(() => page.lines.length).toBe(1);
    const first = await askAll('first');
    await expect.poll(() => page.lines.flatMap(({ opened = [] }) => opened).length).toBe(3);
    await approveAll(first);

    // Two people at once, on different replicas.
    const contested = await askAll('contested');
    await ann.sees(3);
    const replies = await Promise.all(
      contested.map(({ id }) => Promise.all([ann.answer(id, 'yes'), bob.answer(id, 'no')])),
    );
    const ended = await outcomes(contested);
    for (const [at, [fromAnn, fromBob]] of replies.entries()) {
      expect([fromAnn.status, fromBob.status].sort()).toEqual([200, 409]);
      const answers = gates[at].local.log(contested[at].id).filter(({ status }) => status === 'answered');
      expect([ended[at], ...answers.map(({ person }) => person)]).toEqual(
        fromAnn.status === 200 ? ['done', 'ann'] : ['declined', 'bob'],
      );
    }

    // Answered while the gates' replica is dead.
    const orphaned = await askAll('orphaned');
    await ann.sees(3);
    await one.stop('SIGKILL');
    const approved = approveAll(orphaned);
    await ann.sees(0);
    inFront = two;
    await approved;

    // Some are asked before the database stops, and some while it is away.
    const before = await askAll('before');
    await ann.sees(3);
    await postgres.stop('SIGQUIT');
    const during = await askAll('during');
    expect((await fetch(`${two.url}/healthz`)).status).toBe(503);
    expect(await ann.answer(before[0].id, 'yes')).toMatchObject({ status: 503, body: { code: 'store_unavailable' } });
    await postgres.start();
    await ann.sees(6);
    await approveAll(before);
    await approveAll(during);

    expect((await fetch(`${two.url}/healthz`)).status).toBe(200);
    await expect.poll(async () => (await ann.history()).filter(({ ending }) => ending?.taken).length).toBe(15);
    for (const { local } of gates) expect(local.log().filter(({ tool }) => tool === 'hub')).toEqual([]);

    // A replica still hears of a revocation after its database has been away.
    const bobPage = await follow(two.url, bobKey, 'live');
    await expect.poll(() => bobPage.lines.length).toBeGreaterThan(0);
    await admin.cli('hub', 'revoke', '--person', 'bob');
    await expect.poll(bobPage.hasEnded).toBe(true);
  },
);
