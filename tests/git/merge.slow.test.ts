import { readdirSync, renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { brief, edit, move, read, write } from '../core/support.ts';
import { findProgram } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';
import { addBareRemote, commitFiles, commitOnBranch, plainGit, writeScript } from './repository.ts';
import { gitCalls, gitPolicy, workplace } from './workplace.ts';

const trusted = (settings = {}) => gitPolicy({ mode: 'trusted', ...settings });
const callIn = ({ text }) => JSON.parse(/\{.*\}/.exec(text)[0]);

test('show, fetch and merge are off until listed, and so is finishing a merge', async () => {
  const place = await workplace({ policy: trusted({ git: { allowed_operations: ['log', 'commit'] } }) });
  place.own('switch', '--quiet', '--create', 'work');
  commitOnBranch(place.root, 'other', { 'src/b.ts': 'b\n' });
  for (const [operation, args] of Object.entries({ show: {}, fetch: {}, merge: { ref: 'other' } }))
    expect(brief(await place.git(operation, args))).toBe('denied/not_allowed');
  place.own('merge', '--no-ff', '--no-commit', 'other');
  expect(brief(await place.git('commit', { message: 'Merge' }))).toBe('failed/git_unfinished');
});

test('show gives a patch, and nothing of a denied file, even from before it was moved there', async () => {
  const files = { 'src/a.ts': 'one\n', 'src/config.ts': 'SECRET moved\n', 'src/late.ts': 'SECRET late\n' };
  const place = await workplace({ files });
  commitFiles(place.root, { 'src/a.ts': 'two\n', 'src/key.pem': 'SECRET key\n' }, 'Fix the price');
  commitFiles(place.root, { 'src/key.pem': 'SECRET new\n' }, 'Rotate the SECRET');
  for (const [from, to] of [
    ['src/config.ts', 'src/step.ts'],
    ['src/step.ts', 'src/config.pem'],
  ]) {
    place.own('mv', from, to);
    commitFiles(place.root, {});
  }
  renameSync(place.path('src/late.ts'), place.path('src/late.pem'));

  const shown = [];
  for (const ref of ['HEAD~4', 'HEAD~3', 'HEAD~2', 'HEAD~1', 'HEAD'])
    shown.push((await place.git('show', { ref })).text);
  expect(shown[0]).toMatch(/not shown.*src\/config\.ts, src\/late\.ts.*\+one/s);
  expect(shown[1]).toMatch(/Hana\n\nFix the price.*may not read are left out.*-one\n\+two/s);
  expect(shown.join()).not.toMatch(/SECRET|pem/);
  expect(brief(await place.git('show', { paths: ['src/key.pem'] }))).toBe('denied/denied_path');
  expect(brief(await place.git('show', { ref: 'HEAD:src/key.pem' }))).toBe('denied/bad_ref');
});

test('a rejected push is mended by a fetch and a merge with conflicts, through the tools alone', async () => {
  const files = { 'src/a.ts': 'one\n', 'src/gone.ts': 'old\n', '.gitattributes': '*.ts merge=mine\n' };
  const place = await workplace({ policy: gitPolicy({ write: { ask: 'never', max_files: 2 } }), files });
  const remote = addBareRemote(place.root);
  const traces = scratch();
  place.own('switch', '--quiet', '--create', 'work');
  const theirs = { 'src/a.ts': 'theirs\n', 'src/gone.ts': null, 'tox.ini': 'x\n', 'src/key.pem': 'SECRET\n' };
  commitOnBranch(place.root, 'theirs', theirs);
  plainGit(remote, 'fetch', '--quiet', place.root, 'theirs:work', 'theirs:refs/tags/v1');
  commitFiles(place.root, { 'src/a.ts': 'ours\n', 'src/gone.ts': 'changed\n' });
  place.own('config', 'merge.mine.driver', writeScript(scratch(), 'driver', `touch ${traces}/driver`));
  place.own('config', '--add', 'remote.origin.fetch', '+refs/heads/work:refs/heads/mirror');
  place.write({ 'docs/mine.md': 'mine\n' });

  expect((await place.asked(place.git('push'))).text).toContain('"merge" with ref "origin/work"');
  expect((await place.git('fetch')).text).toContain('New commits on: origin/work');
  expect(place.own('for-each-ref', 'refs/tags', 'refs/heads/mirror')).toBe('');
  const merged = await place.asked(place.git('merge', { ref: 'origin/work' }));
  expect(merged.shown).toMatch(/conflicts in src\/a\.ts, src\/gone\.ts.*key\.pem.*Their work.*tox\.ini/);
  expect(merged.shown + merged.text).not.toContain('SECRET');
  expect(place.own('status', '--porcelain')).toBe('UU src/a.ts\nUD src/gone.ts\nA  src/key.pem\nA  tox.ini\n?? docs/');
  expect((await place.git('status')).text).toMatch(/merge of \w+ is under way.*UU src\/a\.ts/s);
  expect((await place.agent.call(...read('src/a.ts'))).text).toMatch(/<<<<<<<.*ours.*=======.*theirs.*>>>>>>>/s);
  expect(brief(await place.agent.finish('git', callIn(merged)))).toBe('failed/git_unfinished');

  await place.agent.call(...write('src/a.ts', 'both\n'));
  const committed = await place.asked(place.agent.finish('git', callIn(merged)));
  expect(committed.shown).toMatch(/finishes a merge.*A tox\.ini.*\+both/);
  expect(committed.text).not.toMatch(/pem|tox/);
  expect(place.own('status', '--porcelain', '--branch')).toBe('## work\n?? docs/');
  expect(place.own('diff', '--name-status', 'theirs', 'work')).toBe('M\tsrc/a.ts\nA\tsrc/gone.ts');
  expect(brief(await place.asked(place.git('push')))).toBe('done');
  expect([readdirSync(traces), place.exists('.git/MERGE_HEAD')]).toEqual([[], false]);
});

test('a clean merge ends as git would end it, and one that the agent could not finish is not begun', async () => {
  const files = { 'src/a.ts': 'one\n', 'docs/a.md': 'one\n', 'notes.txt': 'one\n' };
  const place = await workplace({ policy: trusted(), files });
  const branches = { ahead: 'src/b.ts', beside: 'src/c.ts', docs: 'docs/a.md', hidden: 'notes.txt', ours: 'src/a.ts' };
  for (const [branch, path] of Object.entries(branches)) commitOnBranch(place.root, branch, { [path]: 'theirs\n' });
  const merge = (ref) => place.git('merge', { ref });
  expect(brief(await merge('ahead'))).toBe('denied/protected_branch');
  await place.git('branch', { branch: 'work' });
  expect([brief(await merge('ahead')), brief(await merge('ahead'))]).toEqual(['done', 'done/no_change']);
  expect(place.own('rev-parse', 'work')).toBe(place.own('rev-parse', 'ahead'));
  expect(brief(await merge('beside'))).toBe('done');
  expect([place.own('log', '-1', '--format=%s'), place.read('src/c.ts')]).toEqual(['Merge beside', 'theirs\n']);
  expect(place.own('status', '--porcelain')).toBe('');

  place.write({ 'src/a.ts': 'mine\n', 'docs/a.md': 'mine\n', 'notes.txt': 'mine\n' });
  const refusals = [await merge('hidden')];
  commitFiles(place.root, {});
  refusals.push(await merge('hidden'), await merge('docs'));
  expect(refusals.map(brief)).toEqual(['failed/uncommitted_work', 'denied/switch_out_of_reach', 'denied/not_allowed']);
  expect(refusals.map(({ text }) => text).join()).not.toContain('notes');

  expect(brief(await merge('ours'))).toBe('done');
  place.own('merge', '--abort');
  await place.setPolicy(trusted({ git: { allowed_operations: ['merge'] } }));
  expect(await merge('ours')).toMatchObject({
    status: 'denied',
    text: expect.stringContaining('git commit is not allowed'),
  });
  expect([place.own('status', '--porcelain', 'src'), place.read('src/a.ts')]).toEqual(['', 'mine\n']);
});

test('a switch is asked with its files, and leaves protected ones to the person', async () => {
  const place = await workplace({ files: { 'tox.ini': 'old\n', '.mcp.json': '{}\n' } });
  commitOnBranch(place.root, 'other', { 'tox.ini': 'new\n', '.mcp.json': '{ "new": 1 }\n' });
  const { status, shown, text } = await place.asked(place.git('branch', { branch: 'other' }));
  expect(shown).toMatch(/\.mcp\.json changes in git too, but on disk I leave protected files.*tox\.ini.*\+new/);
  expect([status, text]).toEqual(['done', expect.stringContaining('1 protected file')]);
  expect([place.read('tox.ini'), place.read('.mcp.json')]).toEqual(['new\n', '{}\n']);
  expect(place.own('status', '--porcelain', '--branch')).toBe('## other\n M .mcp.json');
  place.own(
    ...shown
      .match(/`git (restore PATH)`/)[1]
      .replace('PATH', '.mcp.json')
      .split(' '),
  );
  expect(place.read('.mcp.json')).toBe('{ "new": 1 }\n');
});

test("two agents in one folder: a commit follows no other's switch, and takes none of its files", async () => {
  const place = await workplace({ policy: trusted() });
  addBareRemote(place.root);
  const other = await place.connect();
  const [a, b] = [place.git, gitCalls(place, other).git];
  await a('branch', { branch: 'one' });
  await place.agent.call(...edit('src/a.ts', 'one', 'from A'));
  await b('branch', { branch: 'two' });
  await other.call(...write('src/b.ts', 'from B\n'));

  for (const outcome of [await a('commit', { message: 'A' }), await a('commit', { message: 'A' }), await a('push')])
    expect(outcome).toMatchObject({ code: 'stale', text: expect.stringMatching(/"one".*"two"/) });
  await a('branch', { branch: 'one' });
  expect((await a('push')).text).toContain('changes to src/a.ts are not committed');
  expect((await a('commit', { message: 'A' })).text).toMatch(/another task.*src\/b\.ts/);
  expect((await a('push')).text).not.toContain('not committed');
  expect(place.own('diff', '--name-only', 'main', 'one')).toBe('src/a.ts');
  expect(place.own('rev-parse', 'two')).toBe(place.own('rev-parse', 'main'));
});

test("replies admit that files are left out, but the guard's own new files are no news", async () => {
  const policy = trusted();
  policy.allowed_tools[0].paths = ['**'];
  const place = await workplace({ policy });
  place.own('rm', '--quiet', '--cached', '--ignore-unmatch', 'duckgate.yaml', 'ai/allowed-tools.md');
  place.own('commit', '--quiet', '--message', 'Before init');
  place.write({ 'ai/allowed-tools.md': '# Allowed\n', 'src/a.ts': 'two\n' });
  await place.git('branch', { branch: 'work' });
  const replies = [await place.git('status'), await place.git('diff'), await place.git('commit', { message: 'Fix' })];
  expect(replies.map(({ text }) => text).join()).not.toMatch(/duckgate\.yaml|allowed-tools|left out/i);
  place.write({ 'src/key.pem': 'SECRET\n' });
  for (const { text } of [await place.git('status'), await place.git('diff')])
    expect([text.includes('may not read are left out'), text.includes('pem')]).toEqual([true, false]);
});

test('a merge with conflicts whose server is killed halfway is taken back, index and all', async () => {
  const place = await workplace({ policy: trusted() });
  place.own('switch', '--quiet', '--create', 'work');
  commitOnBranch(place.root, 'other', { 'src/a.ts': 'theirs\n', 'src/b.ts': 'b\n' });
  commitFiles(place.root, { 'src/a.ts': 'ours\n' });
  const bin = scratch();
  writeScript(
    bin,
    'git',
    `${findProgram('git')} "$@"; code=$?\ncase "$*" in *--index-info*) kill -9 $PPID;; esac\nexit $code`,
  );
  const doomed = await place.connect({ env: { PATH: `${bin}:${process.env.PATH}` } });
  await expect(gitCalls(place, doomed).git('merge', { ref: 'other' })).rejects.toThrow();
  expect(place.own('status', '--porcelain')).toContain('UU src/a.ts\nA  src/b.ts');
  expect((await place.git('status')).text).toContain('No file that you may read has changed');
  expect([place.own('status', '--porcelain'), place.read('src/a.ts')]).toEqual(['', 'ours\n']);
});

test.each(['trusted', 'draft'])('in %s mode, no merge follows a rename with denied content', async (mode) => {
  const old = 'one\ntwo\nthree\nfour\n';
  const files = { 'src/old/a.ts': 'a\n', 'src/live.yml': old };
  const policy = gitPolicy({ mode, deny_paths: ['src/old/live.yml', 'src/live.yml'] });
  const place = await workplace({ policy, files });
  place.own('switch', '--quiet', '--create', 'work');
  commitOnBranch(place.root, 'adds', { 'src/old/live.yml': 'SECRET\n' });
  commitOnBranch(place.root, 'renames', { 'src/live.yml': null, 'src/sample.yml': old });
  commitFiles(place.root, { 'src/live.yml': `${old}SECRET\n` });
  expect(brief(await place.agent.finish(...move('src/old', 'src/new')))).toBe('done');
  if (mode !== 'draft') commitFiles(place.root, {});

  for (const ref of ['adds', 'renames']) {
    const refused = await place.agent.call('git', { operation: 'merge', ref, purpose: 'Catch up' });
    // Without `git_history`, a draft takes no merge at all.
    expect(brief(refused), ref).toBe(mode === 'draft' ? 'failed/task_state' : 'denied/switch_out_of_reach');
    expect(refused.text).not.toContain('live');
  }
});

test('a hook that a merge or a switch brings in does not run for that very call', async () => {
  const place = await workplace({ policy: trusted({ git: { hooks: 'run' } }) });
  const traces = scratch();
  place.own('switch', '--quiet', '--create', 'hooked');
  for (const hook of ['post-merge', 'post-checkout'])
    writeScript(place.root, `hooks/${hook}`, `touch ${traces}/${hook}`);
  commitFiles(place.root, {});
  place.own('switch', '--quiet', '--create', 'work', 'HEAD~');
  place.own('config', 'core.hooksPath', 'hooks');

  const calls = [await place.git('branch', { branch: 'hooked' }), await place.git('branch', { branch: 'work' })];
  calls.push(await place.git('merge', { ref: 'hooked' }));
  expect([calls.map(brief), readdirSync(traces)]).toEqual([['done', 'done', 'done'], []]);
  await place.git('branch', { branch: 'hooked' });
  expect(readdirSync(traces)).toEqual(['post-checkout']);
});
