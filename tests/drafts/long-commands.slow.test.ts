import { describe, expect, test } from 'vitest';
import { jobOutput } from '../../src/store/jobs.ts';
import { brief, openProject, read } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { draftProject } from './support.ts';

async function running(shell = {}) {
  const tools = [{ name: 'shell_exec', allowed_commands: ['*'], ...shell }];
  const home = await draftProject({ 'src/a.js': 'a\n' }, { tools });
  const agent = await home.connect();
  const exec = (command, more = {}) => ['shell_exec', { command, purpose: 'Work', ...more }];
  return { home, agent, exec };
}

describe.skipIf(noSandbox())('commands that take long', () => {
  test("`timeout` stops a command sooner than the policy's, and never later", async () => {
    const { agent, exec } = await running({ timeout: '2s' });
    expect(await agent.finish(...exec('sleep 60', { timeout: 0.5 }))).toMatchObject({
      code: 'timeout',
      text: expect.stringContaining('after 0.5 s'),
    });
    expect((await agent.finish(...exec('sleep 60', { timeout: 120_000 }))).text).toContain('after 2 s');
    for (const more of [{ timeout: 0 }, { timeout: 5, background: true }])
      expect(brief(await agent.finish(...exec('true', more)))).toBe('failed/invalid_arguments');
  });

  test('a pending reply has the output so far, and `stop` ends the command and keeps what it wrote', async () => {
    const { agent, exec } = await running();
    const { id } = await agent.call(...exec('echo kept > src/b.js; seq 10001 12000; echo Compiling; sleep 600'));
    await expect
      .poll(async () => (await agent.call('wait', { id })).text)
      .toMatch(/stop: true.*\n(\d{5}\n)+Compiling$/);
    expect(await agent.finish('wait', { id, stop: true })).toMatchObject({
      code: 'cancelled',
      text: expect.stringContaining('Compiling'),
    });
    expect((await agent.call(...read('src/b.js'))).text).toBe('kept\n');
  });

  test("`wait` is offered as read-only, and its `stop` ends no other agent's command", async () => {
    const { home, agent, exec } = await running();
    const { tools } = await agent.client.listTools();
    expect(tools.find(({ name }) => name === 'wait').annotations).toEqual({ readOnlyHint: true });

    const { id } = await agent.call(...exec('sleep 600'));
    await (await home.connect()).call('wait', { id, stop: true });
    expect(await agent.call('wait', { id })).toMatchObject({ status: 'pending' });
    expect(await agent.finish('wait', { id, stop: true })).toMatchObject({ code: 'cancelled' });
  });

  test("a job's input stays open, its tail has the last frame, and its agent hears that the person stopped it", async () => {
    const { home, agent, exec } = await running();
    const { job_id: id } = await agent.finish(...exec("printf '10%%\\r90%%\\n'; cat", { background: true }));
    const { store } = openProject(home);
    await expect.poll(() => jobOutput(store, id)).toBe('90%\n');
    expect(await agent.finish('job_output', { id })).toMatchObject({ running: true });
    expect(await home.cli('log')).toMatch(/running .* job .*\n.* running .* shell_exec /);

    await home.cli('jobs', 'stop', id);
    expect((await agent.call(...read('src/a.js'))).text).toContain(`The person has stopped job ${id}.`);
    expect((await agent.call(...read('src/a.js'))).text).toBe('a\n');
  });
});
