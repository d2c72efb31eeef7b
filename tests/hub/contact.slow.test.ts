import { expect, test } from 'vitest';
import { personAt, policyWith, write } from '../core/support.ts';
import { submit } from '../drafts/support.ts';
import { noPostgres, startPostgres } from '../sandbox/servers.ts';
import { caller, follow, joinedProject, operator, personOn, sample, shiftedClock, WITH_HUB } from './support.ts';

async function setUp(options = {}) {
  const admin = await operator(options);
  const [{ url }, key, machine] = await Promise.all([
    admin.serve(),
    admin.token('--person', 'ann'),
    admin.token('--machine', 'laptop'),
  ]);
  const ann = personOn(url, key);
  return { admin, url, key, machine, ann, first: async () => (await ann.open())[0] };
}

test('a gate that falls silent is no longer current, though its connection stays open', async () => {
  const clock = shiftedClock();
  const { url, key, machine, first } = await setUp({ env: clock.env });
  const laptop = caller(url, machine);
  const page = await follow(url, key, 'live');
  const told = () => page.lines.flatMap((line) => line.opened ?? line.requests).findLast(({ id }) => id === 'call1');
  await follow(url, machine, 'v1/gates/s/news');
  await laptop('v1/gates/s/requests', sample(1));
  await expect.poll(told).toMatchObject({ current: true });
  const { heard } = await first();

  // Another project of the machine says nothing for this one. Its request is past its time, which wakes the sweeper.
  clock.shift(61_000);
  await laptop('v1/gates/other/requests', sample(2, { expires: Date.now() }));
  expect(await first()).toMatchObject({ current: false, heard });
  await expect.poll(told).toMatchObject({ current: false, heard });
  await laptop('v1/gates/s/requests');
  await expect.poll(told).toMatchObject({ current: true });
});

test.skipIf(noPostgres())('a review is current on every replica while any process of its project listens', async () => {
  const { admin, machine, ann, first } = await setUp({
    database: `postgres://app@127.0.0.1:${await startPostgres()}/postgres`,
  });
  const home = await joinedProject((await admin.serve()).url, machine, { mode: 'draft' });
  const [drafter, other] = [await home.connect(), await home.connect()];
  await drafter.call(...write('src/a.js'));
  await drafter.call(...submit());
  await ann.sees(1);
  await drafter.client.close();
  await admin.serve();

  // Nothing happens now but the beat.
  const soon = Date.now() + 5000;
  await expect.poll(async () => Date.parse((await first()).heard), { timeout: 60_000 }).toBeGreaterThan(soon);
  expect((await first()).current).toBe(true);
  process.kill(other.transport.pid, 'SIGKILL');
  await expect.poll(first).toMatchObject({ current: false });
});

test('History follows a call to its end, and says so when its server dies first', async () => {
  const { url, machine, ann } = await setUp();
  const home = await joinedProject(url, machine);
  const policy = policyWith({ approval: WITH_HUB });
  policy.allowed_tools.push({ name: 'shell_exec', allowed_commands: ['sleep *', 'true'] });
  await home.setPolicy(policy);
  const agent = await home.connect();
  const ending = async () => (await ann.history())[0]?.ending;

  await agent.call('shell_exec', { command: 'true', purpose: 'Try' });
  await ann.sees(1);
  await personAt(home).answer('yes');
  await expect.poll(ending).toEqual({ state: 'approved', taken: false, status: 'done' });

  await agent.call('shell_exec', { command: 'sleep 60', purpose: 'Rest' });
  await ann.answer((await ann.sees(1))[0].id, 'yes');
  await expect.poll(ending).toEqual({ state: 'approved', taken: true, running: true });
  process.kill(agent.transport.pid, 'SIGKILL');
  await expect.poll(async () => (await ann.history())[0].current).toBe(false);
  await home.cli('pending');
  expect(await ending()).toEqual({ state: 'approved', taken: true, status: 'failed', code: 'server_gone' });
  expect(personAt(home).log()).not.toContainEqual(expect.objectContaining({ tool: 'hub' }));
});
