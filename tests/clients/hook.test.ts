import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLI, project } from '../support/project.ts';
import { storeFile } from '../support/store.ts';

const policy = {
  allowed_tools: [{ name: 'fs_read', paths: ['src/**'] }],
  servers: { db: { command: 'db-server' } },
  roles: { analyst: { allowed_tools: [{ name: 'mcp', server: 'db', tools: ['run-sql'] }] } },
  client_tools: ['WebSearch'],
};

const CLIENTS = {
  claude: { prefix: 'mcp__duckgate__', shell: 'Bash', todo: 'TodoWrite', proxied: 'db__run-sql' },
  codex: { prefix: 'mcp__duckgate__', shell: 'Bash', todo: 'update_plan', proxied: 'db__run_sql' },
  gemini: { prefix: 'mcp_duckgate_', shell: 'run_shell_command', todo: 'write_todos', proxied: 'db__run-sql' },
  opencode: { prefix: 'duckgate_', shell: 'bash', todo: 'todowrite', proxied: 'db__run-sql' },
};

/** The reason for blocking, read as the client reads it; `undefined` when the call passes. */
async function refusal(here, client, tool, more = {}, options = {}) {
  const input = JSON.stringify({ cwd: here.root, tool_name: tool, tool_input: {}, ...more });
  const { status, stdout, stderr } = await here.run(['hook', client], { input, ...options });
  if (status === 2) return stderr;
  expect(status).toBe(0);
  if (stdout === '') return undefined;
  const { decision, reason, hookSpecificOutput: specific } = JSON.parse(stdout);
  expect(client === 'gemini' ? decision : specific.permissionDecision).toBe('deny');
  return reason ?? specific.permissionDecisionReason;
}

test.each(Object.entries(CLIENTS))('A6.1: for %s, only exact and listed names pass', async (client, names) => {
  const here = await project({ policy });
  const { prefix, shell, todo, proxied } = names;
  for (const tool of [`${prefix}fs_write`, prefix + proxied, todo, 'WebSearch']) {
    expect(await refusal(here, client, tool), tool).toBeUndefined();
  }
  expect(await refusal(here, client, shell)).toContain(`${prefix}shell_exec`);
  for (const tool of [`${prefix}other__fs_write`, `${prefix}db__drop`, 'fs_write', 'constructor']) {
    expect(await refusal(here, client, tool), tool).toContain('client_tools');
  }
});

test('every tool that the server lists passes', async () => {
  const allowed_tools = [
    ...['fs_read', 'fs_write'].map((name) => ({ name, paths: ['**'] })),
    { name: 'shell_exec', allowed_commands: ['ls'] },
    { name: 'git', allowed_operations: ['status'] },
    'pr_create',
  ];
  const here = await project({ policy: { allowed_tools } });
  const agents = await Promise.all(['worker', 'root_planner'].map((role) => here.connect({ args: ['--role', role] })));
  const tools = new Set((await Promise.all(agents.map((agent) => agent.tools()))).flat());
  expect(tools).toContain('fs_read');
  for (const tool of tools) expect(await refusal(here, 'claude', `mcp__duckgate__${tool}`), tool).toBeUndefined();
});

test("A6.1: another server's tool does not pass for being spelled like ours", async () => {
  const here = await project({ policy });
  const from = (server_name) => refusal(here, 'gemini', 'mcp_duckgate_fs_read', { mcp_context: { server_name } });
  expect(await from('duckgate')).toBeUndefined();
  expect(await from('duckgate_fs')).toContain('did not run');
});

test('A6.1: a sub-agent passes, unless it would make a worktree', async () => {
  const here = await project({ policy });
  expect(await refusal(here, 'claude', 'Agent', { tool_input: { prompt: 'Look' } })).toBeUndefined();
  expect(await refusal(here, 'claude', 'Agent', { tool_input: { isolation: 'worktree' } })).toContain('isolation');
});

test('A6.4: an edit of client_tools widens only once accepted, and narrows at once', async () => {
  const here = await project({ policy, files: { 'src/a.txt': '' } });
  await here.setPolicy({ ...policy, client_tools: ['Bash'] }, { accept: false });
  expect(await refusal(here, 'claude', 'Bash')).toContain('did not run');
  expect(await refusal(here, 'claude', 'WebSearch')).toContain('did not run');
  await here.cli('policy', 'accept', '--yes');
  expect(await refusal(here, 'claude', 'Bash', {}, { cwd: here.path('src') })).toBeUndefined();
});

test('a policy that nobody accepted lets nothing more through, and the hook leaves no store behind', async () => {
  const here = await project({ policy, accept: false });
  expect(await refusal(here, 'claude', 'WebSearch')).toContain('did not run');
  expect(readdirSync(here.state)).toEqual([]);
});

test("it answers in the policy's language", async () => {
  const here = await project({ policy: { language: 'ja' } });
  expect(await refusal(here, 'claude', 'Read')).toContain('代わりに mcp__duckgate__fs_read');
});

describe('A6.3: it blocks, with a reason,', () => {
  const blocked = { status: 2, stdout: '', stderr: expect.stringContaining('did not run') };

  test.each(['', 'not json', 'null', '{}', '{"tool_name":["Bash"]}'])('on the input %j', async (input) => {
    expect(await (await project()).run(['hook', 'codex'], { input })).toEqual(blocked);
  });

  test.each([[[]], [['vim']], [['claude', '--what']]])('on the arguments %j', async (args) => {
    expect(await (await project()).run(['hook', ...args], { input: '{"tool_name":"TodoWrite"}' })).toEqual(blocked);
  });

  test('when the store is damaged', async () => {
    const here = await project({ policy });
    writeFileSync(storeFile(here), 'not a database'.repeat(100));
    expect(await here.run(['hook', 'claude'], { input: '{"tool_name":"WebSearch"}' })).toEqual(blocked);
  });

  test('when the input never ends', async () => {
    const hook = spawn(process.execPath, [CLI, 'hook', 'gemini'], { stdio: ['pipe', 'ignore', 'ignore'] });
    hook.stdin.write('{"tool_name":');
    expect(await once(hook, 'exit')).toEqual([2, null]);
  });
});
