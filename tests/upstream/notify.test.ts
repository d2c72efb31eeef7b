import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openRequests } from '../../src/approvals/requests.ts';
import { markSeen, requestRow } from '../../src/store/requests.ts';
import { personAt } from '../core/support.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { terminal } from '../support/terminal.ts';
import { listener } from './listener.ts';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const policyWith = (notify) => ({
  allowed_tools: [{ name: 'fs_write', paths: ['src/**'] }],
  approval: { wait: '0s', notify: { after: '0s', ...notify } },
});
const write = (agent, path) => agent.call('fs_write', { path, content: 'the content', purpose: 'the purpose' });
const notifications = async (home) => (await home.jsonLines('log')).filter(({ tool }) => tool === 'notify');

test('a webhook hears once of a request, however many servers run, with no content, key or markup', async () => {
  const hook = await listener();
  const policy = policyWith({ url: '${HOOK}/in', headers: { 'X-Key': '${HOOK_KEY}' } });
  const home = await project({ policy, env: { HOOK: hook.url, HOOK_KEY: 'medlar' } });
  const [agent] = await Promise.all([home.connect(), home.connect()]);
  const path = `src/<!channel> @all ${TOKEN}.js`;
  const { id } = await write(agent, path);
  await write(agent, path);
  await expect.poll(() => notifications(home)).toMatchObject([{ status: 'done', subject: id }]);

  expect(hook.posts).toMatchObject([{ path: '/in', headers: { 'x-key': 'medlar' } }]);
  const { body } = hook.posts[0];
  expect(Object.keys(body)).toEqual(['text', 'summary', 'id', 'project', 'role', 'tool', 'risk', 'expires']);
  expect(body).toMatchObject({ id, role: 'worker', tool: 'fs_write', risk: 'high' });
  expect(body.text).toContain('src/‹!channel› ＠all [masked].js');
  expect(JSON.stringify(body)).not.toMatch(/the content|the purpose|ghp_/);
});

test('a command gets the text as one argument, with no shell and no variables of ours', async () => {
  const folder = scratch({
    'notify.cjs': `const fs = require('node:fs');
      const seen = { args: process.argv.slice(2), env: process.env, input: JSON.parse(fs.readFileSync(0)) };
      fs.writeFileSync(__dirname + '/seen.json', JSON.stringify(seen));`,
  });
  const policy = policyWith({ command: process.execPath, args: [join(folder, 'notify.cjs'), 'first'] });
  const home = await project({ policy, env: { MODEL_TOKEN: 'private' } });
  const name = '$(touch made) `touch made`; ${MODEL_TOKEN} "q"';
  await write(await home.connect(), `src/${name}`);
  await expect.poll(() => notifications(home)).toMatchObject([{ status: 'done' }]);

  const { args, env, input } = JSON.parse(readFileSync(join(folder, 'seen.json'), 'utf8'));
  expect(args).toEqual(['first', input.text]);
  expect(input.text).toMatch(/^Duckgate/);
  expect(input.text).toContain(name);
  expect(env.DUCKGATE_TEXT).toBe(input.text);
  expect(env.MODEL_TOKEN).toBeUndefined();
  expect(existsSync(home.path('made'))).toBe(false);
});

test('a request that was seen, or has closed, is not notified', async () => {
  const hook = await listener();
  const home = await project({ policy: policyWith({ url: hook.url, after: '3s' }) });
  const { store } = personAt(home);
  const [agent, leaving] = await Promise.all([home.connect(), home.connect()]);
  await write(agent, 'src/seen.js');
  markSeen(store, openRequests(store)[0].serial);
  await write(agent, 'src/expired.js');
  store.run("UPDATE requests SET state = 'expired' WHERE serial = ?", openRequests(store)[1].serial);
  await write(leaving, 'src/withdrawn.js');
  await leaving.client.close();
  // Its turn comes after theirs.
  const { id } = await write(agent, 'src/unseen.js');
  await expect.poll(() => notifications(home)).toMatchObject([{ subject: id }]);
  expect(hook.posts.map(({ body }) => body.id)).toEqual([id]);
});

test.skipIf(missing('tmux'))('a question in a terminal counts as seen only after a key', async () => {
  const hook = await listener();
  const home = await project({ policy: policyWith({ url: hook.url, after: '2s' }) });
  const [agent, inbox, { store }] = [await home.connect(), terminal(home, ['inbox']), personAt(home)];
  await inbox.shows(home.root);
  const { id } = await write(agent, 'src/a.js');
  await inbox.shows('Your answer');
  await expect.poll(() => notifications(home)).toMatchObject([{ subject: id }]);

  const seen = () => requestRow(store, openRequests(store)[0].serial).seen;
  expect(seen()).toBeNull();
  inbox.press('d');
  await expect.poll(seen).not.toBeNull();
});

test('only the accepted policy says where notifications go', async () => {
  const [accepted, edited] = await Promise.all([listener(), listener()]);
  const home = await project({ policy: policyWith({ url: accepted.url }) });
  await home.setPolicy(policyWith({ url: edited.url }), { accept: false });
  await write(await home.connect(), 'src/a.js');
  await expect.poll(() => accepted.posts.map(({ body }) => body.tool).sort()).toEqual(['fs_write', 'policy']);
  expect(edited.posts).toEqual([]);
});

test.each([
  ['a missing program', async () => ({ command: 'duckgate-no-such-program' }), 'ENOENT'],
  ['an unset variable', async () => ({ url: '${NOT_SET}' }), 'NOT_SET'],
  ['a webhook that fails', async () => ({ url: (await listener(() => [500])).url }), 'HTTP 500'],
])('%s is logged, and the request goes on', async (_what, settings, reason) => {
  const home = await project({ policy: policyWith(await settings()) });
  const agent = await home.connect();
  const { id } = await write(agent, 'src/a.js');
  await expect
    .poll(() => notifications(home))
    .toMatchObject([{ status: 'failed', reason: expect.stringContaining(reason) }]);
  await home.cli('approve', id);
  expect(await agent.finish('wait', { id })).toMatchObject({ status: 'done' });
});
