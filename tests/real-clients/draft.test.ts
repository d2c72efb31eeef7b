import { describe, expect, test } from 'vitest';
import { CLIENTS } from './clients.ts';
import { cannotJail } from './jail.ts';
import { workplace } from './session.ts';

describe.skipIf(cannotJail).each(['claude', 'codex'])('%s', (name) => {
  const { gate } = CLIENTS[name];

  test('a task of 20 edits and 10 commands, commit included, asks once', async () => {
    const place = workplace(name, { runsCommands: true });
    const { git, duckgate } = place;
    git('config', 'user.name', 'Test');
    git('config', 'user.email', 'test@example.com');
    git('switch', '--quiet', '--create', 'ducks');
    git('add', 'src');
    git('commit', '--quiet', '--message', 'Start');
    duckgate('init', '--preset', 'daily', '--client', name, '--yes');
    const model = await place.headless();
    const call = (tool, args) => model.call(gate(tool, { ...args, purpose: 'Count the ducks' }));

    for (let duck = 1; duck <= 10; duck++) {
      const counting = {
        path: 'src/greeting.txt',
        old_text: duck === 1 ? 'Hello' : `count ${duck - 1}`,
        new_text: `count ${duck}`,
      };
      expect(await call('fs_edit', counting)).toContain('Done: changed');
      expect(await call('fs_write', { path: `src/duck-${duck}.txt`, content: `Quack ${duck}\n` })).toContain('Done: ');
      const command = `echo "$(cut -d' ' -f1,2 src/greeting.txt), files $(ls src/duck-* | wc -l)"`;
      expect(await call('shell_exec', { command })).toContain(`count ${duck}, files ${duck}`);
    }
    expect([place.read('src/greeting.txt'), place.read('src/duck-1.txt')]).toEqual([
      'Hello from the pond\n',
      undefined,
    ]);

    const submitted = model.call(gate('submit', { summary: 'Ten ducks', message: 'Count ten ducks' }));
    await expect.poll(place.pending).toMatchObject([{ tool: 'submit', summary: expect.stringContaining('11 files') }]);
    duckgate('approve', place.pending()[0].id);
    expect(await submitted).toContain('applied');
    expect(place.read('src/greeting.txt')).toBe('count 10 from the pond\n');
    expect(git('log', '-1', '--format=%s', '--shortstat')).toMatch(/^Count ten ducks\s+11 files changed/);

    const rows = duckgate('log', '--json')
      .trim()
      .split('\n')
      .map((row) => JSON.parse(row));
    expect(rows.filter(({ status }) => status === 'asked')).toMatchObject([{ tool: 'submit' }]);
    expect(rows.filter(({ tool, status }) => tool === 'shell_exec' && status === 'done')).toHaveLength(10);
  });
});
