import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { CLI, project } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { storeFile } from '../support/store.ts';

const policy = { allowed_tools: [{ name: 'fs_read', paths: ['src/**'] }] };

/** The failures as `area code`, after checking that each has a fix and that the exit status agrees. */
async function failures(here, env = {}) {
  const { status, stdout } = await here.run(['doctor', '--json'], { env });
  const { ok, findings } = JSON.parse(stdout);
  const failed = findings.filter(({ level }) => level === 'fail');
  expect([ok, status]).toEqual(failed.length === 0 ? [true, 0] : [false, 1]);
  expect(findings.filter(({ level, fix }) => level !== 'ok' && !fix)).toEqual([]);
  return failed.map(({ area, code }) => `${area} ${code}`);
}

async function connected(...clients) {
  const here = await project({ policy });
  await here.cli('init', '--yes', ...clients.flatMap((client) => ['--client', client]));
  return here;
}

const replace = (file, from, to) => (here) => here.write({ [file]: here.read(file).replace(from, to) });
const atHome = (file, content) => (here) =>
  writeFiles(here.env.HOME, { [file]: content.replaceAll('ROOT', here.root) });

test('four freshly connected clients pass, with what is left to do', async () => {
  const here = await connected('claude', 'codex', 'gemini', 'opencode');
  expect(await failures(here)).toEqual([]);
  const report = await here.cli('doctor');
  expect(report).toMatch(/✓ opencode +opencode works through Duckgate as worker/);
  expect(report).toMatch(/! codex .*\n +Fix: Start Codex here/);
});

test.each([
  ['claude', 'settings_differ', replace('.claude/settings.json', '"Bash",', '')],
  ['claude', 'settings_differ', replace('.claude/settings.json', '"matcher": "*"', '"matcher": "Bash"')],
  ['claude', 'settings_ignored', replace('.mcp.json', '{', '{ // note')],
  ['claude', 'hooks_off', atHome('.claude/settings.json', '{"disableAllHooks":true}')],
  ['claude', 'other_server', replace('.mcp.json', '"duckgate"', '"files": {"command":"files"}, "duckgate"')],
  ['claude', 'other_server', atHome('.claude.json', '{"projects":{"ROOT":{"mcpServers":{"db":{}}}}}')],
  ['claude', 'server_shadowed', atHome('.claude.json', '{"projects":{"ROOT":{"mcpServers":{"duckgate":{}}}}}')],
  ['codex', 'settings_differ', replace('.codex/config.toml', 'shell_tool = false', 'shell_tool = true')],
  ['codex', 'settings_invalid', replace('.codex/hooks.json', '{', '')],
  ['codex', 'hooks_off', atHome('.codex/config.toml', '[features]\nhooks = false')],
  ['codex', 'untrusted', atHome('.codex/config.toml', '[projects."ROOT"]\ntrust_level = "untrusted"')],
  ['codex', 'other_server', atHome('.codex/config.toml', '[mcp_servers.db]\n[mcp_servers.old]\nenabled = false')],
  ['gemini', 'hooks_off', atHome('.gemini/settings.json', '{"hooksConfig":{"disabled":["duckgate"]}}')],
  ['gemini', 'server_off', atHome('.gemini/settings.json', '{"mcp":{"allowed":["db"]}}')],
  ['gemini', 'untrusted', atHome('.gemini/trustedFolders.json', '{"/":"TRUST_FOLDER","ROOT":"DO_NOT_TRUST"}')],
  ['opencode', 'settings_differ', (here) => rmSync(here.path('.opencode/plugins/duckgate.js'))],
  [
    'opencode',
    'tools_on',
    atHome('.config/opencode/opencode.json', '{"agent":{"build":{"permission":{"bash":"ask"}}}}'),
  ],
  ['opencode', 'tools_on', replace('opencode.json', '{', '{"agent":{"build":{"permission":"allow"}},')],
  ['opencode', 'tools_on', replace('opencode.json', '{', '{"agent":{"build":{"tools":{"bash":true}}},')],
  ['opencode', 'tools_on', (here) => here.write({ '.opencode/opencode.json': '{"permission":"allow"}' })],
])('A6.1: it finds a way around %s: %s (%#)', async (client, code, spoil) => {
  const here = await connected(client);
  spoil(here);
  expect(await failures(here)).toEqual([`${client} ${code}`]);
});

test('A6.1: a client with settings here but no gate fails, and the fix that it names works', async () => {
  const here = await project({ policy, files: { '.gemini/settings.json': '{}' } });
  expect((await here.run(['doctor'])).stdout).toContain('Fix: Run `duckgate init --client gemini`');
  await here.cli('init', '--client', 'gemini', '--yes');
  expect(await failures(here)).toEqual([]);
  here.write({ '.cursor/mcp.json': '{"mcpServers":{"duckgate":{},"files":{}}}' });
  expect(await failures(here)).toEqual(['cursor other_server']);
});

test('G13: a missing, mistaken or unaccepted policy fails', async () => {
  const here = await project();
  expect(await failures(here)).toEqual(['policy policy_invalid']);
  await here.setPolicy('mode: [', { accept: false });
  expect(await failures(here)).toEqual(['policy policy_invalid']);
  await here.setPolicy(policy, { accept: false });
  expect(await failures(here)).toEqual(['acceptance policy_unaccepted']);
});

test('a damaged store fails', async () => {
  const here = await project({ policy });
  writeFileSync(storeFile(here), 'not a database'.repeat(100));
  expect(await failures(here)).toEqual(['store store_unavailable']);
});

describe.skipIf(missing('bwrap', 'sudo apt-get install bubblewrap'))('the sandbox', () => {
  test('fails when it is missing and commands may run', async () => {
    const here = await project({ policy });
    const none = { DUCKGATE_SANDBOX: 'none' };
    expect(await failures(here, none)).toEqual([]);
    await here.setPolicy({ allowed_tools: [{ name: 'shell_exec', allowed_commands: ['ls'] }] });
    expect(await failures(here, none)).toEqual(['sandbox no_sandbox']);
    expect(await failures(here)).toEqual([]);
  });
});

describe.skipIf(noSandbox())('on a machine without git', () => {
  test.for([
    ['.gitignore', ['git_missing']],
    ['.git/HEAD', ['git_missing']],
    ['api/.gitignore', ['git_missing']],
    ['libs/pond/.git', ['git_missing']],
    ['api/notes.txt', []],
  ])('a project with %s fails as the gate would: %j', async ([file, codes]) => {
    const here = await project({ policy, files: { [file]: '' } });
    // The gate looks in the system's folders whatever `PATH` says, so a mount has to cover git there.
    const gits = ['/usr/bin/git', '/bin/git'].filter(existsSync).map((path) => realpathSync(path));
    const machine = ['--dev-bind', '/', '/', ...gits.flatMap((git) => ['--ro-bind', '/dev/null', git])];
    const doctor = ['--setenv', 'PATH', '/usr/bin', process.execPath, CLI, 'doctor', '--json'];
    const { stdout } = spawnSync('bwrap', [...machine, ...doctor], { cwd: here.root, env: here.env, encoding: 'utf8' });
    const found = JSON.parse(stdout).findings.filter(({ area, level }) => area === 'git' && level === 'fail');
    expect(found.map(({ code }) => code)).toEqual(codes);
  });
});

test('A6.1: a server that an agent could rewrite fails; one that cannot start is a warning', async () => {
  const here = await project({ files: { 'src/server.js': '' } });
  async function findings(db, env = {}) {
    await here.setPolicy({ allowed_tools: [{ name: 'fs_write', paths: ['src/**'] }], servers: { db } });
    const all = JSON.parse((await here.run(['doctor', '--json'], { env })).stdout).findings;
    return all.filter(({ area }) => area === 'servers').map(({ level, code }) => `${level} ${code}`);
  }
  const needsDsn = { command: 'sh', env: { DSN: '${SHOP_DSN}' } };
  expect(await findings(needsDsn)).toEqual(['warn variable_unset']);
  expect(await findings(needsDsn, { SHOP_DSN: 'x' })).toEqual(['ok endpoints_set']);
  expect(await findings({ command: 'duckgate-no-such-program' })).toEqual(['warn program_missing']);
  expect(await findings({ command: process.execPath, args: ['src/server.js'] })).toEqual(['fail program_writable']);
  // The accepted policy is what runs, so mending the file is not enough.
  await here.setPolicy(policy, { accept: false });
  expect(await failures(here)).toEqual(['servers program_writable']);
});

describe('A6.1: where the project lies in its repository', () => {
  const git = (cwd, ...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.test', ...args], { cwd, stdio: 'ignore' });
  const connect = (here, root) => here.cli('init', '--yes', '--root', root, '--client', 'claude', '--client', 'codex');
  async function gaps(here, root) {
    const { findings } = JSON.parse((await here.run(['doctor', '--json', '--root', root])).stdout);
    const found = findings.filter(({ code }) => ['root_only', 'hook_elsewhere'].includes(code));
    return found.map(({ area, level, code }) => `${area} ${level} ${code}`);
  }

  test('a client that is unguarded in subfolders is pointed out, until the project is the top', async () => {
    const here = await project({ policy, files: { 'app/duckgate.yaml': 'mode: standard\n' } });
    expect(await connect(here, '.')).toContain(`Codex keeps its own tools. Always start it in ${here.root}.`);
    expect(await gaps(here, '.')).toEqual(['claude warn root_only', 'codex warn root_only']);
    await here.cli('disconnect', 'claude', '--yes');
    git(here.root, 'init');
    await connect(here, 'app');
    expect(await gaps(here, 'app')).toEqual(['claude warn root_only']);
    await connect(here, '.');
    expect(await gaps(here, '.')).toEqual([]);
  });

  test('in a worktree, the main checkout must be connected too', async () => {
    const here = await project({ policy });
    const worktree = join(scratch(), 'tree');
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'a'], ['worktree', 'add', worktree]])
      git(here.root, ...args);
    expect(await connect(here, worktree)).toContain(`Codex takes its hooks from ${here.root},`);
    expect(await gaps(here, worktree)).toEqual(['claude warn root_only', 'codex fail hook_elsewhere']);
    await connect(here, '.');
    expect(await gaps(here, worktree)).toEqual([]);
    atHome('.codex/config.toml', '[projects."ROOT"]\ntrust_level = "trusted"')(here);
    expect((await here.run(['doctor', '--root', worktree])).stdout).not.toContain('trusts this folder');
  });
});

test('a server that Gemini CLI has disabled is no way around, and Duckgate must not be one', async () => {
  const here = await connected('gemini');
  const disable = (server) => atHome('.gemini/mcp-server-enablement.json', `{"${server}":{"enabled":false}}`)(here);
  atHome('.gemini/settings.json', '{"mcpServers":{"Notes":{}}}')(here);
  disable('duckgate');
  expect(await failures(here)).toEqual(['gemini server_off', 'gemini other_server']);
  disable('notes');
  expect(await failures(here)).toEqual([]);
});
