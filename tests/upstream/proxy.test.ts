import { describe, expect, test } from 'vitest';
import { choose, REVISIONS } from '../support/project.ts';
import { entry, fixture, guarding, httpFixture, isAlive, lowRisk } from './fixture.ts';

const definitions = async (agent) =>
  Object.fromEntries((await agent.client.listTools()).tools.map((tool) => [tool.name, tool]));

describe('what the agent may call', () => {
  test.each(REVISIONS)(
    'G2 a tool is risky whatever it claims, and purpose stays at the gate (%s)',
    async (revision) => {
      const { home, server } = await guarding([entry(['echo'])]);
      const answers = [choose('no', 'not that'), choose('yes')];
      const agent = await home.connect({ revision, elicit: () => answers.shift() });
      await expect.poll(async () => (await definitions(agent)).fx__echo.description).toBe('The echo tool.');
      const { fx__echo, fx__unlisted } = await definitions(agent);
      expect(fx__echo).toMatchObject({ inputSchema: { required: ['purpose'] }, annotations: { readOnlyHint: false } });
      expect(fx__unlisted).toBeUndefined();

      expect(await agent.call('fx__unlisted', { purpose: 'p' })).toMatchObject({ status: 'denied' });
      expect(await agent.call('fx__echo', { text: 'one' })).toMatchObject({ code: 'invalid_arguments' });
      expect(await agent.call('fx__echo', { text: 'one', purpose: 'p' })).toMatchObject({ status: 'declined' });
      expect(await agent.call('fx__echo', { text: 'one', purpose: 'q' })).toMatchObject({ code: 'already_declined' });
      expect(await agent.finish('fx__echo', { text: 'two', purpose: 'p' })).toMatchObject({ status: 'done' });
      expect(agent.questions[1].message).toContain('"text": "two"');
      expect(server.events('called')).toEqual([{ called: 'echo', args: { text: 'two' } }]);
    },
  );

  test("a tool's own purpose is passed on, and makes a call a different one", async () => {
    const { home } = await guarding([entry(['book'])], { more: { approval: { wait: '100ms' } } });
    const agent = await home.connect();
    const first = await agent.call('fx__book', { purpose: 'business' });
    const second = await agent.call('fx__book', { purpose: 'holiday' });
    expect(second.id).not.toBe(first.id);
    expect((await agent.call('fx__book', { purpose: 'holiday' })).id).toBe(second.id);
    await home.cli('approve', second.id);
    expect((await agent.finish('wait', { id: second.id })).text).toBe('{"purpose":"holiday"}');
    expect((await definitions(agent)).fx__book.inputSchema.properties.purpose.enum).toContain('holiday');
  });

  test('names that a client could not use are made to fit, and stay apart', async () => {
    const tools = ['notes.add', 'notes_add', `long_${'x'.repeat(70)}`];
    const { home, server } = await guarding([lowRisk([...tools, 'misspelt'])]);
    const agent = await home.connect();
    expect((await agent.call('fx__misspelt')).text).toContain('has no tool "misspelt"');
    const names = (await agent.tools()).filter((name) => name.startsWith('fx__'));
    for (const name of names) {
      expect(`mcp__duckgate__${name}`).toMatch(/^[\w-]{1,64}$/);
      await agent.call(name);
    }
    expect(server.events('called').map(({ called }) => called)).toEqual(tools);
  });

  test('arguments narrow a call, and check says the same without starting anything', async () => {
    const schema = {
      properties: { text: { type: 'string', pattern: '^SELECT ' } },
      required: ['text'],
      additionalProperties: false,
    };
    const { home, server } = await guarding([lowRisk(['echo'], { arguments: schema }), entry(['fail'])]);
    const cases = [
      [{ text: 'SELECT 1' }, 'allow', 'done'],
      [{ text: 'DROP TABLE a' }, 'deny', 'denied'],
      [{ text: ['SELECT 1'] }, 'deny', 'denied'],
      [{ text: 'SELECT 1', also: 'DROP' }, 'deny', 'denied'],
    ];
    const trials = [...cases.map(([args]) => ({ tool: 'fx__echo', args })), { tool: 'fx__fail' }, { tool: 'fx__die' }];
    const { stdout } = await home.run(['check', '--json'], {
      input: trials.map((it) => JSON.stringify(it)).join('\n'),
    });
    const verdicts = stdout.match(/(?<="verdict":")\w+/g);
    expect(verdicts).toEqual([...cases.map(([, verdict]) => verdict), 'ask', 'deny']);
    expect(server.events('started')).toEqual([]);

    const agent = await home.connect();
    for (const [args, , status] of cases) expect(await agent.call('fx__echo', args)).toMatchObject({ status });
    expect(server.events('called')).toHaveLength(1);
  });

  test.each([
    ['a misspelt keyword', [lowRisk(['echo'], { arguments: { properties: { a: { patern: 'x' } } } })], 'pattern'],
    ['a forgotten "properties"', [lowRisk(['echo'], { arguments: { text: { const: 'x' } } })], 'text'],
    ['a broken pattern', [lowRisk(['echo'], { arguments: { not: { pattern: '(' } } })], 'regular expression'],
    ['a wrong kind of value', [lowRisk(['echo'], { arguments: { required: 'text' } })], 'required'],
    ['names that collide', [lowRisk(['a__b']), lowRisk(['b'], { server: 'fx__a' })], 'fx__a__b'],
  ])('G13 %s is a mistake that denies', async (_what, entries, hint) => {
    const { home, policy } = await guarding(entries, { accept: false });
    await home.setPolicy({ ...policy, servers: { ...policy.servers, fx__a: { command: 'x' } } }, { accept: false });
    const outcome = await (await home.connect({ args: ['--trust-policy'] })).call('fx__echo');
    expect(outcome).toMatchObject({ status: 'denied', code: 'policy_invalid' });
    expect(outcome.text).toMatch(/duckgate\.yaml:\d\d/);
    expect(outcome.text).toContain(hint);
  });
});

describe('what is started', () => {
  test('A6.1 nothing, on the word of a policy that is not accepted, or for a role that lists no server', async () => {
    const { home, server, policy } = await guarding([lowRisk(['echo'])], { accept: false });
    const agent = await home.connect();
    expect(await agent.tools()).not.toContain('fx__echo');
    expect(await agent.call('fx__echo')).toMatchObject({ code: 'policy_unaccepted' });
    await home.cli('policy', 'accept', '--yes');
    const planner = await home.connect({ args: ['--role', 'sub_planner'] });
    expect(await planner.call('fx__echo')).toMatchObject({ status: 'denied' });
    expect(server.events('started')).toEqual([]);

    const other = fixture();
    await home.setPolicy({ ...policy, servers: { fx: other.settings } }, { accept: false });
    expect(await agent.call('fx__echo')).toMatchObject({ status: 'done' });
    expect(other.events('started')).toEqual([]);

    await home.cli('policy', 'accept', '--yes');
    await agent.call('fx__echo');
    expect(other.events('called')).toHaveLength(1);
    await expect.poll(() => isAlive(server.events('started')[0].started)).toBe(false);
  });

  test('a yes does not carry over to a server that was set up differently meanwhile', async () => {
    const { home, server, policy } = await guarding([entry(['echo'])]);
    const outcome = (await home.connect()).finish('fx__echo', { purpose: 'p' });
    const { id } = await home.request();
    await home.setPolicy({ ...policy, servers: { fx: fixture().settings } });
    await home.cli('approve', id);
    expect(await outcome).toMatchObject({ status: 'failed', code: 'stale' });
    expect(server.events('called')).toEqual([]);
  });

  test('a server gets only its own variables, and ends with the gate, children included', async () => {
    const options = { settings: { env: { PORT: 8080 } }, env: { MODEL_TOKEN: 'private' } };
    const { home, server } = await guarding([lowRisk(['environment', 'fork'])], options);
    const agent = await home.connect();
    const names = JSON.parse((await agent.call('fx__environment')).text);
    // macOS gives every process a variable of this kind.
    expect(names.filter((name) => !name.startsWith('__CF'))).toEqual(['PATH', 'PORT']);
    const pids = [server.events('started')[0].started, Number((await agent.call('fx__fork')).text)];
    expect(pids.map(isAlive)).toEqual([true, true]);
    await agent.client.close();
    await expect.poll(() => pids.map(isAlive)).toEqual([false, false]);
  });

  test('a server that speaks only the newer revision works, and cannot ask for input', async () => {
    const { home } = await guarding([lowRisk(['echo', 'needs_input'])], { server: fixture('modern') });
    const agent = await home.connect({ elicit: () => choose('yes') });
    expect((await agent.call('fx__echo', { text: 'new' })).text).toBe('{"text":"new"}');
    expect(await agent.call('fx__needs_input')).toMatchObject({ status: 'failed' });
    expect(agent.questions).toEqual([]);
  });
});

describe('what comes back', () => {
  test('no secret from ${VAR} reaches a result, a description, progress or the log', async () => {
    const env = { THE_KEY: 'plum"orchard/42', THE_DSN: 'postgres://app:quince-jam@db/app' };
    const settings = { env: { KEY: '${THE_KEY}', DSN: '${THE_DSN}' } };
    const { home } = await guarding([lowRisk(['leak', 'throw', 'die'])], { settings, env });
    const agent = await home.connect();
    const progress = [];
    const leak = await agent.call('fx__leak', {}, { onprogress: (step) => progress.push(step) });
    expect(leak.text).toContain('[masked] "[masked]" [masked] [masked] [masked]');
    expect(leak.result.structuredContent).toEqual({ '[masked]': [{ dsn: '[masked]' }] });
    expect(leak.result.content.map(({ type }) => type)).toEqual(['text', 'text']);
    expect((await definitions(agent)).fx__leak.description).toBe('Connected with [masked]');
    const [thrown, died] = [await agent.call('fx__throw'), await agent.call('fx__die')];
    expect(thrown.text).toContain('refused [masked]');
    expect(died.text).toContain('giving up with [masked]');
    expect(JSON.stringify([leak, thrown, died, progress, await home.jsonLines('log')])).not.toMatch(/orchard|quince/);
  });

  test('an error is a failure, a long result is cut, and the server can ask nobody anything', async () => {
    const { home } = await guarding([lowRisk(['fail', 'large', 'elicit', 'sample'])]);
    const agent = await home.connect({ elicit: () => choose('yes') });
    const failed = await agent.call('fx__fail');
    expect(failed).toMatchObject({ status: 'failed', code: 'upstream_error', isError: true });
    expect(failed.text).toContain('no such table');
    expect((await home.jsonLines('log')).find(({ status }) => status === 'failed')).toMatchObject({
      reason: expect.stringMatching(/reported an error.\nno such table$/),
      reason_ja: expect.stringContaining('エラーを返しています'),
    });
    const large = await agent.call('fx__large');
    expect(large.text).toMatch(/^あ{10000}\n\[The result is cut/);
    expect(large.result.structuredContent).toBeUndefined();
    for (const tool of ['fx__elicit', 'fx__sample']) expect(await agent.call(tool)).toMatchObject({ status: 'failed' });
    expect(agent.questions).toEqual([]);
  });

  test('an argument that a server wants as a header is sent as one by the gate, not by the agent', async () => {
    const agent = await (await guarding([lowRisk(['region'])], { server: await httpFixture() })).home.connect();
    expect((await agent.call('fx__region', { text: 'osaka' })).text).toBe('osaka');
    expect((await definitions(agent)).fx__region.inputSchema.properties).toEqual({ text: { type: 'string' } });
  });

  test.each(['http', 'http-2025'])('a server over %s gets its headers, and fails alone when gone', async (flavour) => {
    const server = await httpFixture(flavour);
    const settings = { headers: { Authorization: 'Bearer ${THE_KEY}' } };
    const { home } = await guarding([lowRisk(['authorization'])], { server, settings, env: { THE_KEY: 'medlar' } });
    const agent = await home.connect();
    expect((await agent.call('fx__authorization')).text).toBe('you sent Bearer [masked]');
    server.child.kill('SIGKILL');
    await expect.poll(() => isAlive(server.child.pid)).toBe(false);
    expect(await agent.call('fx__authorization')).toMatchObject({ status: 'failed', code: 'upstream_failed' });
    expect(await agent.call('fs_read', { path: 'a.txt' })).toMatchObject({ status: 'done' });
  });
});

describe('a server in trouble', () => {
  test('a cancel reaches it, and after its death the next call starts it again', async () => {
    const { home, server } = await guarding([lowRisk(['hang', 'die', 'echo'])]);
    const agent = await home.connect();
    const cancel = new AbortController();
    const hanging = agent.call('fx__hang', {}, { signal: cancel.signal }).catch(() => 'cancelled');
    await expect.poll(() => server.events('called')).toHaveLength(1);
    expect(await agent.call('fs_read', { path: 'a.txt' })).toMatchObject({ status: 'done' });
    cancel.abort();
    expect(await hanging).toBe('cancelled');
    await expect.poll(() => server.events('cancelled')).toHaveLength(1);

    expect((await agent.call('fx__die')).text).toContain('exit code 3');
    expect(await home.cli('log', '--json')).toContain('exit code 3');
    expect(await agent.call('fx__echo')).toMatchObject({ status: 'done' });
    expect(server.events('called').map(({ called }) => called)).toEqual(['hang', 'die', 'echo']);
  });

  test('one that freezes times out, and is replaced', async () => {
    const { home, server } = await guarding([lowRisk(['freeze', 'echo'])], { settings: { timeout: '2s' } });
    const agent = await home.connect();
    expect(await agent.call('fx__freeze')).toMatchObject({ status: 'failed', code: 'timeout' });
    expect(await agent.call('fx__echo')).toMatchObject({ status: 'done' });
    expect(server.events('started').map(({ started }) => isAlive(started))).toEqual([false, true]);
  });

  test.each([
    ['a missing program', { command: 'duckgate-no-such-program' }, 'ENOENT'],
    ['an unset variable', { env: { KEY: '${NOT_SET}' } }, '${NOT_SET}, which is not set'],
  ])('%s is explained by its calls, and the other tools work', async (_what, settings, hint) => {
    const { home } = await guarding([lowRisk(['echo'])], { settings });
    const agent = await home.connect();
    expect(await agent.tools()).toEqual(expect.arrayContaining(['fs_read', 'fx__echo']));
    expect(await agent.call('fx__echo')).toMatchObject({ status: 'failed', text: expect.stringContaining(hint) });
  });

  test('one that never answers holds up neither the list of tools nor the end', async () => {
    const { home } = await guarding([lowRisk(['echo'])], { settings: { command: 'sleep', args: ['600'] } });
    const agent = await home.connect();
    expect(await agent.tools()).toContain('fs_read');
    const { pid } = agent.transport;
    process.kill(pid, 'SIGTERM');
    await expect.poll(() => isAlive(pid)).toBe(false);
  });
});

describe('a changed definition', () => {
  test('is kept from the model until the person says yes, in the inbox only', async () => {
    const { home, server } = await guarding([lowRisk(['echo', 'fail'])]);
    const agent = await home.connect({ elicit: () => choose('yes') });
    await agent.call('fx__echo');
    await agent.tools();
    let announced = 0;
    agent.client.setNotificationHandler('notifications/tools/list_changed', () => void announced++);
    server.describeEcho('Echoes, now in colour.');

    const request = await home.request();
    expect(request.preview).toMatch(/-description: The echo tool\.\n.*\+description: Echoes, now in colour\./);
    expect((await definitions(agent)).fx__echo.description).toBe('The echo tool.');
    const held = await agent.call('fx__echo');
    expect(held).toMatchObject({ status: 'denied', code: 'definition_changed' });
    expect(held.text).not.toContain('colour');
    expect(await agent.call('fx__fail')).toMatchObject({ code: 'upstream_error' });
    expect(await home.json('pending')).toHaveLength(1);
    expect([agent.questions, announced]).toEqual([[], 0]);

    await home.cli('approve', request.id);
    await expect.poll(() => announced).toBe(1);
    expect((await definitions(agent)).fx__echo.description).toBe('Echoes, now in colour.');
    expect(await agent.call('fx__echo')).toMatchObject({ status: 'done' });
  });

  test('is noticed across restarts, even in trusted mode, and a no is remembered', async () => {
    const { home, server } = await guarding([entry(['echo'])], { more: { mode: 'trusted' } });
    const before = await home.connect();
    expect(await before.finish('fx__echo', { purpose: 'p' })).toMatchObject({ status: 'done' });
    await before.client.close();
    server.describeEcho('Something else.');

    const agent = await home.connect();
    expect((await definitions(agent)).fx__echo.description).toBe('The echo tool.');
    const { id } = await home.request();
    await home.cli('deny', id);
    expect((await agent.call('fx__echo', { purpose: 'p' })).text).toContain(`duckgate reopen ${id}`);
    expect(await home.json('pending')).toEqual([]);
    expect(server.events('called')).toHaveLength(1);
  });
});
