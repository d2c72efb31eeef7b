import { expect } from 'vitest';
import { project } from '../support/project.ts';
import { up } from '../support/up.ts';
import { listener } from '../upstream/listener.ts';
import { call } from '../web/fixture.ts';
import { fieldsOf } from './facts.ts';

const policy = {
  // So that the same fields come out on a machine with no sandbox. The one command is `echo`.
  sandbox: 'off',
  approval: { wait: '0s' },
  deny_paths: ['src/secret'],
  allowed_tools: [
    { name: 'fs_read', paths: ['**'] },
    { name: 'fs_write', paths: ['src/**'], max_files: 20 },
    { name: 'shell_exec', allowed_commands: ['echo *'] },
  ],
  stages: [
    { name: 'first', allowed_tools: [{ name: 'git', allowed_operations: ['status'] }] },
    {
      name: 'second',
      unlock_when: { days: 7, tests: { command: 'echo ok', runs: 10, pass_rate: 0.9 } },
      allowed_tools: [{ name: 'fs_write', paths: ['**'] }],
    },
  ],
  tests: [
    { tool: 'fs_read', args: { path: 'src/a' }, expect: 'allow' },
    { tool: 'fs_read', args: { path: 'src/a' }, expect: 'deny' },
  ],
};

/** Works through every kind of call and answer, and gives the fields of all the JSON that comes out on the way. */
export async function fieldsOfASession() {
  const home = await project({ policy, files: { 'src/a': 'one\n' } });
  const server = await up(home);
  const [worker, planner] = await Promise.all([server.connect(), server.connect({ role: 'root_planner' })]);
  const facts = [];
  const note = (name, value) => {
    facts.push(...fieldsOf(name, value));
    return value;
  };

  async function cli(command, ...args) {
    const { stdout, stderr } = await home.run([...command.split(' '), ...args, '--json']);
    expect(stdout, `duckgate ${command}: ${stderr}`).not.toBe('');
    return note(`${command} --json `, JSON.parse(stdout));
  }
  async function api(route, path = route, body = undefined) {
    const name = `${body ? 'POST' : 'GET'} /api/${route}`;
    const reply = await call(server, path, body);
    facts.push(`${name} ${reply.status}`);
    return note(`${name} ${reply.status} `, reply.body);
  }
  function noteOutcome({ result }) {
    const outcome = result._meta['duckgate/outcome'];
    note(`result ${outcome.status} `, result);
    return outcome;
  }
  const use = async (agent, tool, args) => noteOutcome(await agent.finish(tool, args));
  async function ask(agent, tool, args) {
    const { id, status } = noteOutcome(await agent.call(tool, args));
    expect(status).toBe('pending');
    const { request } = note('pending --json []', await home.request());
    const serial = request.split('.')[1];
    await api('requests/:serial', `requests/${serial}`);
    return async function answer(choice, comment = undefined) {
      await api('requests/:serial/seen', `requests/${serial}/seen`, {});
      await api('requests/:serial/answer', `requests/${serial}/answer`, { choice, comment });
      return noteOutcome(await agent.finish('wait', { id }));
    };
  }
  const write = (path) => ({ path, content: 'two\n', purpose: 'Count' });

  const { mcp_url, inbox_url, tokens } = server;
  note('up --json ', { mcp_url, inbox_url, tokens });
  for (const path of ['/', '/main.js', '/style.css', '/duck.svg', '/mcp'])
    facts.push(`GET ${path} ${(await fetch(server.origin + path)).status}`);

  await use(worker, 'fs_read', { path: 'src/a' });
  await use(worker, 'fs_read', { path: 'src/secret' });
  await use(worker, 'fs_read', { path: 'src/none' });
  const answerFirst = await ask(worker, 'fs_write', write('src/a'));
  const live = await fetch(`${server.origin}/api/live`, { headers: { authorization: `Bearer ${server.key}` } });
  for await (const chunk of live.body) {
    note('GET /api/live ', JSON.parse(Buffer.from(chunk).toString().split('\n')[0]));
    break;
  }
  const written = await answerFirst('yes');
  await (await ask(worker, 'shell_exec', { command: 'echo ok', purpose: 'Try' }))('yes');
  await (await ask(worker, 'fs_write', write('src/b')))('no', 'Not there');
  const granted = await (await ask(worker, 'fs_write', write('src/c')))('grant');
  await use(worker, 'fs_write', write('src/d'));

  const [[grant], [refusal]] = await Promise.all([cli('grants'), cli('reopen')]);
  for (const route of ['permissions', 'tasks', 'filters', 'stage']) await api(route);
  await api('grants/:id/revoke', `grants/${grant.id}/revoke`, {});
  await api('refusals/:id/lift', `refusals/${refusal.id}/lift`, {});
  await api('refusals/:id/lift', 'refusals/none/lift', {});
  const { serials } = await api('undo', `undo?id=${granted.id}`);
  await api('undo', 'undo', { target: { id: granted.id }, serials });

  const brief = { to: 'worker', goal: 'Count', paths: ['src/**'], commands: ['echo *'], acceptance: ['echo ok'] };
  const { task_id: id } = await (await ask(planner, 'handoff', { ...brief, max_files: 3 }))('grant');
  await use(worker, 'task_accept', { id });
  await use(worker, 'fs_write', write('src/e'));
  await (await ask(worker, 'task_report', { summary: 'Counted' }))('yes');
  await use(planner, 'task_review', { id, accept: false, comment: 'Once more' });

  await cli('undo', written.id, '--yes');
  await cli('stage promote', '--anyway', '--yes');
  await cli('stage demote', '--yes');
  await Promise.all([
    ...['mode', 'stage', 'doctor', 'policy lint', 'policy test', 'task list', 'log verify'].map((name) => cli(name)),
    cli('check', 'fs_read', '{"path": "src/secret"}'),
    cli('task show', id),
    cli('task new', 'Count on', '--paths', 'src/**', '--max-files', '2'),
    cli('log export', '--endpoint', (await listener()).url),
  ]);
  await api('tasks');
  await api('activity');
  const rows = await home.jsonLines('log');
  for (const row of rows) note(`log --json ${row.status} `, row);
  for (const id of new Set(rows.map((row) => row.id))) await api('calls/:id', `calls/${id}`);
  return facts;
}
