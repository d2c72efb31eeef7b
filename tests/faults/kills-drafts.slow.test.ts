import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openRequests } from '../../src/approvals/requests.ts';
import { readLog, verifyLog } from '../../src/store/log.ts';
import { listDrafts } from '../../src/tasks/drafts.ts';
import { gateFor } from '../../src/tools/index.ts';
import { batch, edit, move, openProject, read, snapshot, write } from '../core/support.ts';
import { draftProject, submit } from '../drafts/support.ts';
import { doomed, KILLS, SEED } from './doomed.ts';

// Each generation adds a plus, so one that landed twice would show.
const filesOf = (n) => ({
  'src/count': `count${'+'.repeat(n)}`,
  [`src/in-${n}/moved`]: 'moved',
  'src/long': `${n}\n`.repeat(500),
});
const changeFrom = (n) =>
  batch(
    edit('src/count', 'count', 'count+'),
    move(`src/in-${n}`, `src/in-${n + 1}`),
    write('src/long', filesOf(n + 1)['src/long']),
  );

function holds(root, n) {
  const found = Object.entries(snapshot(root, 'src')).map(([path, held]) => [path, held.slice('644 '.length)]);
  return isDeepStrictEqual(Object.fromEntries(found), { ...filesOf(n), [`src/in-${n}`]: '' });
}

test(
  'a kill while drafting, submitting or landing loses no acknowledged change, and lands nothing twice or in part',
  async () => {
    const home = await draftProject(filesOf(0));
    const opened = openProject(home);
    const { store } = opened;
    const tally = { drafting: 0, submitting: 0, landing: 0, midChangeset: 0, finishedByAnother: 0 };
    let n = 0;
    const asNewAgent = async (work) => {
      const gate = gateFor(opened);
      return work(gate).finally(() => gate.close());
    };

    /** Takes the project one generation on. The process of one stage meets `fate`, and a new one does what it left. */
    async function play(stage, fate) {
      const context = `seed ${SEED}, generation ${n}, ${stage} ${JSON.stringify(fate)}`;
      const since = readLog(store, { limit: 1 })[0].seq;
      let death = stage === 'drafting' ? await doomed(home, ['serve'], fate, changeFrom(n)) : undefined;
      await asNewAgent(async (gate) => {
        const isDrafted = (await gate.call(...read(`src/in-${n + 1}/moved`))).status === 'done';
        if (death?.answered) expect(isDrafted, context).toBe(true);
        if (!isDrafted) expect((await gate.call(...changeFrom(n), { wait: 60_000 })).status, context).toBe('done');
      });

      if (stage === 'submitting') death = await doomed(home, ['serve'], fate, submit());
      if (openRequests(store).length === 0) {
        await asNewAgent(async (gate) => {
          await gate.call(...submit(), { wait: 0 });
          await expect.poll(() => openRequests(store), { interval: 5 }).toHaveLength(1);
        });
      }
      expect(holds(home.root, n), context).toBe(true);

      const [{ id }, another] = openRequests(store);
      expect(another, context).toBeUndefined();
      if (stage === 'landing') {
        death = await doomed(home, ['approve', id], fate);
        if (!holds(home.root, n) && !holds(home.root, n + 1)) tally.midChangeset++;
        const hadLanded = holds(home.root, n + 1);
        await asNewAgent(async () => {});
        expect(holds(home.root, openRequests(store).length > 0 ? n : n + 1), context).toBe(true);
        if (!hadLanded && holds(home.root, n + 1)) tally.finishedByAnother++;
      }
      if (openRequests(store).length > 0) await home.cli('approve', id);

      expect([holds(home.root, ++n), listDrafts(store)], context).toEqual([true, []]);
      const landings = readLog(store, { after: since, limit: 100 }).filter(
        (row) => row.tool === 'submit' && row.status === 'done',
      );
      expect(landings.length, context).toBeLessThanOrEqual(1);
      if (death.killed) tally[stage]++;
      return death.steps;
    }

    // Undisturbed first, to learn how many steps there are to choose from.
    const steps = {};
    for (const stage of ['drafting', 'submitting', 'landing']) steps[stage] = await play(stage, {});
    const stages = fc.constantFrom('drafting', 'submitting', 'landing', 'landing');
    const rounds = fc.noBias(fc.tuple(stages, fc.nat(), fc.constantFrom('itself', 'itself', 'test')));
    const kills = () => tally.drafting + tally.submitting + tally.landing;
    for (const [stage, step, DIE_BY] of fc.sample(rounds, { seed: SEED, numRuns: 3 * KILLS })) {
      if (kills() < KILLS) await play(stage, { DIE_AT_STEP: String(1 + (step % steps[stage])), DIE_BY });
    }
    if (process.env.KILLS) console.log(JSON.stringify({ ...tally, steps }));
    expect(kills()).toBe(KILLS);
    expect(tally.finishedByAnother).toBeGreaterThan(0);
    expect(verifyLog(store).ok).toBe(true);
  },
  KILLS * 10_000,
);
