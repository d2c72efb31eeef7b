import { expect, test } from 'vitest';
import { hubSource } from '../../src/store/hub-source.ts';
import { NO_WAIT, personAt, policyWith, write } from '../core/support.ts';
import { submit } from '../drafts/support.ts';
import { project } from '../support/project.ts';
import { CLIENT, startProvider } from './provider.ts';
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

test('a sign-in finishes only in the tab that began it, and only for the very address that is listed', async () => {
  const provider = await startProvider();
  const admin = await operator({ env: { DUCKGATE_OIDC_SECRET: CLIENT.secret } });
  const { url } = await admin.serve('--oidc-issuer', provider.issuer, '--oidc-client', CLIENT.id);
  provider.admit(url);
  await admin.cli('hub', 'allow', 'kate@example.com');
  const call = caller(url, '');

  /** Follows the provider's redirects as a browser would, and gives what the page would send. */
  async function visitProvider(email) {
    let { url: next, verifier } = (await call('sign-in/start', {})).body;
    const cookies = [];
    while (!next.startsWith(`${url}/`)) {
      const address = next.includes('/interaction/') ? `${next}?${new URLSearchParams({ email })}` : next;
      const { headers } = await fetch(address, { redirect: 'manual', headers: { cookie: cookies.join('; ') } });
      cookies.push(...headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
      next = new URL(headers.get('location'), next).href;
    }
    return { search: new URL(next).search, verifier };
  }

  const [kate, kelvin] = [await visitProvider('Kate@example.com'), await visitProvider('\u212aate@example.com')];
  expect((await call('sign-in/finish', { ...kate, verifier: kelvin.verifier })).status).toBe(401);
  const otherState = kate.search.replace(/state=\w+/, 'state=other');
  expect((await call('sign-in/finish', { ...kate, search: otherState })).status).toBe(401);
  expect((await call('sign-in/finish', kelvin)).status).toBe(403);
  const { token } = (await call('sign-in/finish', kate)).body;
  expect(await personOn(url, token).open()).toEqual([]);
});
