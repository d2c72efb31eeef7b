import { symlinkSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readLog, verifyLog } from '../../src/store/log.ts';
import { gateFor } from '../../src/tools/index.ts';
import { openProject } from '../core/support.ts';
import { commitFiles, GIT_ENV, plainGit, startRepository } from '../git/repository.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { snapshot } from '../sandbox/world.ts';
import { project } from '../support/project.ts';
import { doomed, KILLS, SEED } from './doomed.ts';

// Each scene has two states, `a` and `b`, and a call that leads to either.

const INSTALL = `rm -rf node_modules/gone-* node_modules/shape node_modules/link
mkdir -p node_modules/kept node_modules/gone-$1
for n in $(seq $2); do echo "$1 $n" > node_modules/kept/$n.js; done
echo $1 > node_modules/gone-$1/index.js; ln -s gone-$1 node_modules/link
if [ $1 = a ]; then echo file > node_modules/shape; else mkdir node_modules/shape; echo in > node_modules/shape/in; fi
echo "{\\"version\\": \\"$1\\"}" > package.json`;

async function installs(files = 12) {
  const rule = { command: 'bash install.sh *', write_paths: ['package.json'], output_paths: ['node_modules/**'] };
  const home = await project({
    policy: { mode: 'trusted', allowed_tools: [{ name: 'shell_exec', allowed_commands: [rule], read_project: true }] },
    files: { 'install.sh': INSTALL, 'package.json': '{}', '.gitignore': 'node_modules\n' },
  });
  const callFor = (state) => ['shell_exec', { command: `bash install.sh ${state} ${files}`, purpose: 'Install' }];
  return { home, callFor, more: () => '' };
}

async function switches() {
  const allowed_tools = [
    { name: 'fs_read', paths: ['**'] },
    { name: 'fs_write', paths: ['**'] },
    { name: 'git', allowed_operations: ['branch'] },
  ];
  const home = await project({ policy: { mode: 'trusted', allowed_tools }, env: GIT_ENV });
  startRepository(home.root, { 'staged.txt': 'old\n' });
  for (const state of ['a', 'b']) {
    plainGit(home.root, 'switch', '--quiet', '--create', state, 'main');
    symlinkSync(`only-${state}`, home.path('link'));
    const shape = state === 'a' ? 'shape' : 'shape/in';
    commitFiles(home.root, { 'both.txt': state, [`only-${state}/deep/file`]: state, [shape]: state });
  }
  home.write({ 'staged.txt': 'the person has staged this\n' });
  plainGit(home.root, 'add', 'staged.txt');
  const callFor = (branch) => ['git', { operation: 'branch', branch, purpose: 'Switch' }];
  // Without optional locks, as a git that outlived its server may still be at work.
  return { home, callFor, more: () => plainGit(home.root, '--no-optional-locks', 'status', '--porcelain', '--branch') };
}

/** Plays the scene undisturbed, to learn both states and the number of steps. */
async function rehearsed({ home, callFor, more }) {
  const look = () => [snapshot(home.root, (path) => path === '.git'), more()];
  const states = {};
  let steps = 0;
  for (const state of ['a', 'b']) {
    ({ steps } = await doomed(home, ['serve'], {}, callFor(state)));
    states[state] = look();
  }
  expect(states.a).not.toEqual(states.b);
  const opened = openProject(home);
  const stateNow = () => ['a', 'b'].find((state) => isDeepStrictEqual(look(), states[state]));

  async function kill(fate, recoveryFate?) {
    const from = stateNow();
    const target = from === 'a' ? 'b' : 'a';
    const since = readLog(opened.store, { limit: 1 })[0].seq;
    const { killed } = await doomed(home, ['serve'], fate, callFor(target));
    const torn = stateNow() === undefined;
    if (torn && recoveryFate) await doomed(home, ['serve'], recoveryFate);
    await gateFor(opened).close();

    const story = readLog(opened.store, { after: since, limit: 100 }).map(({ status }) => status);
    const context = `seed ${SEED}, ${JSON.stringify([fate, recoveryFate])}: ${story}`;
    const reached = stateNow();
    expect(look(), context).toEqual(states[reached ?? from]);
    if (reached === target) expect(story, context).toContain('started');
    else expect([killed, story.includes('done')], context).toEqual([true, false]);
    return { killed, torn, tookEffect: reached === target };
  }
  return { steps, kill, opened };
}

describe.skipIf(noSandbox())('a kill', () => {
  test.each(Object.entries({ 'an install': installs, 'a branch switch': switches }))(
    'at any moment of %s leaves all of it or none, and no stray file',
    async (name, scene) => {
      const { steps, kill, opened } = await rehearsed(await scene());
      const wanted = Math.ceil(KILLS / 2);
      const tally = { kills: 0, torn: 0, tookEffect: 0 };
      const rounds = fc.noBias(fc.tuple(fc.nat(), fc.constantFrom('itself', 'itself', 'test'), fc.nat(60)));
      for (const [step, DIE_BY, recoveryStep] of fc.sample(rounds, { seed: SEED, numRuns: 3 * wanted })) {
        if (tally.kills === wanted) break;
        const fate = { DIE_AT_STEP: String(1 + (step % steps)), DIE_BY };
        const { killed, torn, tookEffect } = await kill(
          fate,
          recoveryStep < 30 && { DIE_AT_STEP: `${1 + recoveryStep}` },
        );
        if (killed)
          Object.assign(tally, {
            kills: tally.kills + 1,
            torn: tally.torn + torn,
            tookEffect: tally.tookEffect + tookEffect,
          });
      }
      if (process.env.KILLS) console.log(name, JSON.stringify({ ...tally, steps }));
      expect(tally.kills).toBe(wanted);
      expect(tally.torn).toBeGreaterThan(0);
      expect(verifyLog(opened.store).ok).toBe(true);
    },
    KILLS * 10_000,
  );

  test('while 3,000 files of an install land is taken back at the next start', { timeout: 300_000 }, async () => {
    const { steps, kill } = await rehearsed(await installs(3000));
    // Each file takes one step to be staged, three to be swapped, and one to be cleared up after, as does its copy.
    expect(await kill({ DIE_AT_STEP: String(Math.round(steps * 0.42)) })).toEqual({
      killed: true,
      torn: true,
      tookEffect: false,
    });
  });
});
