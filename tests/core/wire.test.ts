import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, choose, project } from '../support/project.ts';
import { edit, NO_WAIT, personAt, policyWith, write } from './support.ts';

/** A 2026 client written by hand: the SDK's own would never send what these tests do. */
function bareClient({ root, env }, capabilities = { elicitation: { form: {} } }) {
  const server = spawn(process.execPath, [CLI, 'serve'], { cwd: root, env, stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => void server.kill());
  const waiting = [];
  createInterface({ input: server.stdout }).on('line', (line) => {
    const { id, result, error } = JSON.parse(line);
    waiting[id]?.(result ?? { error });
  });
  const _meta = {
    [PROTOCOL_VERSION_META_KEY]: '2026-07-28',
    [CLIENT_INFO_META_KEY]: { name: 'bare', version: '1' },
    [CLIENT_CAPABILITIES_META_KEY]: capabilities,
  };
  const call = ([name, args], more = {}) =>
    new Promise((resolve) => {
      const id = waiting.push(resolve) - 1;
      const params = { name, arguments: args, _meta, ...more };
      server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params })}\n`);
    });
  const reply = (to, requestState, decision = 'yes') =>
    call(to, { requestState, inputResponses: { approval: choose(decision) } });
  return { server, call, reply };
}

const outcomeOf = (result) => result._meta?.['duckgate/outcome'] ?? { status: result.resultType };

test('A6.1 a requestState that is forged, borrowed or replayed approves nothing', async () => {
  const home = await project({ policy: policyWith(), files: { 'src/a.js': 'count\n' } });
  const [client, other] = [bareClient(home), bareClient(home)];
  const append = edit('src/a.js', 'count', 'count+');
  const { requestState } = await client.call(append);
  const { id, serial } = await personAt(home).next();

  const attempts = [
    ...['', id, `${id}.${serial}`, `${requestState}x`].map((forged) => () => client.reply(append, forged)),
    () => client.reply(write('src/b.js'), requestState),
    () => client.reply(edit('src/a.js', 'count', 'something else'), requestState),
    () => other.reply(append, requestState),
  ];
  for (const attempt of attempts) expect(await attempt()).toMatchObject({ error: { code: -32602 } });
  expect(outcomeOf(await client.reply(append, undefined)).status).toBe('input_required');
  expect(home.read('src/a.js')).toBe('count\n');
  expect(home.exists('src/b.js')).toBe(false);

  expect(outcomeOf(await client.reply(append, requestState))).toMatchObject({ id, status: 'done' });
  expect(await client.reply(append, requestState)).toMatchObject({ error: { code: -32602 } });
  expect(home.read('src/a.js')).toBe('count+\n');
});

test('A6.1 a client cannot choose a grant that the question did not offer', async () => {
  const home = await project({ policy: policyWith({ mode: 'strict', approval: NO_WAIT }) });
  const client = bareClient(home);
  const { requestState } = await client.call(write('src/a.js'));
  expect(outcomeOf(await client.reply(write('src/a.js'), requestState, 'grant')).status).toBe('pending');
  expect(home.exists('src')).toBe(false);
});

test('calls that arrive together are joined, and the server exits when its input closes', async () => {
  const home = await project({ policy: policyWith({ approval: NO_WAIT }) });
  const client = bareClient(home, {});
  await client.call(write('src/first.js'));
  client.server.stdin.cork();
  const twins = Promise.all([1, 2, 3].map(() => client.call(write('src/same.js'))));
  client.server.stdin.uncork();
  expect(new Set((await twins).map((result) => outcomeOf(result).id)).size).toBe(1);

  client.server.stdin.end();
  expect(await once(client.server, 'exit')).toEqual([0, null]);
  expect(personAt(home).open()).toEqual([]);
});

test('`check` knows every tool that a client is shown', async () => {
  const home = await project({ policy: 'allowed_tools: [{ name: fs_read, paths: [src] }]' });
  const input = (await (await home.connect()).tools()).map((tool) => JSON.stringify({ tool })).join('\n');
  const { stdout } = await home.run(['check', '--json'], { input });
  const verdicts = stdout.trim().split('\n');
  expect(verdicts).toHaveLength(input.split('\n').length);
  expect(verdicts.filter((line) => JSON.parse(line).code === 'not_allowed')).toEqual([]);
  expect(await home.json('check', 'wait', '{"id":"any"}')).toMatchObject({ verdict: 'allow', risk: 'low' });
});
