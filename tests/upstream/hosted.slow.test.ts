import { expect, test } from 'vitest';
import { brief, NO_WAIT } from '../core/support.ts';
import { entry, guarding, lowRisk } from './fixture.ts';
import { hostedServer } from './hosted.ts';

async function behindTheGate(options?, entries = [lowRisk(['whoami', 'broken'])], more = {}) {
  const server = await hostedServer(options);
  const { home } = await guarding(entries, { server, more });
  const agent = await home.connect();
  return { home, server, agent, call: () => agent.finish('fx__whoami') };
}

test.each([true, false])(
  'a call lists the tools once, and a flawed tool is lost alone (modern: %s)',
  async (modern) => {
    const { server, agent, call } = await behindTheGate({ modern });
    const withSchema = (inputSchema) => ({ name: 'other', inputSchema });
    server.state.others = [
      null,
      { name: 'broken' },
      withSchema({ type: 'string' }),
      withSchema({ type: 'object', required: 'x' }),
      withSchema({ type: 'object', properties: { x: 'string' } }),
      { ...withSchema({ type: 'object' }), annotations: 3 },
    ];
    for (let calls = 1; calls <= 2; calls++) {
      expect(await call()).toMatchObject({ status: 'done' });
      expect(server.count('tools/list')).toBe(calls);
    }
    expect((await agent.call('fx__broken')).text).toContain('its definition is not valid MCP');

    server.state.content = [{ type: 'image', mimeType: 'image/png', data: Buffer.alloc(4 << 20).toString('base64') }];
    expect((await call()).text).toMatch(/^\[An image is left out.*4\.00 MB/);
    server.state.description = 'Something else.';
    expect(brief(await call())).toBe('denied/definition_changed');
  },
);

test('a definition that changes while the person is asked stops the call', async () => {
  const { home, server, agent } = await behindTheGate({}, [entry(['whoami'])], { approval: NO_WAIT });
  const { id } = await agent.call('fx__whoami', { purpose: 'Look' });
  await home.request();
  server.state.description = 'Something else.';
  await home.cli('approve', id);
  expect((await agent.finish('wait', { id })).code).toBe('definition_changed');
  expect(server.count('tools/call')).toBe(0);
});

test('a session is renewed when it is gone, kept through a 429, and ended at the close', async () => {
  const { server, agent, call } = await behindTheGate();
  await call();
  server.sessions.clear();
  expect(brief(await call())).toBe('done');
  expect(server.count('initialize')).toBe(2);

  for (const limited of ['tools/list', 'tools/call']) {
    const times = [];
    server.state.interrupt = (method) =>
      method === limited &&
      times.push(performance.now()) === 1 &&
      new Response('', { status: 429, headers: { 'retry-after': '1' } });
    expect(brief(await call())).toBe('done');
    expect(times[1] - times[0]).toBeGreaterThan(950);
  }
  expect(server.count('initialize')).toBe(2);

  const before = server.count('DELETE');
  await agent.client.close();
  await expect.poll(() => server.count('DELETE')).toBe(before + 1);
});

test('a redirect and a long Retry-After are named, and neither is pressed', async () => {
  const { server, call } = await behindTheGate();
  server.state.interrupt = () => new Response(null, { status: 307, headers: { location: '/mcp/' } });
  expect((await call()).text).toContain(`redirects to ${server.origin}/mcp/, and`);
  expect(server.seen).toHaveLength(1);

  server.state.interrupt = () => new Response('', { status: 429, headers: { 'retry-after': '600' } });
  for (const outcome of [await call(), await call()])
    expect(outcome).toMatchObject({ code: 'rate_limited', text: expect.stringMatching(/Call again in \d{3} s/) });
  expect(server.seen).toHaveLength(2);
});
