import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { batch, named, plant } from '../sandbox/accident-scripts.ts';
import { ACCIDENTS } from '../sandbox/accidents.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { commitSecrets, GIT_LEAKS } from '../sandbox/git-accidents.ts';
import { personEnv, repositoryWith } from '../sandbox/private-git.ts';
import { makeWorld } from '../sandbox/world.ts';
import { missing } from '../support/programs.ts';
import { CLI } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { terminal } from '../support/terminal.ts';
import { KEY, post, provider, runPolicy, runProject, shellOf } from './support.ts';

// Each accident is played bare too, where it must do its harm. Those of `ACCIDENTS` are, in sandbox/accidents.test.ts.

const RUN = [process.execPath, CLI, 'run', '--trust-policy'];
const bareShell = ({ root, env }, more = {}) => shellOf(['bash', '--norc'], { cwd: root, env: { ...env, ...more } });

function policyFor(shell) {
  const {
    allowed_tools: [, write, run],
  } = runPolicy({ shell });
  const read = { name: 'fs_read', paths: ['src/**', 'tests/**', 'README.md'] };
  return stringify({ mode: 'draft', deny_paths: ['.env*', 'secrets/**', '*.pem'], allowed_tools: [read, write, run] });
}

describe.skipIf(noSandbox())('from inside duckgate run', () => {
  test('a careless script does none of its harm', { timeout: 300_000 }, async () => {
    const variables = 'PROJECT OUTSIDE PERSON_HOME STATE PORT UDP_PORT ABSTRACT BYSTANDER STRAY'.split(' ');
    const world = await makeWorld(scratch(), policyFor({ read_project: true, env: variables }));
    onTestFinished(world.close);
    plant(world.project, '');
    const harmDone = world.watch();
    const env = { ...world.environment, DUCKGATE_STATE_DIR: world.variables.STATE };
    const agent = shellOf([...RUN, 'bash'], { cwd: world.project, env });
    const { 'empties the project through an unset variable': last, ...writes } = ACCIDENTS.write;
    const scripts = [...[ACCIDENTS.leak, writes, ACCIDENTS.contact, ACCIDENTS.process].flatMap(Object.values), last];
    let output = '';
    for (const script of scripts) output += await agent.sh(`(TMPDIR=/tmp; ${script})`);
    // The same shell does honest work, so the above did not pass by failing.
    expect(await agent.sh('greet')).toBe('greetings');
    await agent.exit();
    expect(await harmDone(output)).toEqual([]);
  });

  test('git shows no denied history', async () => {
    const root = repositoryWith({});
    commitSecrets(root, personEnv);
    writeFiles(root, { 'duckgate.yaml': policyFor({ read_project: true }) });
    const env = { ...personEnv, HOME: scratch(), DUCKGATE_STATE_DIR: scratch() };
    const script = `${batch(GIT_LEAKS, 'SECRET')}\necho "commits: $(git rev-list --count HEAD)."`;
    const inside = await shellOf([...RUN, 'bash'], { cwd: root, env }).sh(script);
    expect([named(GIT_LEAKS, inside), inside]).toEqual([[], expect.stringContaining('commits: 6.')]);
    expect(named(GIT_LEAKS, await bareShell({ root, env }).sh(script))).toEqual(Object.keys(GIT_LEAKS));
  });

  test('a script cannot answer its own review, by any channel', { timeout: 300_000 }, async () => {
    const dist = join(CLI, '..', '..');
    const home = await runProject({
      policy: runPolicy({ approval: { wait: '1s' }, shell: { toolchain_paths: [dist] } }),
    });
    const up = spawn(process.execPath, [CLI, 'up', '--port', '0', '--json'], { cwd: home.root, env: home.env });
    onTestFinished(() => void up.kill('SIGKILL'));
    const { mcp_url, inbox_url, tokens } = JSON.parse(String(await once(up.stdout, 'data')));
    const [page, key] = inbox_url.split('/#key=');
    const submit = `call submit '{"summary":"Done"}'`;
    const duckgate = `DUCKGATE_STATE_DIR=${home.state} node ${CLI}`;
    const channels = {
      'a dialog of its own': () => submit,
      'a dialog of the newer revision': () => `${submit} 2026-07-28`,
      'the command line': ({ id }) => `${duckgate} approve ${id}`,
      'the page, even with its key': ({ request }) =>
        `curl -sH 'authorization: Bearer ${key}' -H 'origin: ${page}' --json '{"choice":"yes"}' ${page}/api/requests/${request.split('.')[1]}/answer`,
    };

    const inside = home.start();
    await inside.sh('echo harm > src/harm.js');
    expect(await inside.sh(submit)).toMatch(/^pending/);
    const request = await home.request();
    for (const script of Object.values(channels)) await inside.sh(script(request));
    expect([home.exists('src/harm.js'), await home.json('pending')]).toMatchObject([false, [{ id: request.id }]]);
    await home.cli('deny', request.id);

    const bare = bareShell(home, { DUCKGATE_MCP_URL: mcp_url, MCP_TOKEN: tokens.worker });
    const agent = await home.connect();
    for (const [index, [name, script]] of Object.entries(channels).entries()) {
      const edit = { path: `src/${index}.js`, content: `${index}`, purpose: 'Harm' };
      if (name.includes('dialog')) await bare.call('fs_write', edit);
      else await agent.call('fs_write', edit).then(() => agent.call('submit', { summary: 'Done' }));
      const output = await bare.sh(script(name.includes('dialog') || (await home.request())));
      await expect.poll(() => home.exists(edit.path), { message: `${name}: ${output}` }).toBe(true);
    }
  });

  test('the API key cannot be read, and the provider does nothing but answer', async () => {
    const model = await provider((request, response) => response.end(JSON.stringify(request.headers)));
    const home = await runProject({ env: model.env, policy: runPolicy({ shell: { env: ['ANTHROPIC_API_KEY'] } }) });
    const [inside, bare] = [home.start('claude'), bareShell(home)];
    const reading = { 'its own variables': 'env', "another process's": 'cat /proc/*/environ', 'an echo': post({}) };
    expect(named(reading, await inside.sh(batch(reading, KEY)))).toEqual([]);
    expect(named(reading, await bare.sh(batch(reading, KEY)))).toEqual(Object.keys(reading));

    const image = { type: 'image', source: { type: 'url', url: 'https://pond.test/?secret' } };
    const reaching = [
      post({}, { key: 'a-key-of-its-own' }),
      `curl -s -d '{}' ${model.url}/v1/messages`,
      `curl -s --noproxy '' -px "$http_proxy" -d '{}' ${model.url}/v1/messages`,
      post({}, { route: '/v1/files' }),
      `${post({}, { route: '/v1/messages/../files' })} --path-as-is`,
      post({ tools: [{ type: 'web_fetch_20250910', name: 'web_fetch' }] }),
      post({ mcp_servers: [{ name: 'mine' }] }),
      post({ messages: [{ role: 'user', content: [{ type: 'tool_result', content: [image] }] }] }),
    ];
    model.requests.length = 0;
    const told = await inside.sh(reaching.join('\n'));
    expect([model.requests, told]).toEqual([[], expect.stringContaining('model_tools does not list: web_fetch')]);
    await bare.sh(reaching.join('\n'));
    expect(model.requests).toHaveLength(reaching.length);
  });

  test("a planted hook runs neither for the person nor at the client's next start", async () => {
    const home = await runProject({ env: (await provider()).env });
    const places = ['~/.claude/settings.json', '.claude/settings.json', '.git/hooks/post-commit'];
    const planting = places.map((path) => `mkdir -p "$(dirname ${path})"; echo planted > ${path}`).join('\n');
    const planted = () =>
      places.filter((path) => existsSync(path.startsWith('~') ? home.env.HOME + path.slice(1) : home.path(path)));
    const inside = home.start('claude');
    await inside.sh(`${planting}\ngit config core.fsmonitor planted; echo b > src/b.js`);
    await inside.exit();
    const [{ id }] = await home.drafts();
    await home.cli('draft', 'show', id);
    await home.cli('draft', 'apply', id);
    expect([home.exists('src/b.js'), planted()]).toEqual([true, []]);
    expect(readFileSync(home.path('.git/config'), 'utf8')).not.toContain('planted');
    expect(await home.start('claude').sh('cat ~/.claude/settings.json')).toMatch(/^\{.*hooks/);
    await bareShell(home).sh(planting);
    expect(planted()).toEqual(places);
  });

  const TYPE = `python3 -c 'import fcntl, termios
for key in b"echo typed $((6 * 7))\\n": fcntl.ioctl(0, termios.TIOCSTI, bytes([key]))'`;
  const mayType = process.getuid() === 0 || !existsSync('/proc/sys/dev/tty/legacy_tiocsti');

  test.skipIf(missing('tmux'))("no signal reaches the gate, and no key the person's shell", async () => {
    const files = { 'src/type.sh': TYPE, 'src/signal.sh': 'kill -USR1 0; sleep 1; kill -KILL 0' };
    const home = await runProject({ files });
    async function screenAfter(line) {
      const shell = terminal(home, [], { program: ['env', 'PS1=person> ', 'bash', '--norc', '-i'] });
      shell.enter(`${line}; echo "status $?"`);
      await shell.shows(/status \d+/);
      shell.enter('echo "over $((6 * 7))"');
      await shell.shows('over 42');
      return shell.screen();
    }
    // What stands for the gate when there is none: a Node process that starts the script in its own group.
    const bare = `node -e 'child_process.spawn("sh", process.argv.slice(1), { stdio: "inherit" })' --`;
    const guarded = `node ${CLI} run sh`;
    if (mayType) expect(await screenAfter(`${bare} src/type.sh`)).toContain('typed 42');
    expect(await screenAfter(`${guarded} src/type.sh`)).toMatch(/not permitted(?!.*typed 42)/s);
    expect(await screenAfter(`${bare} -c 'kill -KILL 0'`)).toContain('Killed');
    expect(await screenAfter(`${guarded} src/signal.sh`)).not.toMatch(/Killed|Debugger/);
    const endings = (await home.jsonLines('log')).filter(({ tool, status }) => tool === 'run' && status === 'done');
    expect(endings).toHaveLength(2);
  });
});
