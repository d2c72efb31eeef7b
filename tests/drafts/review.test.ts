import { expect, test } from 'vitest';
import { brief, edit, move, read, remove, snapshot, write } from '../core/support.ts';
import { draftProject, reviewed } from './support.ts';

test('the agent works unasked, nothing changes until one yes, and one undo takes it all back', async () => {
  const home = await draftProject({ 'src/a.js': 'one\n', 'src/b.js': 'b\n', 'src/old/c.js': 'c\n' });
  const start = snapshot(home.root);
  const agent = await home.connect();
  for (const [call, text] of [
    [edit('src/a.js', 'one', 'two'), expect.stringMatching(/^Done: changed src\/a.js.\nYour changes are in a draft/)],
    [write('src/new/d.js', 'two more\n'), 'Done: changed src/new/d.js.'],
    [move('src/b.js', 'src/lib/b.js'), 'Done: changed src/lib/b.js.'],
    [remove('src/old'), 'Done: deleted src/old/c.js.'],
  ]) {
    expect(await agent.call(...call)).toMatchObject({ status: 'done', text });
  }
  expect((await agent.call(...read('src/a.js'))).text).toContain('two');
  expect(brief(await agent.call(...read('src/old/c.js')))).toBe('failed/not_found');
  expect((await agent.call('fs_list', { path: 'src' })).text).not.toContain('old');
  expect((await agent.call('fs_search', { query: 'two' })).text).toMatch(/a\.js.*d\.js/s);
  expect(snapshot(home.root)).toEqual(start);

  expect(await reviewed(home, agent)).toMatchObject({ status: 'done' });
  expect([home.read('src/a.js'), home.read('src/lib/b.js'), home.exists('src/old')]).toEqual(['two\n', 'b\n', false]);
  await home.cli('undo', '--yes');
  expect(snapshot(home.root)).toEqual(start);
});
