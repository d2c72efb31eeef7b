import { expect, test } from 'vitest';
import { gitDay, TEXT } from './git-day.ts';

// An agent commits, moves, stages and edits at random, and the person answers at random by file and hunk.
// Each line that the agent writes is a word of its own, so it can be traced. PARTS_SEEDS=40 runs more.

const MORE = Array.from({ length: Number(process.env.PARTS_SEEDS ?? 0) }, (_, index) => index + 1);
const SEEDS = MORE.length > 0 ? MORE : [3, 4, 25, 26];
const wordsIn = (text: string) => text.match(/\bw\d+\b/g) ?? [];
const textOf = (name: string) => TEXT.replaceAll('line', name);

function dice(seed: number) {
  let state = Math.imul(seed, 0x9e3779b9);
  return <Item>(items: readonly Item[]): Item => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)];
  };
}

test.for(SEEDS)('each line goes where the person said, seed %i', { timeout: 180_000 }, async (seed) => {
  const pick = dice(seed);
  const branch = seed % 2 ? 'work' : 'fix';
  const files = { 'src/a': textOf('a'), 'src/b': textOf('b'), 'src/c': textOf('c') };
  // For half of the seeds, the person has uncommitted work in one of the files.
  const day = gitDay({ files, prepare: seed % 4 < 2 ? '' : "sed -i '8s/.*/mine/' src/a" });
  const story = [];
  const fates = new Map<string, string>();
  const having = (fate: string) => [...fates].flatMap(([word, its]) => (its === fate ? word : []));
  const moved = new Set<string>();
  let count = 0;

  async function work() {
    const files = (await day.run('ls src')).split('\n').map((name) => `src/${name}`);
    const steps = Array.from({ length: 7 }, () => {
      const [file, word] = [pick(files), `w${++count}`];
      const edit = () => `sed -i '${pick([2, 15, 28])}s/.*/${word}/' ${file}`;
      const commit = (what: string) => `git add -A ${what}; git commit -qm C${count} || true`;
      const create = () => `(echo ${word}; seq -f 'n${count} %g' 30) > src/n${count}`;
      const move = () => {
        // A move that was dropped is a remembered no.
        if (moved.has(file)) return edit();
        moved.add(file);
        files[files.indexOf(file)] = `src/m${count}`;
        return `mv ${file} src/m${count}`;
      };
      return pick([
        ...[edit, edit, create, move],
        () => `${edit()}; git add ${file}`,
        () => `${edit()}; ${commit(file)}`,
        () => `${edit()}; ${commit(file)}`,
        () => `${pick([create, move])()}; ${commit('src')}`,
      ])();
    });
    story.push(steps.join('\n'));
    await day.run(steps.join('\n'));
  }

  function answer({ review, previews }) {
    const parts = review.files.map(({ path, hunks }) => {
      const { body } = previews.findLast(({ title }) => title === path);
      const pieces = hunks > 1 ? body.split(/^@@ /m).slice(1) : [body];
      const choices = pieces.map((piece) => {
        const choice = pick(['land', 'land', 'leave', 'drop']);
        for (const word of wordsIn(piece.match(/^\+.*/gm)?.join() ?? '')) fates.set(word, choice);
        return choice;
      });
      return [path, hunks > 1 ? choices : choices[0]];
    });
    story.push(JSON.stringify(parts));
    return { choice: 'yes', parts: Object.fromEntries(parts) };
  }

  const history = () => wordsIn(day.person('git log --all -p'));
  const arrived = () => wordsIn(day.person(branch === 'work' ? 'cat src/*' : 'git grep -h w fix -- src || true'));
  const expectNone = (words, among, what) =>
    expect(
      words.filter((word) => among.includes(word)),
      `${what}\n${story.join('\n')}`,
    ).toEqual([]);
  const expectAll = (words, among, what) =>
    expect(
      words.filter((word) => !among.includes(word)),
      `${what}\n${story.join('\n')}`,
    ).toEqual([]);

  async function review(args, choose?) {
    const told = await day.submit(args, choose);
    story.push(JSON.stringify(args), told.text);
    expect(['done', 'no_change', 'nothing_to_commit'], story.join('\n')).toContain(told.code ?? told.status);
    expectNone(having('drop'), [...history(), ...arrived()], 'dropped, and landed');
    expectNone(having('drop'), wordsIn(await day.run('cat src/*; git log -p; git diff --cached')), 'dropped, and kept');
    return told;
  }

  await day.run(`git checkout -qB ${branch}`);
  for (const round of [1, 2]) {
    await work();
    const written = wordsIn(await day.run('cat src/*'));
    // A line that the agent has replaced has no fate any more.
    for (const [word, fate] of fates) if (fate !== 'drop' && !written.includes(word)) fates.delete(word);
    for (const word of having('land')) fates.delete(word);
    const { text } = await review({ summary: `Round ${round}`, ...pick([{}, {}, { message: 'Rest' }]) }, answer);
    const held = wordsIn(await day.run('cat src/*'));
    expectAll([...having('land'), ...having('leave')], held, 'lost from the draft');
    expectNone(having('leave'), [...history(), ...arrived()], 'left, and landed');
    // Another branch takes only commits, and the rest is said to stay.
    if (branch === 'work' || !text.includes('Still in the draft')) expectAll(having('land'), arrived(), 'accepted');
  }

  const rest = wordsIn(await day.run('cat src/*; git commit -qm Staged > /dev/null || true'));
  await review({ summary: 'The rest', message: 'Last' });
  expect(arrived().sort(), story.join('\n')).toEqual(rest.sort());
});
