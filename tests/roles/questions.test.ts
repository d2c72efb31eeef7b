import { describe, expect, test } from 'vitest';
import { addBareRemote, GIT_ENV, plainGit, startRepository } from '../git/repository.ts';
import { missing } from '../support/programs.ts';
import { choose, project } from '../support/project.ts';

const policy = {
  allowed_tools: [
    { name: 'fs_read', paths: ['src/**'] },
    { name: 'fs_write', paths: ['src/**'], max_files: 30 },
    { name: 'shell_exec', allowed_commands: ['*'] },
    { name: 'git', allowed_operations: ['status', 'diff', 'branch', 'commit', 'push'] },
  ],
};

describe.skipIf(missing('bwrap', 'sudo apt-get install bubblewrap'))('under one granted handoff', () => {
  test('G6 20 edits and 10 commands ask once, plus once for each git write', async () => {
    const home = await project({ policy, files: { 'src/index.js': '// start\n' }, env: GIT_ENV });
    const remote = addBareRemote(startRepository(home.root));
    const [root, worker] = await Promise.all([
      home.connect({ args: ['--role', 'root_planner'], elicit: () => choose('grant') }),
      home.connect({ elicit: () => choose('yes') }),
    ]);
    async function work(tool, args) {
      const outcome = await worker.finish(tool, { ...args, purpose: 'Build the parts' });
      expect(outcome.status, outcome.text).toBe('done');
      return outcome;
    }

    const { task_id: id } = await root.finish('handoff', { to: 'worker', goal: 'Ten parts', paths: ['src/**'] });
    await worker.call('task_accept', { id });
    await work('git', { operation: 'branch', branch: 'parts' });
    // Each in a folder and with a command of its own, so that no narrower grant would do.
    for (let part = 0; part < 10; part++) {
      const path = `src/part${part}/value.txt`;
      await work('fs_write', { path, content: 'draft\n' });
      await work('fs_edit', { path, old_text: 'draft', new_text: `value ${part}` });
      expect((await work('shell_exec', { command: `grep 'value ${part}' ${path}` })).exit_code).toBe(0);
    }
    await work('git', { operation: 'diff' });
    await work('git', { operation: 'commit', message: 'Add ten parts' });
    await work('git', { operation: 'push' });
    expect((await worker.finish('task_report', { summary: 'Pushed' })).status).toBe('done');

    const asked = await home.jsonLines('log', '--status', 'asked');
    expect(asked.map(({ tool }) => tool).sort()).toEqual(['git', 'git', 'git', 'handoff']);
    expect([root.questions.length, worker.questions.length]).toEqual([1, 3]);
    expect(plainGit(remote, 'show', 'parts:src/part9/value.txt')).toBe('value 9');
  });
});
