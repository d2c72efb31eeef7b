import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { verifyLog } from '../../src/store/log.ts';
import { brief, edit, NO_WAIT, numberedLines, personAt, policyWith, read, write } from '../core/support.ts';
import { project } from '../support/project.ts';

const SIXTEEN = Array.from({ length: 16 }, (_, index) => index + 1);
const CROWDED = 240_000;

test(
  '16 servers on one new store lose no row and no edit, and cannot overspend a shared budget',
  async () => {
    const policy = policyWith({ mode: 'trusted' });
    const home = await project({ policy, accept: false, files: { 'src/shared': numberedLines(16) } });
    const start = (...args) => home.connect({ args: ['--trust-policy', ...args] });
    const agents = await Promise.all(SIXTEEN.map(() => start()));
    const outcomes = [];
    const call = async (agent, ...args) => {
      const outcome = await agent.call(...args);
      outcomes.push(outcome);
      return outcome;
    };

    await Promise.all(
      agents.map(async (agent, index) => {
        const change = edit('src/shared', `line ${index + 1}.`, `edit ${index + 1}.`);
        let outcome = await call(agent, ...change);
        while (outcome.code === 'stale') outcome = await call(agent, ...change);
        expect(brief(outcome)).toBe('done');
        for (let round = 0; round < 5; round++) expect(brief(await call(agent, ...read('src/shared')))).toBe('done');
      }),
    );
    expect(home.read('src/shared')).toBe(numberedLines(16, 'edit'));

    const [root, planner] = await Promise.all([start('--role', 'root_planner'), start('--role', 'sub_planner')]);
    const plan = { goal: 'Fill the folder', paths: ['src/made/**'] };
    const parent = await root.call('handoff', { to: 'sub_planner', ...plan, max_files: 10 });
    expect(brief(await planner.call('task_accept', { id: parent.task_id })), parent.text).toBe('done');
    for (const agent of agents) {
      const { task_id } = await planner.call('handoff', { to: 'worker', ...plan });
      expect(brief(await agent.call('task_accept', { id: task_id }))).toBe('done');
    }
    const writes = await Promise.all(
      agents.flatMap((agent, n) => ['a', 'b'].map((name) => call(agent, ...write(`src/made/${name}${n}`)))),
    );
    expect(writes.map(brief).sort()).toEqual([...Array(22).fill('denied/budget_exceeded'), ...Array(10).fill('done')]);
    expect(readdirSync(home.path('src/made'))).toHaveLength(10);

    const person = personAt(home);
    const logged = person.log().map(({ id, status }) => `${id} ${status}`);
    expect(logged).toEqual(expect.arrayContaining(outcomes.map(({ id, status }) => `${id} ${status}`)));
    expect(verifyLog(person.store).ok).toBe(true);
  },
  CROWDED,
);

test(
  'of 16 processes that answer one request, exactly one counts',
  async () => {
    const home = await project({ policy: policyWith({ approval: NO_WAIT }) });
    const agent = await home.connect();
    const { id } = await agent.call(...write('src/a'));
    const verbs = SIXTEEN.map((n) => (n % 2 ? 'approve' : 'deny'));
    const results = await Promise.all(verbs.map((verb) => home.run([verb, id])));
    const [winner, ...others] = verbs.filter((_, index) => results[index].status === 0);
    expect(others).toEqual([]);
    expect(results.filter(({ stderr }) => /already (approved|declined)/.test(stderr))).toHaveLength(15);
    expect(brief(await agent.finish('wait', { id }))).toBe(winner === 'approve' ? 'done' : 'declined');
    expect(
      personAt(home)
        .log(id)
        .filter(({ status }) => status === 'answered'),
    ).toHaveLength(1);
  },
  CROWDED,
);
