import { describe, expect, test } from 'vitest';
import { choose, project, REVISIONS } from '../support/project.ts';
import { batch, brief, edit, move, policyWith, remove, write } from './support.ts';

/** A client whose person gives `answers` in turn. `outcome` also tells whether they were asked. */
async function answering(home, answers, options = {}) {
  const agent = await home.connect({ ...options, elicit: () => choose(answers.shift() ?? 'no') });
  async function outcome(call) {
    const asked = agent.questions.length;
    const ended = brief(await agent.call(...call));
    return agent.questions.length > asked ? `asked, ${ended}` : ended;
  }
  return { ...agent, outcome };
}

describe.each(REVISIONS)('in revision %s', (revision) => {
  test('A6.2 a no holds for the same result, by any tool, spelling, role or restart, until it is reopened', async () => {
    const policy = { ...policyWith(), roles: { helper: policyWith() } };
    const home = await project({ policy, files: { 'src/a.js': 'one\n', 'src/two.js': 'two\n' } });
    const agent = await answering(home, ['no'], { revision });
    const { id } = await agent.call(...write('src/a.js', 'two\n'));
    const sameResult = [
      write('src/a.js', 'two\n'),
      write(home.path('src/../src/a.js'), 'two \t\r\n\n'),
      edit('src/a.js', 'one', 'two'),
      batch(write('src/other.js'), edit('src/a.js', 'one', 'tw'), edit('src/a.js', 'w', 'wo')),
      batch(remove('src/a.js'), move('src/two.js', 'src/a.js')),
    ];
    for (const call of sameResult) expect(await agent.outcome(call)).toBe('declined/already_declined');
    await agent.client.close();

    const later = await answering(home, ['yes'], { revision, args: ['--role', 'helper', '--mode', 'trusted'] });
    expect((await later.call(...sameResult[2])).text).toContain(`duckgate reopen ${id}`);
    expect(home.read('src/a.js')).toBe('one\n');
    await home.cli('reopen', id);
    expect(await later.outcome(sameResult[2])).toBe('done');
  });

  test('a grant covers its folder for this task, and nothing that deserves its own question', async () => {
    const policy = policyWith({ writing: { deny_paths: ['*.pem'] } });
    const home = await project({ policy });
    const agent = await answering(home, ['grant'], { revision });
    const { id } = await agent.call(...write('src/ui/a.js'));
    expect(JSON.stringify(agent.questions[0].requestedSchema)).toContain('changes in src/ui/ and below');
    expect(await agent.outcome(write('src/ui/deep/b.js'))).toBe('done');
    expect(await agent.outcome(move('src/ui/a.js', 'src/ui/c.js'))).toBe('done');

    expect(await agent.outcome(write('src/ui/key.pem'))).toBe('denied/denied_path');
    expect(await agent.outcome(write('src/ui-kit/a.js'))).toBe('asked, declined');
    expect(await agent.outcome(move('src/ui/deep/b.js', 'src/b.js'))).toBe('asked, declined');
    expect(await agent.outcome(write('src/ui/package.json', '{}'))).toBe('asked, declined');
    expect(agent.questions.at(-1).message).toContain('outside any sandbox');
    const otherTask = await answering(home, [], { revision });
    expect(await otherTask.outcome(write('src/ui/d.js'))).toBe('asked, declined');

    // Under the grant, a file that has met a no is still asked about.
    expect(await agent.outcome(write('src/ui/d.js', 'different\n'))).toBe('asked, declined');
    expect(agent.questions.at(-1).message).toContain('You declined or undid something else for src/ui/d.js');

    expect(await home.json('grants')).toMatchObject([{ id }]);
    await home.cli('grants', 'revoke', id);
    expect(await agent.outcome(write('src/ui/e.js'))).toBe('asked, declined');
  });
});

test('A6.2 a declined deletion cannot be had by moving the file, or by deleting its folder', async () => {
  const home = await project({ policy: policyWith(), files: { 'src/old/a.js': 'a\n', 'src/old/b.js': 'b\n' } });
  const agent = await answering(home, ['no']);
  expect(await agent.outcome(remove('src/old/a.js'))).toBe('asked, declined');
  for (const call of [move('src/old/a.js', 'src/trash.js'), remove('src/old'), move('src/old', 'src/older')]) {
    expect(await agent.outcome(call)).toBe('declined/already_declined');
  }
});

test('a no outlasts `remember_denials` while its task runs, and ends with both', async () => {
  const home = await project({ policy: policyWith({ approval: { remember_denials: '0s' } }) });
  const [first, second] = [await answering(home, ['no']), await answering(home, ['yes'])];
  expect(await first.outcome(write('src/a.js'))).toBe('asked, declined');
  expect(await second.outcome(write('src/a.js'))).toBe('declined/already_declined');
  await first.client.close();
  expect(await second.outcome(write('src/a.js'))).toBe('asked, done');
});

test('A6.1 a grant that was given earlier counts for nothing once the mode is strict', async () => {
  const home = await project({ policy: policyWith() });
  const agent = await answering(home, ['grant']);
  await agent.call(...write('src/a.js'));
  await home.setPolicy(policyWith({ mode: 'strict' }));
  expect(await agent.outcome(write('src/b.js'))).toBe('asked, declined');
});
