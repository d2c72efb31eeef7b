import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { noSandbox } from '../sandbox/gated.ts';
import { CLI, project } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { KEY, post, provider, runPolicy, runProject, shellOf } from './support.ts';

const hook = (event) => `curl -s "\${DUCKGATE_MCP_URL%mcp}hook/${event}"`;
const filesOf = async (home) => (await home.drafts()).flatMap(({ files }) => files);

describe.skipIf(noSandbox())('duckgate run', () => {
  test('a program works in a draft that shows live, and leaves it with its own status', async () => {
    const home = await runProject({ policy: runPolicy({ checks: ['grep -q quack src/a.js'] }) });
    const agent = home.start();
    expect(await agent.sh('echo quack >> src/a.js; cat secrets/key.txt; pwd')).toMatch(
      `No such file or directory\n${home.root}`,
    );
    await expect.poll(home.drafts).toMatchObject([{ state: 'working', files: ['src/a.js'] }]);
    expect(await agent.sh(hook('end'))).toContain('holds 1 changed file (src/a.js)');
    home.write({ 'src/saved.js': 'saved\n' });
    await expect.poll(() => agent.sh('cat src/saved.js')).toBe('saved');
    expect(await agent.sh('call')).toBe('submit task_status request_access handoff task_accept task_report wait');

    await agent.sh('echo late > src/late.js');
    const { status, stderr } = await agent.exit(7);
    const [{ id, files }] = await home.drafts();
    expect([status, files, home.read('src/a.js')]).toEqual([7, ['src/a.js', 'src/late.js'], 'a\n']);
    expect(stderr).toContain('deny_commands does not apply');
    expect(stderr).toContain(`duckgate draft review ${id}`);
    expect((await home.json('draft', 'show', id)).checks).toMatchObject([{ exitCode: 0, current: true }]);
    const rows = await home.jsonLines('log');
    expect(rows.filter((row) => row.tool === 'run' && 'commands_seen' in row)).toMatchObject([
      { status: 'started', subject: 'bash', commands_seen: false },
      { status: 'done', exit_code: 7, commands_seen: false },
    ]);
    expect(JSON.stringify(rows.filter(({ tool }) => tool === 'snapshot'))).toContain('src/a.js');
    expect(await home.cli('log')).toContain('commands not seen');
  });

  test('an install that many snapshots meet is not taken for a patch, and a patch after it is', async () => {
    const home = await runProject({ files: { '.gitignore': 'node_modules\n' } });
    const agent = home.start();
    const step = async (script, file) => {
      await agent.sh(`${script}; echo x > ${file}`);
      await expect.poll(() => filesOf(home)).toContain(file);
    };
    await step('mkdir -p node_modules/{pond,lake}; touch node_modules/{pond,lake}/index.js', 'src/one.js');
    await step('touch node_modules/.package-lock.json', 'src/two.js');
    await step('echo patched > node_modules/lake/index.js', 'src/three.js');
    await agent.exit();
    const [{ id }] = await home.drafts();
    expect((await home.json('draft', 'show', id)).risks.join()).toContain('an install changed node_modules/lake. ');
  });

  test("all that follows the program's name is the program's, and a large output comes whole", async () => {
    const home = await runProject();
    const words = ['--role', 'x', '--help', '-y', '--', "it's $HOME"];
    expect((await home.run(['run', '--role', 'worker', 'echo', ...words])).stdout).toBe(`${words.join(' ')}\n`);
    expect((await home.run(['run', 'head', '-c', '3000000', '/dev/zero'])).stdout).toHaveLength(3_000_000);
    expect((await home.run(['run', 'pwd'], { cwd: home.path('src') })).stdout).toBe(`${home.path('src')}\n`);
  });

  test('what cannot work is refused before anything starts, with the next step', async () => {
    const home = await runProject();
    const refused = async (args, env = {}) => {
      const { status, stderr } = await home.run(['run', ...args], { env });
      expect(status).toBe(1);
      return stderr;
    };
    expect(await refused(['gemeni'])).toContain('no program gemeni to run. Install it');
    expect(await refused(['claude'])).toContain('Set ANTHROPIC_API_KEY, or start `duckgate run claude` in a terminal');
    expect(await refused(['claude'], { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: 'x.test' })).toContain('https://');
    expect(await refused(['--role', 'root_planner', 'true'])).toContain('Put "*" in its `allowed_commands`');
    expect(await refused(['true'], { DUCKGATE_SANDBOX: 'none' })).toContain('needs bubblewrap');
    expect(await refused(['--draft', 'nothing', 'true'])).toContain('nothing');
    expect(await home.cli('doctor')).toContain('`duckgate run AGENT` works here');
    for (const [policy, advice] of [
      [runPolicy({ mode: 'standard' }), 'Write `mode: draft`'],
      [runPolicy({ shell: { allowed_commands: ['true'] } }), 'Put "*"'],
      [runPolicy({ shell: { ask: 'always' } }), 'without `ask: always`'],
    ]) {
      await home.setPolicy(policy);
      expect(await refused(['true'])).toContain(advice);
      expect((await home.run(['doctor'])).stdout).toContain(advice);
    }
    expect((await home.jsonLines('log')).filter(({ tool }) => tool === 'run')).toEqual([]);
  });

  test('a project with no policy gets one on a yes', async () => {
    const home = await project({ files: { 'src/a.js': 'a\n', '.env': 'TOKEN=SECRET-of-the-pond\n' } });
    expect((await home.run(['run', 'true'])).stderr).toContain('`duckgate init --preset daily`');
    expect(home.exists('duckgate.yaml')).toBe(false);
    const { stdout } = await home.run(['run', '--yes', 'sh', '-c', 'cat src/a.js; grep -c SECRET-of .env']);
    expect(stdout).toMatch(/^a\n(0\n)?$/);
    expect(home.read('duckgate.yaml')).toContain('mode: draft');
  });

  test('a yes to access holds at once, and ends with the landing while the agent goes on', async () => {
    const { url } = await provider((_, response) => response.end('the database'));
    const home = await runProject({
      policy: runPolicy({ shell: { read_project: false } }),
      files: { 'x/y.txt': 'why' },
    });
    const agent = home.start();
    const reach = `cat x/y.txt; curl -s ${url}`;
    expect(await agent.sh(reach)).not.toMatch(/why|database/);
    const wish = { read_paths: ['x/**'], ports: [Number(new URL(url).port)], purpose: 'Look' };
    const asked = agent.sh(`call request_access '${JSON.stringify(wish)}'; ${reach}`);
    await home.cli('approve', (await home.request()).id);
    expect(await asked).toContain('whythe database');
    expect(agent.told()).toContain('waits in `duckgate inbox`');

    await agent.sh('echo b > src/b.js');
    const submitted = agent.call('submit', { summary: 'Done' });
    await home.cli('approve', (await home.request()).id);
    expect([await submitted, home.read('src/b.js')]).toEqual([expect.stringMatching(/^done/), 'b\n']);
    expect(await agent.sh(reach)).not.toMatch(/why|database/);
    expect((await agent.exit()).status).toBe(0);
  });

  test('a no with comments reaches the agent, while it runs and at its next start', async () => {
    const home = await runProject({ policy: runPolicy({ approval: { wait: '0s' } }) });
    async function decline(agent, comment) {
      await agent.sh(`echo "${comment}?" >> src/a.js`);
      expect(await agent.call('submit', { summary: 'Done' })).toMatch(/^pending/);
      await home.cli('deny', (await home.request()).id, '-m', comment);
    }
    const first = home.start();
    await decline(first, 'Use tabs');
    await expect.poll(() => first.sh(hook('UserPromptSubmit'))).toContain('Use tabs');
    expect(await first.sh(hook('UserPromptSubmit'))).toBe('{}');
    await decline(first, 'Add a test');
    const [{ id }] = await home.drafts();
    expect((await first.exit()).stderr).toContain(`duckgate run --draft ${id}`);

    expect((await home.run(['run', 'cat', 'src/a.js'])).stdout).toBe('a\n');
    const second = home.start('--draft', id, 'bash');
    expect(await second.sh(hook('UserPromptSubmit'))).toContain('Add a test');
    expect(await second.sh('cat src/a.js')).toBe('a\nUse tabs?\nAdd a test?');
    expect(await second.call('task_accept', { id })).toContain('duckgate run --draft');
  });

  test('a yes that the agent never collected does not answer its next submit', async () => {
    const home = await runProject({ policy: runPolicy({ approval: { wait: '0s' } }) });
    const agent = home.start();
    for (const name of ['b', 'c']) {
      await agent.sh(`echo ${name} > src/${name}.js`);
      expect(await agent.call('submit', { summary: 'Done' })).toMatch(/^pending/);
      await home.cli('approve', (await home.request()).id);
      await expect.poll(() => agent.sh(hook('UserPromptSubmit'))).toContain('reviewed this draft');
    }
    expect(home.read('src/c.js')).toBe('c\n');
  });

  test('two runs have a draft each, and a killed gate ends its agent and keeps its work', async () => {
    const home = await runProject();
    const [one, other] = [home.start(), home.start()];
    await one.sh('echo one > src/one.js');
    expect(await other.sh('echo other > src/other.js; ls src')).toBe('a.js\nother.js');
    await expect
      .poll(async () => (await home.drafts()).map(({ files }) => files.join()).sort())
      .toEqual(['src/one.js', 'src/other.js']);
    one.child.kill('SIGKILL');
    // The agent holds the pipes open for as long as it lives.
    await one.ended;
    await other.sh('echo more > src/more.js');
    other.child.kill('SIGTERM');
    await other.ended;
    expect((await filesOf(home)).sort()).toEqual(['src/more.js', 'src/one.js', 'src/other.js']);
  });

  test('a mistake in the policy loses nothing, and taking back "*" stops the agent', async () => {
    const home = await runProject();
    const good = home.read('duckgate.yaml');
    const agent = home.start();
    await agent.sh('true');
    home.write({ 'duckgate.yaml': 'mode: [' });
    await agent.sh('echo b > src/b.js');
    const ended = agent.exit();
    await expect.poll(agent.told).toContain('last changes wait');
    home.write({ 'duckgate.yaml': good });
    expect([(await ended).status, await filesOf(home)]).toEqual([0, ['src/b.js']]);

    const next = home.start();
    await next.sh('echo c > src/c.js');
    await home.setPolicy(runPolicy({ shell: { allowed_commands: ['true'] } }), { accept: false });
    expect((await next.ended).stderr).toContain('The agent was stopped, as the policy has changed');
    expect(await filesOf(home)).toEqual(['src/b.js', 'src/c.js']);
  });

  test('an agent that fills the disk is stopped, loses nothing, and can start again', async () => {
    const home = await runProject();
    const fill = 'mkdir ~/talks; echo quack > ~/talks/1; head -c 40M /dev/zero > ~/talks/2; echo last > src/last.js';
    const script = `duckgate() { ${process.execPath} ${CLI} "$@"; }
      duckgate policy accept --yes; duckgate run -- sh -c '${fill}' || true
      duckgate run -- sh -c 'cat ~/talks/1'; duckgate draft list --json`;
    const onSmallDisk = [
      'bwrap',
      '--dev-bind',
      '/',
      '/',
      '--size',
      String(64 * 2 ** 20),
      '--tmpfs',
      home.state,
      'bash',
    ];
    const told = await shellOf(onSmallDisk, { cwd: home.root, env: home.env }).sh(script);
    expect(told).toMatch(/lost half.*\nquack\n.*src\/last\.js/s);
    expect(told.match(/lost half/g)).toHaveLength(1);
  });

  test("a client's HOME is private and lasts, with the person's instructions, and without what init added", async () => {
    const home = await runProject({
      env: (await provider()).env,
      files: { '.claude/settings.json': '{ "model": "ours" }' },
    });
    const settings = { model: 'opus', apiKeyHelper: 'cat ~/key', env: { OTHER_TOKEN: 'SECRET' } };
    writeFiles(join(home.env.HOME, '.claude'), {
      'CLAUDE.md': 'Be brief.',
      'skills/pond/SKILL.md': 'Count ducks.',
      'skills/pond/.env': 'TOKEN=SECRET',
      'settings.json': `\ufeff${JSON.stringify(settings, null, 2).replaceAll('\n', '\r\n')}`,
      '.credentials.json': 'SECRET',
    });
    await home.cli('init', '--client', 'claude', '--yes');
    await home.person('git add -A; git commit -qm Connect');
    const first = home.start('claude');
    expect(await first.sh('git stash; git status --short')).toBe('No local changes to save');
    const seen = await first.sh('find ~ -type f | xargs cat; env; echo talk > ~/conversation');
    expect(seen).toMatch(/Be brief\.\s+# Duckgate/);
    for (const wanted of ['Count ducks.', '"model":"opus"']) expect(seen).toContain(wanted);
    expect(seen).not.toMatch(/SECRET|apiKeyHelper/);
    expect(JSON.parse(await first.sh('cat .claude/settings.json'))).toEqual({ model: 'ours' });
    await first.exit();
    expect(await home.start('claude').sh('cat ~/conversation')).toBe('talk');
    expect([await home.drafts(), readdirSync(home.env.HOME)]).toEqual([[], ['.claude']]);
    expect(readFileSync(join(home.env.HOME, '.claude/CLAUDE.md'), 'utf8')).toBe('Be brief.');
  });

  test.for([
    ['gemini', 'GEMINI_CLI_HOME', '.gemini/GEMINI.md', '.gemini/GEMINI.md'],
    ['opencode', 'XDG_CONFIG_HOME', 'opencode/AGENTS.md', '.config/opencode/AGENTS.md'],
  ])("%s gets the person's instructions from where %s has moved them", async ([client, variable, theirs, inside]) => {
    const bin = scratch({ [client]: '#!/bin/sh\nexec bash --norc\n' });
    chmodSync(join(bin, client), 0o755);
    const env = { [variable]: scratch({ [theirs]: 'Be brief.' }), PATH: `${bin}:${process.env.PATH}` };
    const model = { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: (await provider()).url };
    const home = await runProject({ env: { ...env, ...model } });
    expect(await home.start(client).sh(`cat ~/${inside}`)).toMatch(/Be brief\.\s+# Duckgate/);
  });

  test("Codex reaches a local model through the relay, and OpenAI's key goes nowhere", async () => {
    const { url, requests } = await provider();
    const folder = scratch({ codex: '#!/bin/sh\nexec bash --norc\n', 'config.toml': 'model_provider = "ollama"' });
    chmodSync(join(folder, 'codex'), 0o755);
    const env = { CODEX_HOME: folder, CODEX_OSS_PORT: new URL(url).port, OPENAI_API_KEY: KEY };
    const home = await runProject({ env: { ...env, PATH: `${folder}:${process.env.PATH}` } });
    const address = `$(grep -o 'http.*/model/openai' ~/.codex/config.toml)/responses`;
    await home.start('codex').sh(`curl -sS -H "authorization: Bearer $DUCKGATE_MODEL_KEY" -d '{}' ${address}`);
    expect([requests.map((each) => each.url), JSON.stringify(requests).includes(KEY)]).toEqual([
      ['/v1/responses'],
      false,
    ]);
  });

  test("the relay sets the key, and passes a provider's errors and streams as they come", async () => {
    let finish;
    const model = await provider((request, response) => {
      if (request.url.includes('count'))
        return response.writeHead(429, { 'retry-after': '7' }).end(`slow down, ${KEY}`);
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: first\n\n');
      finish = () => response.end('data: last\n\n');
    });
    const home = await runProject({ env: model.env, policy: runPolicy({ model_tools: ['web_search'] }) });
    const agent = home.start('claude');
    const limited = await agent.sh(post({}, { route: '/v1/messages/count_tokens' }));
    expect(limited).toMatch(/^HTTP\/1.1 429.*retry-after: 7.*slow down, duckgate-stand-in/s);

    const body = { tools: [{ type: 'web_search_20250305', name: 'web_search' }] };
    await agent.sh(`${post(body)} -N > /tmp/stream &`);
    await expect.poll(() => agent.sh('tail -2 /tmp/stream')).toBe('data: first');
    finish();
    expect(await agent.sh('wait; tail -2 /tmp/stream')).toBe('data: last');
    expect(model.requests[1]).toMatchObject({
      url: '/v1/messages',
      headers: { 'x-api-key': KEY },
      body: JSON.stringify(body),
    });
    expect(model.requests[1].headers.authorization).toBeUndefined();
    const hosts = (await home.jsonLines('log')).filter(({ tool, status }) => tool === 'connect' && status === 'done');
    expect(hosts).toMatchObject([{ subject: new URL(model.url).host }]);
  });
});
