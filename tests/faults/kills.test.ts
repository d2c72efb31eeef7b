import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { readLog, verifyLog } from '../../src/store/log.ts';
import { gateFor } from '../../src/tools/index.ts';
import { batch, edit, move, openProject, policyWith, remove, snapshot, write } from '../core/support.ts';
import { project } from '../support/project.ts';
import { doomed, KILLS, SEED } from './doomed.ts';

// The project goes through numbered generations, and each changeset leads to the next one.
const side = (n) => (n % 2 ? 'src/right' : 'src/left');
const shape = (n) => (n % 2 ? 'src/shape/inner' : 'src/shape');
const filesOf = (n) => ({
  'src/count': `count${'+'.repeat(n)}`,
  [`${side(n)}/moved`]: 'moved',
  [shape(n)]: 'a file or a folder',
  [`src/only-${n}`]: 'short-lived',
  'src/rewritten': `${n}\n`.repeat(500),
});
const changeFrom = (n) =>
  batch(
    edit('src/count', 'count', 'count+'),
    move(side(n), side(n + 1)),
    ...[remove('src/shape'), remove(`src/only-${n}`)],
    ...Object.entries(filesOf(n + 1))
      .slice(2)
      .map((file) => write(...file)),
  );

function holdsGeneration(root, n) {
  const folders = ['src', side(n), ...(n % 2 ? ['src/shape'] : [])].map((folder) => [folder, '']);
  const found = Object.entries(snapshot(root, 'src')).map(([path, held]) => [path, held.slice('644 '.length)]);
  return isDeepStrictEqual(Object.fromEntries([['src', ''], ...found]), {
    ...Object.fromEntries(folders),
    ...filesOf(n),
  });
}

/** Each takes the project from generation `n` toward `target`, by a process that may be killed. */
const SCENES = {
  async changeset({ home, opened: { store } }, n, fate) {
    const approve = () => {
      try {
        for (const { serial } of openRequests(store)) answerRequest(store, serial, { choice: 'yes' }, 'inbox');
      } catch (error) {
        if (error.code !== 'not_open') throw error;
      }
    };
    const stopApproving = store.notifier.listen(approve);
    const death = await doomed(home, ['serve'], fate, changeFrom(n)).finally(stopApproving);
    return { ...death, from: n, target: n + 1 };
  },

  async approval({ home, opened }, n, fate) {
    const gate = gateFor(opened);
    const { id } = await gate.call(...changeFrom(n), { wait: 0 });
    const death = await doomed(home, ['approve', id], fate);
    // A yes that was stored is acted on, though nobody rang the bell.
    if (openRequests(opened.store).length === 0) expect((await gate.call('wait', { id })).status).toBe('done');
    await gate.close();
    return { ...death, from: n, target: n + 1 };
  },

  async undo({ home, opened }, n, fate) {
    const gate = gateFor(opened, { mode: 'trusted' });
    expect((await gate.call(...changeFrom(n))).status).toBe('done');
    await gate.close();
    const since = readLog(opened.store, { limit: 1 })[0].seq;
    return { ...(await doomed(home, ['undo', '--yes'], fate)), from: n + 1, target: n, since };
  },
};

test(
  'a kill at any moment leaves no torn changeset, runs nothing twice or unapproved, and hides nothing from the log',
  async () => {
    const home = await project({ policy: policyWith(), files: filesOf(0) });
    const opened = openProject(home);
    const tally = { kills: 0, changeset: 0, approval: 0, undo: 0, midChangeset: 0, duringRecovery: 0, tookEffect: 0 };
    let generation = 0;

    async function play(scene, fate, recoveryFate?) {
      const start = readLog(opened.store, { limit: 1 })[0].seq;
      const { killed, steps, from, target, since = start } = await SCENES[scene]({ home, opened }, generation, fate);
      const torn = !holdsGeneration(home.root, from) && !holdsGeneration(home.root, target);
      if (torn && recoveryFate && (await doomed(home, ['serve'], recoveryFate)).killed) tally.duringRecovery++;
      await gateFor(opened).close();

      const tookEffect = holdsGeneration(home.root, target);
      generation = tookEffect ? target : from;
      const rows = readLog(opened.store, { after: since, limit: 100 });
      const story = rows.map(({ status, answer }) => answer ?? status).join(' ');
      const context = `seed ${SEED}, ${scene} ${JSON.stringify(fate)}: ${story}`;
      expect(holdsGeneration(home.root, generation), context).toBe(true);
      expect(tookEffect || killed, context).toBe(true);
      if (!tookEffect) expect(story, context).not.toContain('done');
      else expect(story, context).toMatch(scene === 'undo' ? /^started done$/ : /^asked yes started( done)?$/);
      expect(openRequests(opened.store), context).toEqual([]);

      if (killed) {
        for (const key of ['kills', scene]) tally[key]++;
        tally.midChangeset += Number(torn);
        tally.tookEffect += Number(tookEffect);
        if (tally.kills % 100 === 0) console.log(JSON.stringify(tally));
      }
      return steps;
    }

    // Undisturbed first, to learn how many steps there are to choose from.
    const steps = {};
    for (const scene of Object.keys(SCENES)) steps[scene] = await play(scene, {});
    const scenes = fc.constantFrom('changeset', 'changeset', 'undo', 'undo', 'approval');
    const rounds = fc.noBias(fc.tuple(scenes, fc.nat(), fc.constantFrom('itself', 'itself', 'test'), fc.nat(60)));
    for (const [scene, step, DIE_BY, recoveryStep] of fc.sample(rounds, { seed: SEED, numRuns: 3 * KILLS })) {
      if (tally.kills === KILLS) break;
      const recoveryFate = recoveryStep < 30 && { DIE_AT_STEP: String(1 + recoveryStep) };
      await play(scene, { DIE_AT_STEP: String(1 + (step % steps[scene])), DIE_BY }, recoveryFate);
    }
    if (process.env.KILLS) console.log(JSON.stringify({ ...tally, steps }));
    expect(tally.kills).toBe(KILLS);
    expect(tally.midChangeset).toBeGreaterThan(0);
    expect(verifyLog(opened.store).ok).toBe(true);
  },
  KILLS * 10_000,
);
