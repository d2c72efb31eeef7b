import { describe, expect, test } from 'vitest';
import { startGitHub } from '../git/github.ts';
import { commitFiles, GIT_ENV, plainGit, startRepository } from '../git/repository.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';

const POLICY = `# Our rules
mode: trusted
sandbox: off
deny_paths: [".env*"]
stages:
  - name: observe
    allowed_tools:
      - { name: fs_read, paths: ["src/**"] }
      - { name: shell_exec, allowed_commands: ["sh src/test.sh *", "true"], env: [SKIP], timeout: 20s }
  - name: edit # once the tests are steady
    unlock_when: { tests: { command: sh src/test.sh, runs: 3, pass_rate: 0.6 } }
    allowed_tools:
      - { name: fs_write, paths: ["src/**"] }
      - { name: shell_exec, allowed_commands: ["make lint"] }
      - { name: git, allowed_operations: [commit] }
  - name: ship
    unlock_when: { ci: { runs: 2, pass_rate: 1 } }
    allowed_tools: [pr_create]
`;

async function start({ policy = POLICY, env = {} } = {}) {
  const shop = await project({ policy, env, files: { 'src/test.sh': 'exit 0' } });
  const agent = await shop.connect();
  const run = (command, more = {}) => agent.finish('shell_exec', { command, purpose: 'Test', ...more });
  let version = 0;
  /** The person changes the code, and the agent tests it. */
  const testWith = (exitCode, command = 'sh src/test.sh') => {
    shop.write({ 'src/test.sh': `exit ${exitCode} # ${++version}` });
    return run(command);
  };
  const results = async () => (await shop.json('stage')).next.conditions[0].runs.map(({ passed }) => passed);
  return { shop, agent, run, testWith, results };
}

test('G12: steady tests let the person promote, a fall is noticed, and a demote takes it back', async () => {
  const { shop, agent, run, testWith } = await start();
  const write = (path) => agent.finish('fs_write', { path, content: 'confidential words', purpose: 'Fix' });
  const changes = ['src/a.js', 'lib/b.js'].map((path) => ({ op: 'write', path, content: '' }));
  const denied = [
    ...[await write('src/a.js'), await write('src/a.js'), await write('src/.env'), await run('make lint')],
    ...[await run('make deploy'), await agent.call('fs_batch', { changes, purpose: 'Fix' })],
    await agent.call('git', { operation: 'commit', message: 'Fix', purpose: 'Save' }),
  ];
  expect(new Set(denied.map(({ status }) => status))).toEqual(new Set(['denied']));

  for (const exitCode of [0, 1, 1]) await testWith(exitCode);
  const refused = await shop.run(['stage', 'promote', '--yes']);
  expect(refused).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/3 of 3 runs, 33.3% passed[\s\S]*--anyway/),
  });
  for (const exitCode of [0, 0]) await testWith(exitCode);
  expect(await shop.json('stage')).toMatchObject({ stage: 'observe', advice: 'promote', next: { ready: true } });
  expect((await shop.run(['stage', 'promote'])).stderr).toContain('--yes');
  expect((await write('src/late.js')).status).toBe('denied');

  const { replay, gained } = await shop.json('stage', 'promote', '--yes');
  expect(gained.join('\n')).toMatch(/delete: `src\/\*\*`\nRun: `make lint`\ngit: `commit`$/);
  expect(replay.map(({ count, tool, subject, would }) => `${count} ${tool} ${subject} ${would}`).sort()).toEqual([
    '1 fs_write src/late.js allow',
    '1 git commit allow',
    '1 shell_exec make lint allow',
    '2 fs_write src/a.js allow',
  ]);
  expect(shop.read('duckgate.yaml')).toBe(POLICY.replace('mode:', 'stage: edit\nmode:'));
  expect(shop.read('ai/allowed-tools.md')).toContain('Stage: `edit`');
  expect((await write('src/a.js')).status).toBe('done');

  await testWith(1);
  expect((await shop.json('stage')).advice).toBe(null);
  await testWith(1);
  expect(await shop.cli('stage')).toContain('duckgate stage demote');
  expect(await shop.cli('stage', 'demote', '--yes')).toMatch(/1× +allowed → denied +fs_write +src\/a.js/);
  expect((await write('src/b.js')).status).toBe('denied');
  expect(shop.read('ai/allowed-tools.md')).toContain('Stage: `observe`');

  const report = await shop.json('stage');
  expect(report.history.map(({ stage }) => stage)).toEqual(['observe', 'edit', 'observe']);
  expect(report.next.conditions[0].runs).toEqual([]);
  expect(await shop.cli('log', '--json')).not.toContain('confidential');
});

test("a run counts only if the exit code is the whole suite's own", async () => {
  const { run, testWith, results } = await start();
  const flattering = ['sh src/test.sh | tail -1', 'sh src/test.sh || true', '! sh src/test.sh', 'sh src/test.sh; true'];
  for (const command of [...flattering, 'sh src/test.sh &']) {
    expect(await testWith(1, command)).toMatchObject({ exit_code: 0, text: expect.stringContaining('no evidence') });
  }
  for (const command of ['sh src/test.sh one-file', 'SKIP=1 sh src/test.sh', 'sh src/test.sh && true']) {
    expect((await testWith(0, command)).exit_code).toBe(0);
  }
  expect((await testWith(127)).exit_code).toBe(127);
  expect((await run('sh src/test.sh', { cwd: 'src' })).status).toBe('done');
  expect(await results()).toEqual([]);
  await testWith(0, 'CI=1 sh src/test.sh 2>&1');
  expect(await results()).toEqual([true]);
});

describe.skipIf(missing('bwrap', 'sudo apt-get install bubblewrap'))('in the sandbox', () => {
  test('runs on the same files count once, and a retry does not mend a failure', async () => {
    const { shop, run, results } = await start({ policy: POLICY.replace('sandbox: off\n', '') });
    startRepository(shop.root, { '.gitignore': '*.log' });
    const again = async (files = {}) => {
      shop.write(files);
      return (await run('sh src/test.sh')).exit_code;
    };
    await again();
    await again({ 'src/test.sh': 'exit 0', 'build.log': 'ignored' });
    commitFiles(shop.root, {});
    await again();
    expect(await results()).toEqual([true]);

    const flaky = 'test -e /tmp/ran || { touch /tmp/ran; exit 1; }';
    expect([await again({ 'src/test.sh': flaky }), await again()]).toEqual([1, 0]);
    await again({ 'src/test.sh': 'exit 0' });
    expect(await results()).toEqual([true, false]);
  });
});

test('tests that hang have failed', async () => {
  const { shop, run, results } = await start({ policy: POLICY.replace('20s', '100ms') });
  shop.write({ 'src/test.sh': 'sleep 600' });
  expect((await run('sh src/test.sh')).code).toBe('timeout');
  expect(await results()).toEqual([false]);
});

test('G12: CI counts for commits made through the gate, and a forge that is down proves nothing', async () => {
  const github = await startGitHub();
  const { shop, agent } = await start({ policy: `stage: edit\n${POLICY}`, env: { ...GIT_ENV, ...github.env } });
  startRepository(shop.root);
  plainGit(shop.root, 'remote', 'add', 'origin', github.remote);
  plainGit(shop.root, 'switch', '--quiet', '--create', 'work');
  const commit = async (name, statuses) => {
    shop.write({ [`src/${name}.js`]: name });
    expect((await agent.finish('git', { operation: 'commit', message: name, purpose: 'Save' })).status).toBe('done');
    if (statuses) github.state.commits[plainGit(shop.root, 'rev-parse', 'HEAD')] = { statuses };
  };

  await commit('broken', ['failure']);
  await commit('mended', ['success']);
  await commit('unpushed', undefined);
  await commit('running', ['pending']);
  github.state.commits[commitFiles(shop.root, { 'src/own.js': '' })] = { statuses: ['success'] };
  const { next } = await shop.json('stage');
  expect(next).toMatchObject({ ready: false, conditions: [{ runs: [{ passed: false }, { passed: true }] }] });

  await commit('more', ['success']);
  github.state.interrupt = () => [401, { message: 'Bad credentials' }];
  const down = await shop.run(['stage', 'promote', '--yes']);
  expect(down).toMatchObject({ status: 1, stdout: expect.stringContaining('could not get the CI results') });
  github.state.interrupt = () => undefined;
  expect(await shop.cli('stage', 'promote', '--yes')).toContain('Open pull requests');
  expect((await shop.run(['stage', 'promote', '--yes'])).stderr).toContain('last stage');
});

test('days count from entering the stage, --anyway is logged, and edits that are not accepted stop a change', async () => {
  const stages = [{ name: 'a' }, { name: 'b', unlock_when: { days: 1e-7 } }, { name: 'c', unlock_when: { days: 7 } }];
  const shop = await project({ policy: { stages } });
  const { since, next } = await shop.json('stage');
  expect(next.ready).toBe(true);
  await shop.setPolicy({ stages, mode: 'strict' });
  expect((await shop.json('stage')).since).toBe(since);

  await shop.setPolicy({ stages, stage: 'b' }, { accept: false });
  expect((await shop.run(['stage', 'promote', '--yes', '--anyway'])).stderr).toContain('policy accept');
  await shop.cli('policy', 'accept', '--yes');
  expect((await shop.run(['stage', 'promote', '--yes'])).status).toBe(1);
  await shop.cli('stage', 'promote', '--yes', '--anyway');

  const { history } = await shop.json('stage');
  expect(history.map(({ stage, anyway }) => [stage, anyway])).toEqual([
    ['a', false],
    ['b', false],
    ['c', true],
  ]);
  const logged = (await shop.jsonLines('log')).filter(({ tool }) => tool === 'stage');
  expect(logged).toMatchObject([{ role: 'person', from: 'b', subject: 'c', anyway: true, evidence: [{ met: false }] }]);
});

test("a task's acceptance run is evidence too", async () => {
  const { shop, agent, results } = await start();
  const planner = await shop.connect({ args: ['--role', 'root_planner'] });
  const brief = { to: 'worker', goal: 'Check the cart', paths: ['src/**'], acceptance: ['sh src/test.sh'] };
  const { task_id } = await planner.finish('handoff', brief);
  await agent.finish('task_accept', { id: task_id });
  expect((await agent.finish('task_report', { summary: 'All is well' })).status).toBe('done');
  expect(await results()).toEqual([true]);
});
