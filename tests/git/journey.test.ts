import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { noSandbox } from '../sandbox/gated.ts';
import { choose, project } from '../support/project.ts';
import { giteaMissing, startGitea } from './gitea.ts';
import { GIT_ENV, plainGit, startRepository } from './repository.ts';

const files = {
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node tests/price.js' } }),
  'src/price.js': 'export const price = 100;\n',
  'tests/price.js': "import { price } from '../src/price.js';\nprocess.exit(price > 0 ? 0 : 1);\n",
};

describe.skipIf(giteaMissing() || noSandbox())('from init to a pull request on a real Gitea', () => {
  let gitea;
  beforeAll(async () => {
    gitea = await startGitea();
  });
  afterAll(() => gitea?.stop());

  test('G10 G12: each stage is earned by evidence, and the protected branch is never pushed', async () => {
    const place = await project({ files, env: { ...GIT_ENV, GITEA_URL: gitea.url, GITEA_TOKEN: gitea.token } });
    const person = (...args) => plainGit(place.root, ...args);
    const promote = async () => (await place.run(['stage', 'promote', '--yes'])).status === 0;
    await place.cli('init', '--yes');
    // A test cannot wait for weeks. Only the thresholds change: two runs, and no days.
    await place.setPolicy(
      place
        .read('duckgate.yaml')
        .replace(/days: \d+/g, 'days: 0')
        .replaceAll('runs: 10', 'runs: 2'),
    );
    await gitea.host(startRepository(place.root), 'shop');
    const start = person('rev-parse', 'main');

    const agent = await place.connect({ elicit: () => choose('yes') });
    const call = (tool, args) => agent.finish(tool, { ...args, purpose: 'Raise the price' });
    const git = (operation, args = {}) => call('git', { operation, ...args });
    const setPrice = (price) => call('fs_write', { path: 'src/price.js', content: `export const price = ${price};\n` });
    const runTests = () => call('shell_exec', { command: 'npm test' });
    const propose = () => call('pr_create', { title: '価格を上げる', body: 'From 100 to 130.' });
    const [done, denied] = [{ status: 'done' }, { status: 'denied' }];

    // observe: the agent reads, tests and branches, and the person edits.
    expect(await setPrice(110)).toMatchObject(denied);
    expect(await git('branch', { branch: 'fix/price' })).toMatchObject(done);
    expect(await runTests()).toMatchObject({ ...done, exit_code: 0 });
    expect(await promote()).toBe(false);
    place.write({ 'src/price.js': 'export const price = 105;\n' });
    expect((await git('diff')).text).toContain('+export const price = 105;');
    expect(await git('commit', { message: 'Too early' })).toMatchObject(denied);
    expect(await runTests()).toMatchObject({ ...done, exit_code: 0 });
    expect(await promote()).toBe(true);

    // edit: the agent commits, the person pushes, and CI reports to Gitea.
    const commits = [];
    for (const price of [110, 120]) {
      expect(await setPrice(price)).toMatchObject(done);
      expect(await git('commit', { message: `Raise the price to ${price}` })).toMatchObject(done);
      commits.push(person('rev-parse', 'HEAD'));
    }
    expect(await git('push')).toMatchObject(denied);
    expect(await propose()).toMatchObject(denied);
    person('push', '--quiet', 'origin', 'fix/price');
    const report = (commit, state) => gitea.api(`/repos/hana/shop/statuses/${commit}`, { context: 'test', state });
    await report(commits[0], 'success');
    await report(commits[1], 'failure');
    expect((await place.json('stage')).next).toMatchObject({ ready: false, conditions: [{ kind: 'ci', passed: 1 }] });
    expect(await promote()).toBe(false);
    await report(commits[1], 'success');
    expect(await promote()).toBe(true);

    // ship: the agent pushes its branch, and never main.
    await setPrice(130);
    await git('commit', { message: 'Raise the price to 130' });
    const last = person('rev-parse', 'HEAD');
    person('switch', '--quiet', '--force-create', 'main');
    expect(await git('push')).toMatchObject({ ...denied, code: 'protected_branch' });
    expect(await git('branch', { branch: 'fix/price' })).toMatchObject(done);
    expect(await propose()).toMatchObject({ status: 'failed', code: 'not_pushed' });
    expect(await git('push')).toMatchObject(done);
    expect(await propose()).toMatchObject({ ...done, text: `Opened pull request #1: ${gitea.url}/hana/shop/pulls/1` });

    expect(await gitea.api('/repos/hana/shop/pulls')).toMatchObject([
      {
        state: 'open',
        title: '価格を上げる',
        head: { ref: 'fix/price', sha: last },
        base: { ref: 'main', sha: start },
      },
    ]);
    expect((await place.json('stage')).history).toMatchObject(
      ['observe', 'edit', 'ship'].map((stage) => ({ stage, anyway: false })),
    );
    // Two branches, two test runs, three edits, three commits, one push and one pull request.
    expect(agent.questions).toHaveLength(12);
    expect(JSON.stringify([agent.questions, await place.jsonLines('log')])).not.toContain(gitea.token);
  }, 240_000);
});
