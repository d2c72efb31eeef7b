import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { brief, NO_WAIT, personAt } from '../core/support.ts';
import { plainGit } from '../git/repository.ts';
import { project } from '../support/project.ts';
import { anyCommand, gated, noSandbox, project as repository } from './gated.ts';

describe.skipIf(noSandbox())('a command that waits for its answer', () => {
  const policy = ({ rule = {}, shell = {}, ...top } = {}) => ({
    approval: NO_WAIT,
    ...top,
    allowed_tools: [{ name: 'shell_exec', allowed_commands: [{ command: 'true', ...rule }], ...shell }],
  });

  test('is stale if the policy would now run it in any other way, and runs if not', async () => {
    const home = await project({ policy: policy(), env: { TOKEN: 'x' } });
    const [agent, person] = [await home.connect(), personAt(home)];
    const cases = [
      [{ rule: { network: true } }, 'failed/stale'],
      [{ shell: { env: ['TOKEN'] } }, 'failed/stale'],
      [{ shell: { read_project: true } }, 'failed/stale'],
      [{ shell: { toolchain_paths: ['/opt'] } }, 'failed/stale'],
      [{ shell: { output_paths: ['dist/**'] } }, 'failed/stale'],
      [{ sandbox: 'off' }, 'failed/stale'],
      [{ rule: { command: 'false' } }, 'denied/not_allowed'],
      [{ shell: { deny_commands: ['rm'] }, language: 'en' }, 'done'],
    ];
    for (const [change, expected] of cases) {
      await home.setPolicy(policy());
      const { id } = await agent.call('shell_exec', { command: 'true', purpose: 'Try' });
      await home.setPolicy(policy(change));
      const { question } = person.open().find((request) => request.id === id);
      expect(question.scope.en).toContain('no network');
      await home.cli('approve', id);
      expect(brief(await agent.finish('wait', { id })), JSON.stringify(change)).toBe(expected);
    }
  });
});

describe.skipIf(noSandbox())('what a command leaves', () => {
  test('a tracked file moves with its folder, though an ignore rule matches it', async () => {
    const files = { '.gitignore': '*.log\nnode_modules\n', 'src/fx/in.txt': 'in\n', 'src/plain.txt': 'plain\n' };
    const tracked = {
      'src/fx/want.log': 'want\n',
      'src/fx/edited.log': 'old\n',
      'src/fx/node_modules/dep.js': 'dep\n',
    };
    const root = repository({ ...files, ...tracked }, anyCommand());
    plainGit(root, 'add', '--force', ...Object.keys(tracked));
    const gate = await gated(root);
    const script =
      'cd src; mv fx moved; echo more >> moved/edited.log; mv plain.txt plain.log; echo noise > moved/run.log';
    expect(brief(await gate.run(script))).toBe('done');
    const moved = ['moved/want.log', 'moved/edited.log', 'moved/node_modules/dep.js', 'plain.log'];
    expect(moved.map((path) => gate.read(`src/${path}`))).toEqual(['want\n', 'old\nmore\n', 'dep\n', 'plain\n']);
    expect(['src/fx', 'src/moved/run.log'].filter((path) => existsSync(join(root, path)))).toEqual([]);
  });

  test('the log names the output that was kept and removed', async () => {
    const gate = await gated(repository({ '.gitignore': 'dist\n', 'dist/old': '' }, anyCommand()));
    const { id } = await gate.run('rm dist/old; echo > dist/new');
    const named = expect.objectContaining({ output_kept: ['dist/new'], output_removed: ['dist/old'] });
    expect(personAt(gate).log(id).slice(-2)).toEqual([named, named]);
  });
});
