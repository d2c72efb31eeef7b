import { expect, test } from 'vitest';
import { agentName } from '../../src/tasks/agent-name.ts';
import { NO_WAIT, policyWith } from '../core/support.ts';
import { draftProject, reviewed } from '../drafts/support.ts';
import { project, REVISIONS } from '../support/project.ts';

const write = (path) => ['fs_write', { path, content: 'new\n', purpose: 'To try' }];

test('two workers of one client have different names, in their questions and in each row of their calls', async () => {
  const home = await project({ policy: policyWith({ approval: NO_WAIT }) });
  const agents = await Promise.all(REVISIONS.map((revision) => home.connect({ revision })));
  const calls = [await agents[0].call(...write('src/a.txt')), await agents[1].call(...write('src/b.txt'))];

  const names = (await home.json('pending')).map(({ agent }) => agent);
  expect(names).toEqual(calls.map(() => expect.stringMatching(/^test-agent#\w{4}$/)));
  expect(names[0]).not.toBe(names[1]);

  await home.cli('approve', calls[0].id);
  await agents[0].finish('wait', { id: calls[0].id });
  await agents[1].client.close();
  const rows = await home.jsonLines('log');
  const told = ({ id }) => rows.filter((row) => row.id === id).map(({ status, agent }) => `${status} ${agent}`);
  expect(told(calls[0])).toEqual(['asked', 'answered', 'started', 'done'].map((status) => `${status} ${names[0]}`));
  expect(told(calls[1])).toEqual(['asked', 'withdrawn'].map((status) => `${status} ${names[1]}`));
  expect(await home.cli('log')).toContain(`worker ${names[0]}`);
});

test("a draft that another process lands is logged under its agent's name", async () => {
  const home = await draftProject();
  const agent = await home.connect();
  await agent.call(...write('src/a.txt'));
  expect((await reviewed(home, agent)).status).toBe('done');
  const names = (await home.jsonLines('log', '--role', 'worker')).map((row) => row.agent);
  expect([...new Set(names)]).toEqual([expect.stringMatching(/^test-agent#/)]);
});

test.each([
  ['Claude Code', 'Claude-Code#k3fa'],
  ['codex#aaaa\n\u001b[2J<b>', 'codex-aaaa-2J-b#k3fa'],
  ['\u202e--', 'agent#k3fa'],
  ['x'.repeat(5000), `${'x'.repeat(32)}#k3fa`],
])('whatever a client calls itself becomes a plain name (%#)', (client, name) => {
  expect(agentName(client, 'k3fa')).toBe(name);
});
