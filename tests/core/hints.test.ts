import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test('a command that a file tool would do is denied with the name of that tool, if the role has it', async () => {
  const policy = 'allowed_tools: [{ name: fs_read, paths: [src] }, { name: shell_exec, allowed_commands: [npm test] }]';
  const agent = await (await project({ policy })).connect();
  const denial = async (command) => (await agent.call('shell_exec', { command, purpose: 'Look' })).text;
  expect(await denial('grep -r duck src')).toContain('`fs_search` tool');
  expect(await denial('mv src/a src/b')).toMatch(/Allowed: npm test\.$/);
});
