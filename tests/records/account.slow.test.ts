import { describe, expect, test } from 'vitest';
import { workOf } from '../../src/records/task-record.ts';
import { changesetsOf, deleteChangeset } from '../../src/store/changesets.ts';
import { gateFor } from '../../src/tools/index.ts';
import { taskDiff } from '../../src/web/api/tasks.ts';
import { move, policyWith, write } from '../core/support.ts';
import { gateOn } from '../drafts/in-process.ts';
import { draftPolicy } from '../drafts/support.ts';
import { noSandbox } from '../sandbox/gated.ts';

test('an agent that takes up a task is told what was done, and that the journal has let some of it go', async () => {
  const { opened, gate, call } = gateOn({ 'src/old': 'kept\n' }, policyWith({ mode: 'trusted' }));
  await call(...write('src/first'));
  await call(...write('src/settings', 'token=abc123\n'));
  await call(...move('src/old', 'src/new'));
  const id = gate.session.taskId;
  await gate.close();
  expect(taskDiff(opened, id, 'project', false).previews.at(-1).body).toContain('+token=[masked]');

  const next = gateFor(opened);
  const files = 'src/old → src/new (moved), src/settings (new, +1 −0)';
  const { text } = await next.call('task_accept', { id });
  expect(text).toContain(`changes: src/first (new, +1 −0), ${files}`);
  expect(text).not.toContain('too old');

  deleteChangeset(opened.store, changesetsOf(opened.store, 'task', id)[0].serial);
  expect((await next.call('task_status')).text).toContain(`changes: ${files}\nSome of its changes are too old`);
  await next.close();
});

describe.skipIf(noSandbox())('a command that ran on a draft', () => {
  test('stays current when the draft lands, and not when the person drops some of it', async () => {
    const { opened, gate, call, review } = gateOn(
      { 'src/old': 'kept\n' },
      draftPolicy({ tools: [{ name: 'shell_exec', allowed_commands: ['*'] }] }),
    );
    const commands = () => workOf(opened.store, gate.session.taskId).commands;
    await call(...write('src/a'));
    await call('shell_exec', { command: 'cp src/a src/b', purpose: 'Copy it' });
    await review(() => ({ choice: 'yes', parts: { 'src/a': 'land' } }));
    expect(commands()).toMatchObject([{ command: 'cp src/a src/b', exit_code: 0, outdated: false }]);
    await review(() => ({ choice: 'yes', parts: { 'src/b': 'drop' } }));
    expect(commands()).toMatchObject([{ outdated: true }]);
  });
});
