import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { choose, project, REVISIONS } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { up } from '../support/up.ts';
import { installPeers, peer } from './peers.ts';
import { relayTo } from './suite-relay.ts';

beforeAll(installPeers);

describe('real servers behind the gate', () => {
  test('G2 a database: a listed tool runs, a risky one asks, and nothing else exists', async () => {
    const file = join(scratch(), 'shop.db');
    const sql = (statement) => {
      const script = `console.log(JSON.stringify(new (require('node:sqlite').DatabaseSync)(process.argv[1]).prepare(process.argv[2]).all()))`;
      return JSON.parse(execFileSync(peer('dbhub').command, ['--no-warnings', '-e', script, file, statement]));
    };
    sql('CREATE TABLE fruit (name TEXT)');
    const searching = { name: 'mcp', server: 'db', tools: ['search_objects'], risk: 'low' };
    const policy = {
      servers: { db: { ...peer('dbhub', '--transport', 'stdio'), env: { DSN: '${SHOP_DSN}' } } },
      allowed_tools: [searching, { name: 'mcp', server: 'db', tools: ['execute_sql'] }],
      roles: { analyst: { allowed_tools: [searching] } },
    };
    const home = await project({ policy, env: { SHOP_DSN: `sqlite://${file}` } });
    const agent = await home.connect();
    const found = await agent.call('db__search_objects', { object_type: 'table' });
    expect(found).toMatchObject({ status: 'done', text: expect.stringContaining('fruit') });

    for (const [fruit, answer, status] of [
      ['quince', 'deny', 'declined'],
      ['梨', 'approve', 'done'],
    ]) {
      const statement = `INSERT INTO fruit VALUES ('${fruit}')`;
      const outcome = agent.finish('db__execute_sql', { sql: statement, purpose: 'Stock up' });
      const request = await home.request();
      expect(request).toMatchObject({ tool: 'db__execute_sql', risk: 'high', purpose: 'Stock up', grant: null });
      expect(request.preview).toContain(statement);
      expect(sql('SELECT * FROM fruit')).toEqual([]);
      await home.cli(answer, request.id);
      expect(await outcome).toMatchObject({ status });
    }
    expect(sql('SELECT * FROM fruit')).toEqual([{ name: '梨' }]);

    const analyst = await home.connect({ args: ['--role', 'analyst'] });
    expect((await analyst.tools()).filter((name) => name.includes('__'))).toEqual(['db__search_objects']);
    const refused = await analyst.call('db__execute_sql', { sql: 'DELETE FROM fruit', purpose: 'p' });
    expect(refused).toMatchObject({ status: 'denied', code: 'not_allowed' });
    expect(sql('SELECT * FROM fruit')).toHaveLength(1);
  });

  test.each(REVISIONS)('G2 server-everything: images, structure and progress pass through (%s)', async (revision) => {
    const low = ['echo', 'get-tiny-image', 'trigger-long-running-operation'];
    const policy = {
      servers: { all: peer('mcp-server-everything', 'stdio') },
      allowed_tools: [
        { name: 'mcp', server: 'all', tools: low, risk: 'low' },
        { name: 'mcp', server: 'all', tools: ['get-structured-content'] },
      ],
    };
    const answers = [choose('no'), choose('yes')];
    const agent = await (await project({ policy })).connect({ revision, elicit: () => answers.shift() });
    expect(await agent.call('all__echo', { message: 'こんにちは' })).toMatchObject({ text: 'Echo: こんにちは' });
    const listed = (await agent.tools()).filter((name) => name.includes('__'));
    expect(listed).toEqual([...low, 'get-structured-content'].map((tool) => `all__${tool}`));
    expect(await agent.call('all__get-env')).toMatchObject({ status: 'denied' });

    const image = (await agent.call('all__get-tiny-image')).result.content.find(({ type }) => type === 'image');
    expect(Buffer.from(image.data, 'base64').toString('latin1', 1, 4)).toBe('PNG');
    const steps = [];
    const onprogress = ({ progress, total }) => steps.push([progress, total]);
    await agent.call('all__trigger-long-running-operation', { duration: 1, steps: 4 }, { onprogress });
    expect(steps[0]).toEqual([1, 4]);
    expect(agent.questions).toEqual([]);

    const weather = (location) => agent.finish('all__get-structured-content', { location, purpose: 'p' });
    expect(await weather('Chicago')).toMatchObject({ status: 'declined', isError: false });
    expect((await weather('New York')).result.structuredContent).toHaveProperty('temperature');
  });
});

describe('the conformance suite against duckgate up', () => {
  const LOW = [
    ...['test_simple_text', 'test_image_content', 'test_audio_content', 'test_embedded_resource'],
    ...['test_multiple_content_types', 'test_error_handling', 'test_tool_with_progress', 'test_logging_tool'],
    ...['test_trigger_tool_change', 'json_schema_2020_12_tool', 'comes_and_goes'],
  ];
  // Duckgate's own question about these is what the scenarios on asking for input then see.
  const HIGH = [
    ...['elicitation', 'request_state', 'tampered_state'].map((name) => `test_input_required_result_${name}`),
    'test_streaming_elicitation',
  ];
  const SUITE_SERVER = fileURLToPath(new URL('suite-server.mjs', import.meta.url));

  /** The manual is the one list of what does not apply: the first column of its table, where `*` ends a prefix. */
  const manual = readFileSync(new URL('../../docs/reference/conformance.md', import.meta.url), 'utf8');
  const excused = manual
    .slice(manual.indexOf('## What does not apply'))
    .match(/^\|[^|]*/gm)
    .flatMap((cell) => cell.match(/(?<=`)[\w*-]+(?=`)/g) ?? []);
  const isExcused = (name) => excused.some((it) => (it.endsWith('*') ? name.startsWith(it.slice(0, -1)) : name === it));

  // The suite has deadlines of its own, as short as half a second, which a busy machine can miss.
  test.each(REVISIONS)('G1 every scenario that applies passes (%s)', { retry: 2 }, async (revision) => {
    const policy = {
      servers: { suite: { command: process.execPath, args: [SUITE_SERVER, ...LOW, ...HIGH] } },
      allowed_tools: [
        { name: 'fs_read', paths: ['**'] },
        { name: 'mcp', server: 'suite', tools: LOW, risk: 'low' },
        { name: 'mcp', server: 'suite', tools: HIGH },
      ],
    };
    const gate = await up(await project({ policy }));
    // Starts the server behind the gate before those deadlines run.
    await (await gate.connect()).call('suite__test_simple_text');
    const results = scratch();
    const url = await relayTo(gate.mcp_url, gate.tokens.worker);
    const { command, args } = peer('conformance', 'server', '--url', url, '--requirements', revision, '-o', results);
    // Its exit status counts the scenarios that do not apply, so the checks are read one by one.
    await new Promise((resolve) => execFile(command, args, { env: {}, cwd: results, maxBuffer: 1 << 26 }, resolve));

    const scenarios = readdirSync(results).map((folder) => ({
      name: folder.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ''),
      checks: JSON.parse(readFileSync(join(results, folder, 'checks.json'), 'utf8')),
    }));
    const applying = scenarios.filter(({ name }) => !isExcused(name));
    const faults = applying.flatMap(({ name, checks }) =>
      checks
        .filter(({ id, status }) => ['FAILURE', 'WARNING'].includes(status) && !isExcused(id))
        .map(({ id, errorMessage }) => `${name} ${id}: ${errorMessage}`),
    );
    expect(faults).toEqual([]);
    const passed = applying.filter(({ checks }) => checks.some(({ status }) => status === 'SUCCESS'));
    const promised = manual
      .match(new RegExp(`^\\| (?:${revision}|both) +\\|.*`, 'gm'))
      .join()
      .match(/(?<=`)[\w-]+(?=`)/g);
    expect(passed.map(({ name }) => name).sort()).toEqual(promised.sort());
  });
});
