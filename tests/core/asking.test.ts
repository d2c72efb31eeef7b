import { describe, expect, test } from 'vitest';
import { choose, project, REVISIONS } from '../support/project.ts';

const policy = {
  allowed_tools: [
    { name: 'fs_read', paths: ['src/**'] },
    { name: 'fs_write', paths: ['src/**'] },
  ],
};

describe.each(REVISIONS)('in revision %s', (revision) => {
  test('A2.1 A2.5 a write is asked about in the client, and lands on a yes', async () => {
    const home = await project({ policy, files: { 'src/a.js': 'one\n' } });
    const agent = await home.connect({ revision, elicit: () => choose('yes') });
    expect(await agent.call('fs_read', { path: 'src/a.js' })).toMatchObject({ status: 'done', text: 'one\n' });
    expect(agent.questions).toEqual([]);

    const outcome = await agent.call('fs_edit', {
      path: 'src/a.js',
      old_text: 'one',
      new_text: 'two',
      purpose: 'Count on',
    });
    expect(outcome).toMatchObject({ status: 'done', isError: false });
    expect(agent.questions[0].message).toMatch(/^May I edit src\/a\.js\?/);
    expect(home.read('src/a.js')).toBe('two\n');
  });

  test('A2.4 A6.2 a no from another terminal stops the write, and it is not asked again', async () => {
    const home = await project({ policy });
    const agent = await home.connect({ revision });
    const write = { path: 'src/new/b.js', content: 'b\n', purpose: 'Add b' };
    const outcome = agent.finish('fs_write', write);
    await home.cli('deny', (await home.request()).id, '-m', 'Not yet');
    expect(await outcome).toMatchObject({
      status: 'declined',
      isError: false,
      text: expect.stringContaining('Not yet'),
    });
    expect(await agent.call('fs_write', write)).toMatchObject({ status: 'declined', code: 'already_declined' });
    expect(home.exists('src')).toBe(false);
  });
});
