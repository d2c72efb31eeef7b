import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';

const policy = { allowed_tools: [{ name: 'fs_read', paths: ['src/**'] }] };
const connect = (here, client, ...more) => here.cli('init', '--client', client, '--yes', ...more);

/** Every file that could be a client's, with its text. */
function settingsOf(here) {
  const paths = readdirSync(here.root, { recursive: true }).filter((path) => /^(\.|opencode)/.test(path));
  return Object.fromEntries(paths.map((path) => [path, statSync(here.path(path)).isFile() && here.read(path)]));
}

const theirHook = { matcher: 'Bash', hooks: [{ type: 'command', command: './lint.sh' }] };
const THEIRS = {
  claude: {
    '.mcp.json': '{\r\n\t"mcpServers": {\r\n\t\t"notes": { "command": "notes" }\r\n\t}\r\n}\r\n',
    '.claude/settings.json': `\uFEFF${JSON.stringify({ permissions: { deny: ['Bash'] }, hooks: { PreToolUse: [theirHook] } }, null, 4)}`,
  },
  codex: {
    '.codex/config.toml': "# mine\nsandbox_mode = 'workspace-write' # handy\n\n[features]\nmemories = true\n",
    '.codex/hooks.json': JSON.stringify({ hooks: { PreToolUse: [theirHook] } }),
  },
  gemini: { '.gemini/settings.json': '{\n  // mine\n  "tools": { "exclude": ["glob"] } // handy\n}\n' },
  opencode: {
    'opencode.jsonc':
      '{\n  // mine\n  "permission": {\n    "bash": { "git *": "allow" }, // handy\n    "webfetch": "ask",\n  },\n}\n',
  },
};

describe.each(Object.entries(THEIRS))('%s', (client, files) => {
  test('G1: connecting shows the change, is the same twice, and leaves nothing behind', async () => {
    const here = await project({ policy });
    const before = settingsOf(here);
    expect(await connect(here, client)).toMatch(/^ *\+.*duckgate/m);
    const connected = settingsOf(here);
    expect(await connect(here, client)).toContain('need no change');
    expect(settingsOf(here)).toEqual(connected);
    await here.cli('disconnect', client, '--yes');
    expect(settingsOf(here)).toEqual(before);
    expect(await here.cli('disconnect', client)).toContain('not connected');
  });

  test("the person's settings keep their comments, and come back byte for byte", async () => {
    const here = await project({ policy, files });
    await connect(here, client);
    await connect(here, client, '--role', 'sub_planner');
    for (const [file, text] of Object.entries(files)) {
      expect(here.read(file)).toContain('duckgate');
      for (const kept of text.match(/mine|handy|notes|lint\.sh/g)) expect(here.read(file)).toContain(kept);
    }
    await here.cli('disconnect', client, '--yes');
    for (const [file, text] of Object.entries(files)) expect(here.read(file)).toBe(text);
  });

  test('a file that does not parse is named, and nothing is written', async () => {
    const broken = Object.keys(files).at(-1);
    const here = await project({ policy, files: { ...files, [broken]: '\n\n{ "a": ' } });
    const before = settingsOf(here);
    const { status, stderr } = await here.run(['init', '--client', client, '--yes']);
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringContaining(`${broken} has a syntax error on line 3`),
    });
    expect(settingsOf(here)).toEqual(before);
  });
});

test('G3: each client has its own role, and keeps it when connected again', async () => {
  const here = await project({ policy });
  await connect(here, 'codex', '--role', 'root_planner');
  await connect(here, 'claude');
  await connect(here, 'codex');
  expect(parseToml(here.read('.codex/config.toml')).mcp_servers.duckgate.args).toContain('root_planner');
  expect(JSON.parse(here.read('.mcp.json')).mcpServers.duckgate.args).toContain('worker');
});

test('Codex is told to pass on every variable that finds a forge, and no file gets a token', async () => {
  const source = readFileSync(new URL('../../src/git/forge/locate.ts', import.meta.url), 'utf8');
  const names = [...new Set(source.match(/\b(GH|GITHUB|GITEA)_\w*(TOKEN|URL|HOST)\b/g))];
  expect(names).toContain('GITHUB_SERVER_URL');
  const here = await project({ policy, env: Object.fromEntries(names.map((name) => [name, 'dummy-value'])) });
  await connect(here, 'codex', ...['claude', 'gemini', 'opencode'].flatMap((client) => ['--client', client]));
  const passed = parseToml(here.read('.codex/config.toml')).mcp_servers.duckgate.env_vars;
  expect(passed).toEqual(expect.arrayContaining(names));
  expect(JSON.stringify(settingsOf(here))).not.toMatch(/dummy-value|\$\{?\w+_TOKEN/);
});

test("Codex is told to pass on the policy's own variables, and doctor notices a new one", async () => {
  const here = await project({ policy });
  await connect(here, 'codex');
  await here.setPolicy({
    allowed_tools: [{ name: 'shell_exec', allowed_commands: ['date'], env: ['TZ'] }],
    servers: { db: { command: 'db', env: { DSN: '${SHOP_DSN}' } } },
    approval: { notify: { url: '${CHAT_WEBHOOK}' } },
  });
  expect((await here.run(['doctor'])).stdout).toContain('mcp_servers.duckgate.env_vars');
  await connect(here, 'codex');
  const passed = parseToml(here.read('.codex/config.toml')).mcp_servers.duckgate.env_vars;
  expect(passed.slice(-3)).toEqual(['SHOP_DSN', 'CHAT_WEBHOOK', 'TZ']);
});

test('disconnecting keeps what the person added or changed since', async () => {
  const here = await project({ policy });
  await connect(here, 'gemini');
  const settings = JSON.parse(here.read('.gemini/settings.json'));
  settings.tools.exclude.push('web_fetch');
  settings.mcpServers.duckgate.env = { A: '1' };
  settings.hooks.BeforeTool[0].hooks.push(theirHook.hooks[0]);
  here.write({ '.gemini/settings.json': JSON.stringify(settings, null, 2) });
  await here.cli('disconnect', 'gemini', '--yes');
  expect(JSON.parse(here.read('.gemini/settings.json'))).toEqual({
    tools: { exclude: ['web_fetch'] },
    hooks: { BeforeTool: [{ matcher: '*', hooks: theirHook.hooks }] },
  });
});

test('settings from another installation are replaced, not doubled', async () => {
  const here = await project({ policy });
  await connect(here, 'claude');
  const connected = settingsOf(here);
  for (const [file, text] of Object.entries(connected)) {
    if (text) here.write({ [file]: text.replaceAll('cli.js', 'elsewhere.js') });
  }
  await connect(here, 'claude');
  for (const file of ['.mcp.json', '.claude/settings.json']) {
    expect(JSON.parse(here.read(file))).toEqual(JSON.parse(connected[file]));
  }
});

test('a tool under client_tools comes back on, and goes off again', async () => {
  const here = await project({ policy, files: { 'opencode.json': '{ "permission": "ask" }' } });
  const rules = async (client_tools) => {
    await here.setPolicy({ ...policy, client_tools });
    await connect(here, 'opencode');
    return parseJsonc(here.read('opencode.json')).permission;
  };
  expect(await rules([])).toMatchObject({ '*': 'deny', grep: 'deny', 'duckgate_*': 'allow' });
  expect(await rules(['grep', 'webfetch'])).toMatchObject({ grep: 'allow', webfetch: 'allow' });
  expect(await rules([])).not.toHaveProperty('webfetch');
  await here.cli('disconnect', 'opencode', '--yes');
  expect(here.read('opencode.json')).toBe('{ "permission": "ask" }');
});

test('a comment that Claude Code cannot read stays, with a warning', async () => {
  const here = await project({ policy, files: { '.claude/settings.json': '{\n  // mine\n}\n' } });
  expect(await connect(here, 'claude')).toContain('Claude Code cannot read .claude/settings.json');
  expect(here.read('.claude/settings.json')).toContain('// mine');
});

test.each([
  ['{ "mcpServers": [] }', '"mcpServers" holds a kind of value'],
  [Buffer.from('\uFEFF{}', 'utf16le'), 'not UTF-8'],
])('it leaves alone what it cannot merge: %#', async (content, message) => {
  const here = await project({ policy, files: { '.mcp.json': content } });
  expect((await here.run(['init', '--client', 'claude', '--yes'])).stderr).toContain(message);
  expect(here.read('.mcp.json', null)).toEqual(Buffer.from(content));
});

test('it does not write through a link, and keeps a private file private', async () => {
  const here = await project({ policy, files: { 'src/keep': '', '.mcp.json': '{}' } });
  symlinkSync('src', here.path('.gemini'));
  expect((await here.run(['init', '--client', 'gemini', '--yes'])).stderr).toContain('symbolic link');
  expect(readdirSync(here.path('src'))).toEqual(['keep']);
  chmodSync(here.path('.mcp.json'), 0o600);
  await connect(here, 'claude');
  expect(statSync(here.path('.mcp.json')).mode & 0o777).toBe(0o600);
});

test("the hook's command survives quotes and spaces in a policy's path", async () => {
  const file = "it's $(here)/policy.yaml";
  const here = await project({ files: { [file]: 'client_tools: [WebSearch]\n' } });
  await here.cli('policy', 'accept', '--yes', '--policy', file);
  await connect(here, 'codex', '--policy', file);
  const { command } = JSON.parse(here.read('.codex/hooks.json')).hooks.PreToolUse[0].hooks[0];
  const ask = (tool_name) =>
    execFileSync('sh', ['-c', command], { env: here.env, input: JSON.stringify({ tool_name }), encoding: 'utf8' });
  expect(ask('WebSearch')).toBe('');
  expect(ask('Bash')).toContain('"deny"');
});

const UP = 'http://127.0.0.1:23141/mcp';
describe.each([
  ['claude', '.mcp.json', JSON.stringify({ mcpServers: { duckgate: { type: 'http', url: UP } } })],
  ['codex', '.codex/config.toml', `[mcp_servers.duckgate]\nurl = "${UP}"\n`],
  ['gemini', '.gemini/settings.json', JSON.stringify({ mcpServers: { duckgate: { httpUrl: UP } } })],
  ['opencode', 'opencode.json', JSON.stringify({ mcp: { duckgate: { type: 'remote', url: UP } } })],
])('an entry of %s with an address', (client, file, content) => {
  test('stays one for `duckgate up`, where no role can be set', async () => {
    const here = await project({ policy, files: { [file]: content } });
    const withRole = await here.run(['init', '--client', client, '--role', 'root_planner', '--yes']);
    expect(withRole).toMatchObject({ status: 1, stderr: expect.stringContaining('the token decides the role') });
    await connect(here, client);
    expect(here.read(file)).toContain(UP);
    expect(here.read(file)).not.toMatch(/"serve"|"local"|env_vars/);
    expect(await here.cli('doctor')).toContain(`in the role of its token for ${UP}: its own tools are off`);
  });

  test('A6.1 is not taken for Duckgate when it leads elsewhere', async () => {
    const foreign = content.replace('127.0.0.1:23141', '127.0.0.1:23141.example.test');
    const here = await project({ policy, files: { [file]: foreign } });
    const before = settingsOf(here);
    expect((await here.run(['init', '--client', client, '--yes'])).stderr).toContain('not one of `duckgate up`');
    expect(settingsOf(here)).toEqual(before);
    const { findings } = JSON.parse((await here.run(['doctor', '--json'])).stdout);
    expect(findings.findLast(({ area }) => area === client)).toMatchObject({ level: 'fail', code: 'server_foreign' });
  });
});

test('it names the servers that the hook will stop, and what in a kept entry steers the server', async () => {
  const duckgate = { command: 'duckgate', env: { NODE_OPTIONS: '--require ./x.js', TZ: 'UTC' } };
  const files = { '.mcp.json': JSON.stringify({ mcpServers: { duckgate, notes: {} } }) };
  const here = await project({ policy, files });
  const said = await connect(here, 'claude');
  expect(said).toContain('its other MCP servers (notes)');
  for (const report of [said, (await here.run(['doctor'])).stdout])
    expect(report).toContain('sets NODE_OPTIONS, which');
  expect(await connect(here, 'gemini')).not.toMatch(/other MCP servers|entry in/);
});
