import { expect, onTestFinished, test } from 'vitest';
import { allowPerson, findToken, revokeMember, saveMachine, saveToken } from '../../src/store/hub/members.ts';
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
  await revokeMember(database, { kind: 'person', name: 'bob' });
  const answer = (person) => saveAnswer(database, request, { person, choice: 'yes', answer: '{}' });
  expect([await answer('bob'), await answer('ann')]).toEqual([false, true]);

  await sweepRequests(database, Date.now() - 600_000);
  expect(await heldRequests(database, origin, 1)).toMatchObject([{ person: 'ann' }]);
  await sweepRequests(database, Date.now() + 1);
  expect(await heldRequests(database, origin, 1)).toEqual([]);
});
