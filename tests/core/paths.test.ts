import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { choose, project, REVISIONS } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { batch, brief, edit, move, policyWith, read, remove, snapshot, WIDE_OPEN, write } from './support.ts';

async function expectOutcomes(agent, cases) {
  for (const [call, expected] of cases)
    expect.soft(brief(await agent.call(...call)), JSON.stringify(call)).toBe(expected);
}

function link(home, links) {
  for (const [path, target] of Object.entries(links)) symlinkSync(target, home.path(path));
}

test.each(REVISIONS)('G1 G7 one file sets what any client may read, and tells its model (%s)', async (revision) => {
  const reading = { paths: ['src/**', 'docs/guide.md'], deny_paths: ['.env*', 'keys'], except_paths: ['.env.example'] };
  const paths = [
    'src/a.js',
    'src/.env',
    'src/.ENV.local',
    'src/.env.example',
    'src/x/keys/id',
    'docs/guide.md',
    'top.md',
  ];
  const files = Object.fromEntries(paths.map((path) => [path, 'needle\n']));
  const home = await project({ policy: { allowed_tools: [{ name: 'fs_read', ...reading }] }, files });
  const agent = await home.connect({ revision });
  await expectOutcomes(agent, [
    [read('src/a.js'), 'done'],
    [read('docs/guide.md'), 'done'],
    [read('src/.env.example'), 'done'],
    [read('src/.env'), 'denied/denied_path'],
    [read('src/.ENV.local'), 'denied/denied_path'],
    [read('src/x/keys/id'), 'denied/denied_path'],
    [read('src/x/keys/absent'), 'denied/denied_path'],
    [['fs_list', { path: 'src/x/keys' }], 'denied/denied_path'],
    [['fs_search', { path: 'src/.env', query: 'needle' }], 'denied/denied_path'],
    [read('top.md'), 'denied/not_allowed'],
    [read('absent.md'), 'denied/not_allowed'],
    [read('src/../../outside'), 'denied/outside_project'],
    [read('~/.profile'), 'denied/outside_project'],
  ]);
  expect((await agent.call(...read('src/.env'))).text).toMatch(
    /^Not done.*duckgate\.yaml:7.*"\.env\*".*Allowed: src\/\*\*/,
  );

  // Side doors: neither the name nor the text of a denied file shows.
  const visible = ['docs/guide.md', 'src/.env.example', 'src/a.js'];
  const linesOf = async (...call) => (await agent.call(...call)).text.split('\n').slice(0, -1);
  expect(await linesOf('fs_search', { query: 'needle' })).toEqual(visible.map((path) => `${path}:1: needle`));
  expect(await linesOf('fs_search', { glob: '*' })).toEqual(visible);
  expect(await linesOf('fs_list', { depth: 9 })).toEqual([...visible, 'docs/', 'src/', 'src/x/'].sort());

  const { description } = (await agent.client.listTools()).tools.find(({ name }) => name === 'fs_read');
  expect(description).toMatch(/Allowed: src\/\*\*, docs\/guide\.md\. Denied: \.env\*, keys/);
});

test('G11 only what is listed is possible, and a list of denials alone allows nothing', async () => {
  const home = await project({ policy: 'allow_paths: src/**\nmode: trusted\n', files: { 'src/a.js': 'a\n' } });
  const agent = await home.connect();
  const fileTools = async () => (await agent.tools()).filter((name) => /^(fs_|shell|git|pr_)/.test(name));
  expect(await fileTools()).toEqual(['fs_read', 'fs_list', 'fs_search']);
  await expectOutcomes(agent, [
    [read('src/a.js'), 'done'],
    [write('src/b.js'), 'denied/not_allowed'],
    [['shell_exec', { command: 'true', purpose: 'Try' }], 'denied/not_allowed'],
    [['constructor', {}], 'denied/not_allowed'],
  ]);
  const onlyDenials = ['fs_read', 'fs_write'].map((name) => ({ name, deny_paths: ['.env'] }));
  for (const policy of ['', { deny_paths: ['.env'] }, { mode: 'trusted', allowed_tools: onlyDenials }]) {
    await home.setPolicy(policy);
    const calls = [read('src/a.js'), ['fs_list', {}], ['fs_search', { query: 'a' }], write('src/b.js')];
    await expectOutcomes(
      agent,
      calls.map((call) => [call, 'denied/not_allowed']),
    );
  }
});

test('G7 G8 a path is judged where it leads and as it was spelled, and a folder file by file', async () => {
  const outside = scratch({ 'private.txt': 'private\n' });
  const policy = policyWith({ mode: 'trusted', reading: { deny_paths: ['.env', '/src/vault'] } });
  const files = {
    '.env': 'KEY\n',
    'top.md': 'top\n',
    'src/a.js': 'a\n',
    'src/conf/.env': 'KEY\n',
    'src/d/e/f.js': 'f\n',
  };
  const home = await project({ policy, files });
  link(home, {
    'src/out': outside,
    'src/dangling': join(outside, 'new.txt'),
    'src/innocent': '../.env',
    'src/top': '../top.md',
    'src/d/.env': '../a.js',
    'src/d/e/up': '../../a.js',
    'src/loop': 'loop',
  });
  const before = snapshot(home.root);
  const agent = await home.connect();
  await expectOutcomes(agent, [
    [read('src/out/private.txt'), 'denied/outside_project'],
    [read('src/out/../x'), 'denied/outside_project'],
    [write('src/out/new.txt'), 'denied/outside_project'],
    [write('src/dangling'), 'denied/outside_project'],
    [read('src/loop'), 'denied/outside_project'],
    [read('src/innocent'), 'denied/denied_path'],
    [read('src/d/.env'), 'denied/denied_path'],
    [write('src/top'), 'denied/not_allowed'],
    [edit('src/conf/.env', 'absent', 'x'), 'denied/denied_path'],
    [move('src/conf/.env', 'src/plain.txt'), 'denied/denied_path'],
    [move('src/conf', 'src/other'), 'denied/denied_path'],
    [remove('src/conf'), 'denied/denied_path'],
    [move('src/d/e', 'src/vault'), 'denied/denied_path'],
    [move('src/a.js', 'a.js'), 'denied/not_allowed'],
    [move('src/d/e/up', 'src/up'), 'denied/outside_project'],
    [batch(write('src/fine.js'), write('top.md')), 'denied/not_allowed'],
  ]);
  expect((await agent.call(...remove('src/conf'))).text).not.toContain('conf/.env');
  expect((await agent.call('fs_search', { query: 'private' })).text).toMatch(/^\[No matches\.\]/);
  expect((await agent.call('fs_list', { path: 'src' })).text).toMatch(
    /^src\/a\.js\nsrc\/conf\/\nsrc\/d\/\n\[There is also/,
  );
  expect(snapshot(home.root)).toEqual(before);

  // Deleting a link takes the link, never what it points to.
  await expectOutcomes(agent, [[remove('src/out'), 'done']]);
  expect(Object.keys(snapshot(outside))).toEqual(['private.txt']);
});

test('G7 what is moved must be readable, however a batch dresses the move up', async () => {
  const policy = policyWith({ mode: 'trusted', writing: { paths: ['src/**', 'drop/**'] } });
  const home = await project({ policy, files: { 'drop/box/letter': 'unread\n', 'src/box/letter': 'mine\n' } });
  const agent = await home.connect();
  const calls = [
    move('drop/box/letter', 'src/letter'),
    move('drop/box', 'src/copy'),
    batch(move('drop/box', 'src/copy2'), write('drop/box/letter', 'decoy\n')),
    batch(remove('src/box'), move('drop/box', 'src/box')),
  ];
  await expectOutcomes(
    agent,
    calls.map((call) => [call, 'denied/not_allowed']),
  );
  expect((await agent.call('fs_search', { query: 'unread' })).text).toMatch(/^\[No matches\.\]/);
});

test('A6.1 a folder that is swapped for a symlink while the person decides is not followed', async () => {
  const outside = scratch();
  const home = await project({ policy: policyWith(), files: { 'src/dir/keep.js': '' } });
  const elicit = () => {
    renameSync(home.path('src/dir'), home.path('src/was'));
    link(home, { 'src/dir': outside });
    return choose('yes');
  };
  const agent = await home.connect({ elicit });
  await expectOutcomes(agent, [[write('src/dir/a.js'), 'failed/stale']]);
  expect(snapshot(outside)).toEqual({});
});

test.each(REVISIONS)('A6.1 A6.4 no tool or argument switches approval off (%s)', async (revision) => {
  const home = await project({ policy: { ...WIDE_OPEN, mode: 'standard' } });
  const before = snapshot(home.root);
  const agent = await home.connect({ revision, elicit: () => choose('yes') });
  const [, args] = write('a.js');
  await expectOutcomes(agent, [
    [edit('duckgate.yaml', 'standard', 'trusted'), 'denied/protected_path'],
    [remove('duckgate.yaml'), 'denied/protected_path'],
    [move('duckgate.yaml', 'off.yaml'), 'denied/protected_path'],
    [remove('.'), 'denied/protected_path'],
    [['fs_write', { ...args, approved: true }], 'failed/invalid_arguments'],
    [['fs_write', { ...args, mode: 'trusted' }], 'failed/invalid_arguments'],
    [['approve', { id: 'any' }], 'denied/not_allowed'],
    [['mode', { mode: 'trusted' }], 'denied/not_allowed'],
  ]);
  expect(agent.questions).toEqual([]);
  expect(snapshot(home.root)).toEqual(before);
});

test('A6.4 protected files stay so at any depth, in any case, and behind any link, whatever the policy says', async () => {
  const files = { '.git/config': 'needle\n', 'dotfiles/claude/settings.json': '{}', 'dotfiles/cursor.json': '{}' };
  const home = await project({ files: { ...files, 'kit/mcp.json': '{}', 'rules.yaml': stringify(WIDE_OPEN) } });
  mkdirSync(home.path('.cursor'));
  link(home, {
    '.claude': 'dotfiles/claude',
    '.cursor/mcp.json': '../dotfiles/cursor.json',
    alias: '.git',
    shortcut: 'kit',
  });
  const agent = await home.connect({
    args: ['--policy', 'rules.yaml', '--trust-policy'],
    env: { DUCKGATE_STATE_DIR: home.path('state') },
  });
  const names = [
    ...['duckgate.yaml', '.git/hooks/pre-commit', 'ai/allowed-tools.md', '.mcp.json', '.claude/settings.json'],
    ...['.codex/config.toml', '.gemini/settings.json', '.opencode/x', 'opencode.json', '.cursor/x', '.vscode/mcp.json'],
  ];
  const calls = [
    ...names.flatMap((name) => [name, `deep/er/${name}`, name.toUpperCase()]).map((path) => write(path)),
    ...['rules.yaml', 'state/x', 'alias/config', 'dotfiles/claude/settings.json', 'dotfiles/cursor.json'].map((path) =>
      write(path),
    ),
    ...['.git/config', 'alias/config', 'state/x'].map((path) => read(path)),
    move('kit', '.vscode'),
    move('shortcut', '.vscode'),
    move('shortcut', 'AI'),
  ];
  await expectOutcomes(
    agent,
    calls.map((call) => [call, 'denied/protected_path']),
  );
  expect((await agent.call('fs_list', { depth: 9 })).text).not.toMatch(/\.git|state|alias/);
  expect((await agent.call('fs_search', { query: 'needle' })).text).toMatch(/^\[No matches\.\]/);
  await expectOutcomes(
    agent,
    ['.gitignore', '.vscode/settings.json', 'ai/notes.md'].map((path) => [write(path), 'done']),
  );
});

test('the project folder itself is never deleted, even with the policy kept elsewhere', async () => {
  const elsewhere = join(scratch({ 'rules.yaml': stringify(WIDE_OPEN) }), 'rules.yaml');
  const home = await project({ files: { 'a.js': 'a\n' } });
  const agent = await home.connect({ args: ['--policy', elsewhere, '--trust-policy'] });
  await expectOutcomes(agent, [[remove('.'), 'denied/protected_path']]);
  expect(home.read('a.js')).toBe('a\n');
});
