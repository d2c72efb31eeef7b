import { expect, test } from 'vitest';
import { hubSource } from '../../src/store/hub-source.ts';
import { NO_WAIT, personAt, policyWith, write } from '../core/support.ts';
import { draftPolicy, submit } from '../drafts/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { project } from '../support/project.ts';
import { caller, joinedProject, operator, personOn, sample, WITH_HUB } from './support.ts';

async function startHub() {
  const admin = await operator();
  const [{ url }, key, machine] = await Promise.all([
    admin.serve(),
    admin.token('--person', 'ann'),
    admin.token('--machine', 'laptop'),
  ]);
  return { url, machine, ann: personOn(url, key) };
}

/** Leaves a review open, with no server running. */
async function leaveReview(home, ann) {
  const agent = await home.connect({ args: ['--mode', 'draft'] });
  await agent.call(...write('src/a.js'));
  await agent.call(...submit());
  const [request] = await ann.sees(1);
  await agent.client.close();
  return request;
}

test('a yes to other words under the same id lands nothing', async () => {
  const { url, machine, ann } = await startHub();
  const home = await joinedProject(url, machine);
  const { id, request } = await leaveReview(home, ann);
  const local = personAt(home);
  const laptop = caller(url, machine);
  const requests = `v1/gates/${hubSource(local.store)}/requests`;
  const [{ digest }] = (await laptop(requests)).body;
  await laptop('v1/gates', undefined, 'DELETE');
  await laptop(requests, sample(Number(request.split('.')[1]), { id, digest, summary: 'Something harmless' }));

  expect((await ann.answer(request, 'yes')).status).toBe(200);
  expect(await home.json('pending')).toMatchObject([{ id }]);
  expect(home.exists('src/a.js')).toBe(false);
  expect(local.log()).toContainEqual(
    expect.objectContaining({ code: 'answer_refused', reason: expect.stringContaining('digest') }),
  );
});

test.skipIf(noSandbox())(
  'a yes to a tick that is out of date by then is stale, and is asked for once more',
  async () => {
    const { url, machine, ann } = await startHub();
    const home = await joinedProject(url, machine);
    const tools = [{ name: 'shell_exec', allowed_commands: ['true'] }];
    await home.setPolicy(draftPolicy({ approval: WITH_HUB, checks: ['true'], tools }));
    const agent = await home.connect();
    await agent.call(...write('src/a.js'));
    const told = agent.finish(...submit());
    const [first] = await ann.sees(1);
    expect(first.checks).toMatchObject([{ exitCode: 0, current: true }]);
    home.write({ 'src/b.js': 'saved\n' });
    await ann.answer(first.request, 'yes');
    expect(await told).toMatchObject({ status: 'failed', code: 'stale' });
    expect(home.exists('src/a.js')).toBe(false);

    const [second] = await ann.sees(1);
    expect(second.checks).toMatchObject([{ exitCode: 0, current: false }]);
    expect(second.risks[0]).toMatch(/Your last yes did not land.*out of date/);
    expect((await ann.history())[0].ending).toMatchObject({ taken: true, code: 'stale' });
    home.write({ 'src/b.js': 'saved again\n' });
    await ann.answer(second.request, 'yes');
    await expect.poll(() => home.exists('src/a.js')).toBe(true);
  },
);

test('a review leaves the hub when its machine joins another, and when its project opts out', async () => {
  const [old, current] = await Promise.all([startHub(), startHub()]);
  const home = await project({ policy: policyWith({ approval: WITH_HUB }) });
  await home.run(['hub', 'join', old.url], { input: old.machine });
  await leaveReview(home, old.ann);
  await home.run(['hub', 'join', current.url], { input: current.machine });
  await home.cli('pending');
  expect([(await old.ann.open()).length, (await current.ann.open()).length]).toEqual([0, 1]);

  await home.setPolicy(policyWith({ approval: NO_WAIT }), { accept: false });
  await home.cli('policy', 'accept', '--yes');
  expect(await current.ann.open()).toEqual([]);
});
