import { describe, expect, test } from 'vitest';
import { brief, policyWith, write } from '../core/support.ts';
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

  test('costs no question in a draft, where the review flags it; but a setting, or a change after a no, is asked', async () => {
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
    expect((await answering(agent, running('echo > .gitignore'), 'no')).status).toBe('declined');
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
