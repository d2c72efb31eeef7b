import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { answerRequest } from '../../src/approvals/requests.ts';
import { reviewOutcome } from '../../src/review/carry-out.ts';
import { brief, openProject, policyWith, read, write } from '../core/support.ts';
import { submit } from '../drafts/support.ts';
import { startRepository } from '../git/repository.ts';
import { gitPolicy, workplace } from '../git/workplace.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { choose } from '../support/project.ts';
import { ALL_KINDS, advisedIn, requesting, start } from './support.ts';

const FILES = { 'README.md': 'old\n', 'docs/a.md': 'guide\n', '.env': 'KEY=1\n', 'notes.pem': 'x\n' };
const PATHS = policyWith({ may_request: ['paths'], deny_paths: ['.env*'] });
const ownTask = ['handoff', { to: 'worker', goal: 'Next', paths: ['**'] }];

test('a denial gives the call, and a yes to it holds for that task alone, until it is revoked', async () => {
  const { home, agent, answering } = await start(PATHS, FILES);
  const access = advisedIn(await agent.finish(...write('README.md')));
  expect(access).toEqual({ read_paths: ['README.md'], write_paths: ['README.md'] });
  expect((await home.run(['check', 'fs_read', '{"path":"docs/a.md"}'])).stdout).toContain(
    '{"read_paths":["docs/a.md"]}',
  );

  const given = await answering(agent, requesting(access), 'yes');
  expect(given.status).toBe('done');
  expect(given.question.summary.en).toContain('change README.md');
  expect(given.question.grant).toBeUndefined();
  expect((await answering(agent, write('README.md'), 'yes')).status).toBe('done');
  expect((await agent.finish(...requesting({ read_paths: [home.path('README.md')] }))).status).toBe('done');
  expect((await agent.call('task_status')).text).toContain('README.md');
  expect(brief(await (await home.connect()).call(...read('README.md')))).toBe('denied/not_allowed');

  await home.setPolicy({ ...PATHS, may_request: [] }, { accept: false });
  expect(brief(await agent.call(...read('README.md')))).toBe('denied/not_allowed');
  await home.setPolicy(PATHS);
  expect(brief(await agent.call(...read('README.md')))).toBe('done');
  expect(await home.json('grants')).toMatchObject([{ id: given.id }]);
  await home.cli('grants', 'revoke', given.id);
  expect(brief(await agent.call(...read('README.md')))).toBe('denied/not_allowed');
});

test('what no yes could give is refused unasked, and its denial gives no call', async () => {
  const { home, agent, person, answering } = await start(PATHS, FILES);
  for (const [access, expected] of [
    [{ read_paths: ['.env'] }, 'denied/denied_path'],
    [{ write_paths: ['README.md', '{duckgate.yaml,.git/**}'] }, 'denied/protected_path'],
    [{ read_paths: ['/etc/hosts'] }, 'denied/outside_project'],
    [{ read_paths: ['src/../../x'] }, 'denied/outside_project'],
    [{ commands: ['ls'] }, 'denied/not_allowed'],
    [{ read_paths: ['!src'] }, 'failed/bad_pattern'],
    [{ mode: 'trusted' }, 'failed/invalid_arguments'],
    [{}, 'failed/invalid_arguments'],
  ])
    expect(brief(await agent.call(...requesting(access))), JSON.stringify(access)).toBe(expected);
  expect(person.open()).toEqual([]);

  home.write({ '.gitignore': '*.json\n.env\n', 'local.json': '{}', 'unnamed.json': '{}' });
  startRepository(home.root);
  const { question } = await answering(
    agent,
    requesting({ read_paths: ['{README.md,.}', 'local.json'], write_paths: ['**', 'Makefile'] }),
    'yes',
  );
  expect(question.risks[0].en).toMatch(/^Warning: .*notes\.pem/);
  expect(question.risks[1].en).toMatch(/what git ignores.*: local\.json\.$/);
  expect(question.summary.en).toContain('read README.md, **');
  expect(question.risks.slice(2, 4).map(({ en }) => en)).toEqual([
    expect.stringMatching(/^\*\* .*the whole project/),
    expect.stringMatching(/^Other programs act on Makefile/),
  ]);
  const denials = await Promise.all([read('.env'), write('duckgate.yaml')].map((call) => agent.finish(...call)));
  expect(denials.map(brief)).toEqual(['denied/denied_path', 'denied/protected_path']);
  expect(denials.map(advisedIn)).toEqual([undefined, undefined]);

  const trusted = await home.connect({ args: ['--mode', 'trusted'] });
  expect(brief(await trusted.call(...requesting({ read_paths: ['docs'] })))).toBe('denied/needs_person');
  expect(advisedIn(await trusted.call(...read('docs/a.md')))).toBeUndefined();
  expect(await (await home.connect({ args: ['--role', 'sub_planner'] })).tools()).not.toContain('request_access');
});

test('a no is remembered under any spelling, and a subtask has what its task was given', async () => {
  const { home, agent, answering } = await start(PATHS, FILES);
  await home.cli('task', 'new', 'Write the guide', '--paths', 'docs/**');
  const [{ id }] = await home.json('task', 'list');
  await agent.call('task_accept', { id });
  expect(brief(await agent.call(...requesting({ write_paths: ['README.md'] })))).toBe('denied/outside_task');

  expect((await answering(agent, requesting({ read_paths: ['README.md'] }), 'no')).status).toBe('declined');
  const more = await agent.call(...requesting({ read_paths: ['{docs,./README.md}'] }));
  expect(brief(more)).toBe('declined/already_declined');
  const other = await answering(agent, requesting({ read_paths: ['docs'] }), 'yes');
  expect(other.question.risks[0].en).toContain('README.md');

  await answering(agent, ownTask, 'grant');
  expect(brief(await agent.call(...read('docs/a.md')))).toBe('done');
  // The grant for the whole task does not stand in for this question.
  await answering(agent, requesting({ read_paths: ['notes.pem'] }), 'yes');
  await answering(agent, ownTask, 'yes');
  expect(brief(await agent.call(...read('notes.pem')))).toBe('denied/not_allowed');
});

test("a client's dialog gives access for the task, which git follows, and cannot save it", async () => {
  const policy = gitPolicy({ may_request: ['paths'], approval: { wait: '1s' }, git: { protected_branches: [] } });
  const home = await workplace({ policy, files: FILES });
  const answers = ['yes', 'yes', 'save'];
  const agent = await home.connect({ elicit: () => choose(answers.shift()) });
  home.write({ 'README.md': 'changed\n' });
  const commit = ['git', { operation: 'commit', paths: ['README.md'], message: 'Mend', purpose: 'Ship it' }];

  expect((await agent.finish(...requesting(advisedIn(await agent.finish(...commit))))).status).toBe('done');
  const offered = JSON.stringify(agent.questions[0]);
  expect(offered).toContain('Yes, for this task');
  expect(offered).toMatch(/Asked by: worker \(test-agent#\w{4}\)/);
  expect(offered).not.toMatch(/save|this once/);
  expect((await agent.finish(...commit)).status).toBe('done');
  expect(home.own('show', 'HEAD:README.md')).toContain('changed');

  const before = home.read('duckgate.yaml');
  const many = Array.from({ length: 20 }, (_, index) => `notes/${index}`);
  expect((await agent.call(...requesting({ read_paths: many, write_paths: many }))).status).toBe('pending');
  await expect.poll(() => answers).toEqual([]);
  expect(JSON.stringify(agent.questions.at(-1))).toContain('write_paths: \\"notes/19');
  expect([(await home.json('pending')).length, home.read('duckgate.yaml')]).toEqual([1, before]);
});

const COMMENTED = `# Ours.
may_request: [paths]
approval: { wait: 0s }
allowed_tools:
  - name: fs_read
    paths: ["src/**"] # sources
`;

test('saving writes just that into the policy, and never accepts another edit or comes from a dialog or a hub', async () => {
  const { home, agent, person, answering } = await start(COMMENTED, FILES);
  const { id } = await agent.call(...requesting({ read_paths: ['README.md'] }));
  const { serial } = await person.next();
  expect(() => answerRequest(person.store, serial, { choice: 'save' }, 'client')).toThrow('cannot be saved');

  const sneaked = `${COMMENTED}  - { name: fs_write, paths: ["**"] }\n`;
  await home.setPolicy(sneaked, { accept: false });
  expect(() => answerRequest(person.store, serial, { choice: 'save' }, 'inbox')).toThrow('has changed');
  expect(home.read('duckgate.yaml')).toBe(sneaked);
  await agent.call(...requesting({ read_paths: ['docs'] }));
  const second = person.open().findLast(({ tool }) => tool === 'request_access');
  expect(second.question.summary.en).toContain('docs');
  expect(second.question.save).toBeUndefined();
  answerRequest(person.store, second.serial, { choice: 'no' }, 'inbox');

  await home.setPolicy(COMMENTED, { accept: false });
  answerRequest(person.store, serial, { choice: 'save' }, 'inbox');
  expect((await agent.finish('wait', { id })).status).toBe('done');
  expect(home.read('duckgate.yaml')).toBe(COMMENTED.replace('"src/**"', '"src/**", README.md'));
  expect(brief(await (await home.connect()).call(...read('README.md')))).toBe('done');
  expect(person.log(id).find(({ answer }) => answer)).toMatchObject({
    answer: 'save',
    access: { read_paths: ['README.md'] },
  });
  await expect.poll(person.open).toEqual([]);
  expect((await answering(agent, requesting({ read_paths: ['notes.pem'] }), 'no')).question.save).toBeDefined();
});

test('a draft lands with the access of its tasks after its server has ended, but not with revoked access', async () => {
  const { home, person, answering, agent } = await start({ ...PATHS, mode: 'draft' }, FILES);
  async function submitted(worker, path) {
    await answering(worker, ownTask, 'yes');
    const { id } = await answering(worker, requesting({ read_paths: [path], write_paths: [path] }), 'yes');
    expect((await worker.finish(...write(path))).status).toBe('done');
    await worker.call(...submit());
    const { serial } = await person.next();
    await worker.client.close();
    return { id, serial };
  }
  await submitted(agent, 'README.md');
  await home.cli('approve', (await person.next()).id);
  expect(home.read('README.md')).toBe('new\n');

  const { id, serial } = await submitted(await home.connect(), 'docs/a.md');
  await home.cli('grants', 'revoke', id);
  answerRequest(person.store, serial, { choice: 'yes' }, 'inbox');
  expect(await reviewOutcome(openProject(home), serial)).toMatchObject({ status: 'denied', code: 'not_allowed' });
  expect(home.read('docs/a.md')).toBe('guide\n');
});

/** Answers every request itself, so it serves as the person's service, and as their proxy with nothing behind it. */
async function mockServer() {
  const server = createServer((request, response) => response.end(`served ${request.url}`));
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

describe.skipIf(noSandbox())('commands', () => {
  test('a command, a hidden file, a port and a host are each one request away, and a job runs on meanwhile', async () => {
    const [port, proxy] = [await mockServer(), await mockServer()];
    const policy = policyWith({ mode: 'draft', may_request: ALL_KINDS, deny_paths: ['.env*'] });
    const allowed_commands = ['sleep *', 'cat *', 'curl *'];
    policy.allowed_tools.push({ name: 'shell_exec', allowed_commands, deny_commands: ['rm'], domains: ['a.test'] });
    const { agent, answering, home } = await start(policy, FILES, { http_proxy: `http://127.0.0.1:${proxy}` });
    const run = (command, more = {}) => agent.finish('shell_exec', { command, purpose: 'Try it', ...more });
    const { job_id } = await run('sleep 300', { background: true });

    for (const [command, access, output] of [
      ['basename "a b/c d"', { commands: ["basename 'a b/c d'"] }, 'c d'],
      ['cat docs/a.md .env', { read_paths: ['docs'] }, 'guide'],
      [`curl -sS http://localhost:${port}/db`, { ports: [port] }, 'served /db'],
      ['curl -sS http://b.test/x', { domains: ['b.test'] }, 'served http://b.test/x'],
    ]) {
      const refused = await run(command);
      expect(advisedIn(refused), refused.text).toEqual(access);
      await answering(agent, requesting(access), 'yes');
      const allowed = await run(command);
      expect(allowed.text).toContain(output);
      expect(allowed.text).not.toMatch(/request_access|KEY=1/);
    }
    const deep = await answering(agent, requesting({ read_paths: ['config/a.json'] }), 'no');
    expect(JSON.stringify(deep.question.risks)).toContain('each folder on the way');
    expect(brief(await agent.call(...requesting({ commands: ['rm *'] })))).toBe('denied/denied_command');
    expect(brief(await agent.call(...requesting({ commands: ['git push'] })))).toBe('denied/use_git_tool');
    expect(brief(await agent.call(...requesting({ publish_ports: [port] })))).toBe('denied/not_allowed');
    expect((await agent.call('job_output', { id: job_id })).running).toBe(true);

    const later = await run('sleep 301', { background: true });
    await home.cli('grants', 'revoke', (await home.json('grants')).at(-1).id);
    await expect.poll(async () => (await home.json('jobs')).map(({ id }) => id)).toEqual([job_id]);
    expect((await agent.finish('job_output', { id: later.job_id })).running).toBe(false);
  });
});
