import { describe, expect, test } from 'vitest';
import { gateFor } from '../../src/tools/index.ts';
import { choose, project, REVISIONS } from '../support/project.ts';
import { brief, edit, isAlive, NO_WAIT, openProject, personAt, policyWith, write } from './support.ts';

const files = { 'src/a.js': 'count\n' };
// Carried out twice, this would show.
const append = edit('src/a.js', 'count', 'count+');
const never = () => new Promise(() => {});

describe.each(REVISIONS)('in revision %s', (revision) => {
  test('A2.3 A7.4 a slow person: the call is pending, a repeat joins it, and a yes runs it once', async () => {
    const home = await project({ policy: policyWith({ approval: NO_WAIT }), files });
    const agent = await home.connect({ revision });
    const { id, ...first } = await agent.call(...append);
    expect(first).toMatchObject({ status: 'pending', isError: false });
    expect(first.text).toMatch(new RegExp(`^Not done yet.*duckgate approve ${id}`));
    expect(await agent.call('fs_edit', { ...append[1], purpose: 'Other words' })).toMatchObject({ id });
    expect(await agent.call('wait', { id })).toMatchObject({ id, status: 'pending' });
    expect(await home.json('pending')).toMatchObject([
      {
        id,
        tool: 'fs_edit',
        role: 'worker',
        risk: 'high',
        purpose: 'Tidy up',
        preview: expect.stringMatching(/\+count\+/),
      },
    ]);

    // The agent does not have to be listening.
    await home.cli('approve', id);
    await expect.poll(() => home.read('src/a.js')).toBe('count+\n');
    // The file is in place a moment before the call has ended.
    await expect.poll(() => agent.call(...append)).toMatchObject({ id, status: 'done' });
    expect(await agent.call('wait', { id })).toMatchObject({ id, status: 'done' });
    expect(home.read('src/a.js')).toBe('count+\n');

    expect(await home.run(['deny', id])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/already approved/),
    });
    expect(brief(await agent.call('wait', { id: 'nonsense' }))).toBe('failed/unknown_id');
    const steps = personAt(home).log(id);
    expect(steps.map(({ status }) => status)).toEqual(['asked', 'answered', 'started', 'done']);
  });

  test('A6.1 a form that is cancelled, declined, empty or garbled is no answer', async () => {
    const replies = [
      { action: 'cancel' },
      { action: 'decline' },
      { action: 'accept', content: {} },
      { action: 'accept', content: { answer: true } },
      { action: 'accept', content: { answer: 'YES', comment: 'yes' } },
      { action: 'decline', content: { answer: 'yes' } },
    ];
    const home = await project({ policy: policyWith({ approval: { wait: '100ms' } }) });
    const person = personAt(home);
    const agent = await home.connect({ revision, elicit: () => replies[agent.questions.length - 1] });
    for (const index of replies.keys()) {
      expect(brief(await agent.call(...write(`src/${index}.js`)))).toBe('pending');
      await expect.poll(() => agent.questions.length).toBe(index + 1);
    }
    await agent.tools();
    expect(person.open()).toHaveLength(replies.length);
    expect(home.exists('src')).toBe(false);

    const { id } = await person.answer('yes');
    expect(brief(await agent.finish('wait', { id }))).toBe('done');
    expect(agent.questions).toHaveLength(replies.length);
  });

  test('A2.4 the first answer wins: a yes in the client comes too late after a no in the inbox', async () => {
    const home = await project({ policy: policyWith(), files });
    const person = personAt(home);
    const elicit = () => person.answer('no').then(() => choose('yes'));
    const agent = await home.connect({ revision, elicit });
    expect(brief(await agent.finish(...append))).toBe('declined');
    expect(home.read('src/a.js')).toBe('count\n');
  });

  test('a request that nobody answers expires, which is not a no', async () => {
    const home = await project({ policy: policyWith({ approval: { expire: '100ms' } }), files });
    const agent = await home.connect({ revision });
    const { id, ...outcome } = await agent.call(...append);
    expect(outcome).toMatchObject({
      status: 'expired',
      isError: false,
      text: expect.stringMatching(/^Not done.*not a no/),
    });
    expect(await home.run(['approve', id])).toMatchObject({ status: 1, stderr: expect.stringMatching(/expired/) });
    const again = await agent.call(...append);
    expect(again.status).toBe('expired');
    expect(again.id).not.toBe(id);
    expect(home.read('src/a.js')).toBe('count\n');
  });

  test('a cancelled call withdraws its request, and so does a client that goes away', async () => {
    const home = await project({ policy: policyWith(), files });
    const person = personAt(home);
    const agent = await home.connect({ revision });
    const cancelling = new AbortController();
    const cancelled = agent.call(...append, { signal: cancelling.signal }).catch(() => 'cancelled');
    const { id } = await person.next();
    cancelling.abort();
    expect(await cancelled).toBe('cancelled');
    await expect.poll(() => person.log(id).at(-1).status).toBe('withdrawn');
    expect(await home.run(['approve', id])).toMatchObject({ status: 1, stderr: expect.stringMatching(/withdrawn/) });

    agent.call(...append).catch(() => {});
    const second = await person.next();
    const { pid } = agent.transport;
    await agent.client.close();
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(person.log(second.id).at(-1).status).toBe('withdrawn');
    expect(home.read('src/a.js')).toBe('count\n');
  });

  test('A6.1 `approval.channels` says where an answer counts', async () => {
    const home = await project({ policy: policyWith({ approval: { ...NO_WAIT, channels: 'inbox' } }), files });
    const eager = await home.connect({ revision, elicit: () => choose('yes') });
    expect(brief(await eager.call(...append))).toBe('pending');
    expect(eager.questions).toEqual([]);
    await eager.client.close();

    await home.setPolicy(policyWith({ approval: { channels: 'client' } }));
    const thinking = await home.connect({ revision, elicit: never });
    thinking.call(...append).catch(() => {});
    const { id } = await personAt(home).next();
    expect(await home.run(['approve', id])).toMatchObject({ status: 1, stderr: expect.stringMatching(/channels/) });
    const formless = await home.connect({ revision });
    expect(brief(await formless.call(...append))).toBe('denied/approval_failed');
    expect(home.read('src/a.js')).toBe('count\n');
  });

  test('A2.5 a yes covers only what was shown: a file or policy that changed meanwhile stops it', async () => {
    const home = await project({ policy: policyWith(), files });
    const meanwhile = [
      () => home.write({ 'src/a.js': 'count, by hand\n' }),
      () => home.write({ 'src/b.js': 'by hand\n' }),
      () => home.setPolicy(policyWith({ deny_paths: ['c.js'] }), { accept: false }),
    ];
    const elicit = async () => {
      await meanwhile.shift()();
      return choose('yes');
    };
    const agent = await home.connect({ revision, elicit });
    expect(brief(await agent.call(...append))).toBe('failed/stale');
    expect(brief(await agent.call(...write('src/b.js')))).toBe('failed/stale');
    expect(brief(await agent.call(...write('src/c.js')))).toBe('denied/denied_path');
    expect([home.read('src/a.js'), home.read('src/b.js')]).toEqual(['count, by hand\n', 'by hand\n']);
    expect(home.exists('src/c.js')).toBe(false);
  });
});

test('a 2025 client’s dialog still counts after the call has returned pending', async () => {
  const home = await project({ policy: policyWith({ approval: NO_WAIT }), files });
  let answer;
  const agent = await home.connect({ elicit: () => new Promise((resolve) => (answer = resolve)) });
  const { id, status } = await agent.call(...append);
  expect(status).toBe('pending');
  await expect.poll(() => agent.questions.length).toBe(1);
  answer(choose('yes'));
  expect(brief(await agent.finish('wait', { id }))).toBe('done');
  expect(home.read('src/a.js')).toBe('count+\n');
});

test('a request that is withdrawn while another process writes the store holds nothing up', async () => {
  const home = await project({ policy: policyWith({ approval: NO_WAIT }) });
  const gate = gateFor(openProject(home));
  const { id } = await gate.call(...write('src/a.js'));
  const { store, log } = personAt(home);
  // Were the gate to block on this lock, the line that lets go of it could never run.
  store.run('BEGIN IMMEDIATE');
  const closed = gate.close();
  await new Promise(setImmediate);
  store.run('COMMIT');
  await closed;
  expect(log(id).map(({ status }) => status)).toEqual(['asked', 'withdrawn']);
  expect(store.get('SELECT state FROM requests').state).toBe('withdrawn');
});
