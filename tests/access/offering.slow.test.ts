import { describe, expect, test } from 'vitest';
import { brief, edit, move, policyWith, remove, write } from '../core/support.ts';
import { submit } from '../drafts/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { commitAll } from '../sandbox/world.ts';
import { advisedIn, requesting, start } from './support.ts';

const FILES = { 'README.md': 'old\n', 'src/a': 'a\n', 'docs/a.md': 'guide\n', '.gitignore': 'dist\n' };
const running = (command) => ['shell_exec', { command, purpose: 'Build' }];
const build = (word) => running(`mkdir -p dist; echo ${word} | tee dist/out README.md`);

async function startIn(mode, shell = {}) {
  const policy = policyWith({ mode, may_request: ['paths'], deny_paths: ['.env*'] });
  const allowed_commands = ['*', ...['true', 'sleep *'].map((command) => ({ command, domains: ['packages.test'] }))];
  policy.allowed_tools.push({ name: 'shell_exec', allowed_commands, output_paths: ['dist/**'], ...shell });
  const started = await start(policy, FILES);
  commitAll(started.home.root);
  return started;
}

describe.skipIf(noSandbox())('a command that also changes a path which could be requested', () => {
  test('has that diff offered with its output, and the yes gives nothing more', async () => {
    const { home, agent, answering } = await startIn('standard', { ask: 'never' });
    const built = await answering(agent, build('one'), 'yes');
    expect(built.question.risks[0].en).toContain('README.md, which the policy does not list');
    expect(built.question.previews[0].body).toContain('+one');
    expect([built.question.grant, built.question.save]).toEqual([undefined, undefined]);
    expect([home.read('README.md'), home.read('dist/out')]).toEqual(['one\n', 'one\n']);
    expect(brief(await agent.finish(...write('README.md')))).toBe('denied/not_allowed');

    expect((await answering(agent, build('two'), 'no')).status).toBe('declined');
    expect(brief(await agent.finish(...build('two')))).toBe('declined/already_declined');
    for (const [command, expected] of [
      ['cp src/a LICENSE; cp src/a .env.local', 'denied/denied_path'],
      ['cp src/a LICENSE; cp src/a .mcp.json', 'denied/protected_path'],
      // It could not see what it would replace.
      ['mkdir docs; cp src/a docs/a.md', 'denied/not_allowed'],
    ])
      expect(brief(await agent.finish(...running(command))), command).toBe(expected);
    const trusted = await home.connect({ args: ['--mode', 'trusted'] });
    expect(brief(await trusted.finish(...build('three')))).toBe('denied/not_allowed');
    expect([home.read('README.md'), home.read('dist/out'), home.exists('LICENSE')]).toEqual(['one\n', 'one\n', false]);

    const access = advisedIn(await agent.finish(...write('README.md')));
    expect((await answering(agent, requesting(access), 'yes')).status).toBe('done');
  });

  test('costs no question in a draft, where the review flags it; but a change after a no is asked', async () => {
    const { home, agent, answering } = await startIn('draft');
    expect(brief(await agent.finish(...build('one')))).toBe('done');
    expect((await answering(agent, running('true'), 'yes')).question.risks[0].en).toContain('changed README.md');
    expect(home.read('README.md')).toBe('old\n');

    const landed = await answering(agent, submit(), 'yes');
    expect(landed.question.review.files).toMatchObject([
      { path: 'README.md', flags: [{ en: 'not listed in the policy' }] },
    ]);
    expect([home.read('README.md'), home.exists('dist/out')]).toEqual(['one\n', false]);

    await answering(agent, requesting({ write_paths: ['README.md'] }), 'no');
    expect(brief(await agent.finish(...build('two')))).toBe('declined/already_declined');
    expect((await answering(agent, running('cp src/a LICENSE'), 'yes')).status).toBe('done');
    for (const { id } of await home.json('reopen')) await home.cli('reopen', id);
    expect(brief(await agent.finish(...running('echo > .gitignore')))).toBe('done');
  });

  test('goes into a draft by a file tool too, unless that would replace, move or quote what is hidden', async () => {
    const { home, agent, answering } = await startIn('draft', { allowed_commands: ['echo *'] });
    home.write({ '.gitignore': 'src/key.txt\n', 'src/key.txt': 'the secret\n' });
    for (const [call, expected] of [
      [write('.github/workflows/ci.yml', 'one\n'), 'done'],
      [edit('.github/workflows/ci.yml', 'one', 'two'), 'done'],
      [running('echo FROM scratch > Dockerfile'), 'done'],
      [move('src/a', 'lib/a'), 'done'],
      [write('.env.local'), 'denied/denied_path'],
      [write('.mcp.json'), 'denied/protected_path'],
      [write('docs/a.md'), 'denied/not_allowed'],
      [edit('docs/a.md', 'guid e', 'x'), 'denied/not_allowed'],
      [remove('docs'), 'denied/not_allowed'],
      [move('docs', 'src/docs'), 'denied/not_allowed'],
      [edit('src/key.txt', 'the  secret', 'x'), 'denied/not_allowed'],
      [write('src/key.txt'), 'denied/not_allowed'],
      [remove('src'), 'denied/not_allowed'],
    ]) {
      const reply = await agent.finish(...call);
      expect(brief(reply), JSON.stringify(call)).toBe(expected);
      expect(reply.text).not.toMatch(/guide|the secret/);
    }
    expect(await home.json('check', 'fs_write', '{"path":"LICENSE","content":"x"}')).toMatchObject({
      verdict: 'allow',
    });
    const { question } = await answering(agent, submit(), 'yes');
    const flagged = question.review.files.filter(({ flags }) => flags.some(({ en }) => en.startsWith('not listed')));
    expect(flagged.map(({ path }) => path).sort()).toEqual(['.github/workflows/ci.yml', 'Dockerfile', 'lib/a']);
    expect(['.github/workflows/ci.yml', 'lib/a'].map((path) => home.read(path))).toEqual(['two\n', 'a\n']);

    await answering(agent, requesting({ write_paths: ['LICENSE'] }), 'no');
    expect(brief(await agent.finish(...write('LICENSE')))).toBe('declined/already_declined');
  });

  test('makes a rule with extras ask despite `ask: never`, and its question shows the change', async () => {
    const allowed_commands = ['*', { command: 'true', domains: ['packages.test'], ask: 'never' }];
    const { agent, person, answering } = await startIn('draft', { allowed_commands });
    expect(brief(await agent.finish(...running('true')))).toBe('done');
    expect(brief(await agent.finish(...write('.npmrc', 'registry=one\n')))).toBe('done');
    const { question } = await answering(agent, running('true'), 'yes');
    expect(question.previews).toMatchObject([
      { body: 'true' },
      { title: '.npmrc', body: expect.stringContaining('=one') },
    ]);

    const { id } = await agent.call(...running('true'));
    await person.next();
    await agent.finish(...write('.npmrc', 'registry=two\n'));
    await person.answer('yes');
    expect(brief(await agent.finish('wait', { id }))).toBe('failed/stale');
  });

  test('steers no command with extras unseen: neither one that waits for its yes, nor one that runs', async () => {
    const { agent, person, answering } = await startIn('draft');
    const { id } = await agent.call(...running('true'));
    expect(brief(await agent.finish(...build('one')))).toBe('done');
    await person.answer('yes');
    expect(await agent.finish('wait', { id })).toMatchObject({
      code: 'stale',
      text: expect.stringContaining('README.md'),
    });

    const job = ['shell_exec', { command: 'sleep 300', background: true, purpose: 'Serve' }];
    const { job_id } = await answering(agent, job, 'yes');
    const asked = await answering(agent, build('two'), 'yes');
    expect(JSON.stringify(asked.question.risks)).toContain('would see this change at once');
    await agent.finish('job_stop', { id: job_id });
    expect(brief(await agent.finish(...build('three')))).toBe('done');
  });
});
