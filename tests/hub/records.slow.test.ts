import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { environmentFor } from '../../src/sandbox/environment.ts';
import { machineFor } from '../../src/sandbox/machine.ts';
import { allowPerson, findToken, revoke, saveMachine, saveToken } from '../../src/store/hub/members.ts';
import { heldRequests, openBodies, openRequest, saveAnswer, sweepRequests } from '../../src/store/hub/requests.ts';
import { openSqlite } from '../../src/store/hub/sqlite.ts';
import { scratch } from '../support/scratch.ts';

test('a sign-in expires, a revoked person saves no answer, and old history goes', async () => {
  const database = await openSqlite(scratch({}));
  onTestFinished(() => database.close());
  for (const name of ['ann', 'bob']) await allowPerson(database, name);
  await saveToken(database, { hash: 'live', kind: 'person', name: 'ann', expires: Date.now() + 600_000 });
  await saveToken(database, { hash: 'past', kind: 'person', name: 'ann', expires: Date.now() - 1 });
  expect([await findToken(database, 'live'), await findToken(database, 'past')]).toMatchObject([
    { name: 'ann' },
    undefined,
  ]);

  const origin = { machine: 'laptop', source: 's' };
  await saveMachine(database, { name: 'laptop', owner: null, reviewers: [] });
  const row = { id: 'a', reference: 'a.1', digest: '', expires: Date.now() + 600_000, heading: '{}', body: '{}' };
  await openRequest(database, { ...origin, ...row }, 1);
  const [request] = await openBodies(database, 'bob', {}, 1);
  await saveToken(database, { hash: 'bobs', kind: 'person', name: 'bob' });
  await revoke(database, { kind: 'person', name: 'bob' });
  const answer = (name, hash) => saveAnswer(database, request, { name, hash }, { choice: 'yes', answer: '{}' });
  expect([await answer('bob', 'bobs'), await answer('ann', 'live')]).toEqual([false, true]);

  await sweepRequests(database, Date.now() - 600_000);
  expect(await heldRequests(database, origin, 1)).toMatchObject([{ person: 'ann' }]);
  await sweepRequests(database, Date.now() + 1);
  expect(await heldRequests(database, origin, 1)).toEqual([]);
});

test("a command is given neither the machine's token nor the hub's database, even if the policy names their paths", () => {
  const folder = scratch({
    'state/hub.json': '',
    'state/hub/hub.db': '',
    'state/pond/a': '',
    'pond/a': '',
    'sdk/a': '',
  });
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('DUCKGATE_HUB_TOKEN', 'dummy');
  const paths = ['state', 'state/hub.json', 'state/hub', 'sdk'].map((path) => join(folder, path));
  const { mounts } = machineFor({
    root: join(folder, 'pond'),
    stateFolder: join(folder, 'state/pond'),
    paths,
    reach: 'offline',
  });
  expect(mounts.filter((path) => path.startsWith(folder))).toEqual([join(folder, 'sdk')]);
  expect(environmentFor([], 'network')).not.toHaveProperty('DUCKGATE_HUB_TOKEN');
});
