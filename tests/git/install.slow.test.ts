import { describe, expect, test } from 'vitest';
import { brief } from '../core/support.ts';
import { submit } from '../drafts/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { workplace } from './workplace.ts';

const FILES = {
  'package.json': '{}\n',
  'package-lock.json': '{}\n',
  'add.sh': 'echo "$1" | tee -a package.json >> package-lock.json\n',
};

async function afterAnInstall(mode) {
  const install = { command: 'sh add.sh *', write_paths: ['package.json', 'package-lock.json'] };
  const allowed_tools = [
    { name: 'fs_read', paths: ['**'] },
    { name: 'fs_write', paths: ['src/**'], deny_paths: ['package-lock.json'] },
    { name: 'shell_exec', allowed_commands: [install], ask: 'never' },
    { name: 'git', allowed_operations: ['commit', 'branch', 'show', 'fetch', 'merge', 'push'] },
  ];
  const place = await workplace({ policy: { mode, allowed_tools }, files: FILES });
  place.own('switch', '--quiet', '--create', 'work');
  const run = (command) => place.agent.finish('shell_exec', { command, purpose: 'Add a package' });
  expect(brief(await run('sh add.sh left-pad'))).toBe('done');
  return { ...place, run };
}

describe.skipIf(noSandbox())("an install's manifest and lock file", () => {
  test('are committed as the install left them, and not once someone else has changed them', async () => {
    const place = await afterAnInstall('trusted');
    const first = await place.git('commit', { message: 'Add', paths: ['package.json'] });
    expect(first.text).toMatch(/Committed.*uncommitted after an install: package-lock\.json/);
    expect(brief(await place.git('commit', { message: 'Lock' }))).toBe('done');
    expect(place.own('status', '--porcelain')).toBe('');
    place.write({ 'package-lock.json': 'mine\n' });
    expect(brief(await place.git('commit', { message: 'More', paths: ['package-lock.json'] }))).toBe(
      'failed/nothing_to_commit',
    );
  });

  test('are committed by the submit that the denial of a git command leads to', async () => {
    const place = await afterAnInstall('draft');
    const callsIn = async (command) =>
      (await place.run(command)).text.match(/\{.*?\}/g)?.map((call) => JSON.parse(call));
    expect(await callsIn('git show HEAD~3')).toEqual([{ operation: 'show', ref: 'HEAD~3' }]);
    expect(await callsIn('git pull origin main')).toMatchObject([
      { operation: 'fetch' },
      { operation: 'merge', ref: 'origin/main' },
    ]);
    for (const command of ['git push origin main', 'git rebase main'])
      expect((await place.run(command)).text).toContain('there is no `git` tool call');

    const [call] = await callsIn('git add -A && git commit -m "Add left-pad"');
    const [named] = (await place.agent.finish('git', call)).text.match(/\{.*\}/);
    const args = { ...JSON.parse(named), branch: 'deps' };
    expect(brief(await place.asked(place.agent.finish(...submit(args))))).toBe('done');
    expect(place.own('show', '--format=%s', '--name-only', 'deps')).toBe(
      'Add left-pad\n\npackage-lock.json\npackage.json',
    );
  });
});
