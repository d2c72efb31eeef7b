// Any run of git commands, done in a draft and landed, gives the history that it gives bare.
// SEQUENCES=200 runs more of them, and SEED=N starts elsewhere.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { noSandbox } from '../sandbox/gated.ts';
import { gitDay, set } from './git-day.ts';

const [SEQUENCES, SEED] = [Number(process.env.SEQUENCES ?? 8), Number(process.env.SEED ?? 1)];
// `upstream` has real commits that `work` lacks, in files that the role may neither read nor write too.
const PREPARE = `git switch -qc upstream; ${set('a', 5, 'theirs')}; echo SECRET 2 > key.pem; git commit -qam Up1
  echo two > README.md; git mv src/b src/moved; git commit -qam Up2; git switch -q work`;
const RESOLVE = `sed -i '/^[<=>]\\{7\\}/d' src/*; git add -A src`;
const hasOwn = '[ -n "$(git rev-list -1 --no-merges HEAD --not main upstream)" ] && ! git rev-parse -q --verify HEAD^2';

const STEPS = {
  edit: ({ line, word }) => set('a', line, word),
  add: ({ line, word }) =>
    `mkdir -p src/d${line % 2}; echo ${word} > src/d${line % 2}/f${line}; chmod ${line % 3 ? 644 : 755} src/d${line % 2}/f${line}`,
  remove: ({ line }) => `rm -rf src/d${line % 2}`,
  commit: ({ line, word }) => `${set('a', line, word)}; git add -A; git commit -m ${word}`,
  amend: ({ word }) => `${hasOwn} && git add -A && git commit --amend -m ${word}`,
  reset: () => `${hasOwn} && git reset HEAD~`,
  restore: ({ line }) => `${hasOwn} && git restore --source=HEAD~ src${line % 2 ? '' : '/a'}`,
  ignore: ({ line }) => `echo d${line % 2} > src/.gitignore`,
  stash: () => 'git stash -u',
  pop: () => `git stash pop || { ${RESOLVE}; }`,
  switch: ({ line }) => (line % 2 ? 'git switch work' : 'git switch side || git switch -c side'),
  merge: ({ line, word }) =>
    `git merge -m ${word} ${['upstream', 'upstream~', 'side'][line % 3]} || { [ -f .git/MERGE_HEAD ] && { ${RESOLVE}; git commit -m ${word}; }; }`,
  rebase: () =>
    `git rebase upstream; while [ -d .git/rebase-merge ]; do ${RESOLVE}; git rebase --continue || git diff --quiet --diff-filter=U && [ ! -d .git/rebase-merge ] || git rebase --abort; done`,
};
const step = fc.record({
  name: fc.constantFrom(...Object.keys(STEPS), 'commit', 'commit', 'merge'),
  line: fc.constantFrom(1, 5, 10, 15, 20, 24),
  sharesCommand: fc.boolean(),
});

/** Each commit's tree and message, and the same of its parents. */
function history(day, ref) {
  const rows = day.person(`git log --format='%H|%P|%T %s' ${ref}`).split('\n');
  const commits = new Map(rows.map((row) => row.split('|')).map(([id, parents, rest]) => [id, { parents, rest }]));
  const shape = (id) => [commits.get(id).rest, ...commits.get(id).parents.split(' ').filter(Boolean).map(shape)];
  return shape([...commits.keys()][0]);
}

test.skipIf(noSandbox()).for(Array.from({ length: SEQUENCES }, (_, index) => SEED + index))(
  'sequence %i',
  async (seed) => {
    // Every other sequence leaves its last commit to `submit`.
    const message = seed % 2 ? undefined : 'Rest';
    const steps = [
      ...fc.sample(fc.noBias(step), { seed, numRuns: 9 }),
      { name: message ? 'edit' : 'commit', line: 28 },
    ];
    const scripts = [];
    for (const [index, { name, line, sharesCommand }] of steps.entries()) {
      const before = (sharesCommand && scripts.pop()) || 'export GIT_EDITOR=true';
      scripts.push(`${before}; ${STEPS[name]({ line, word: `w${index}` })}`);
    }
    const [day, bare] = [gitDay({ prepare: PREPARE }), gitDay({ prepare: PREPARE })];
    const refs = day.person('git for-each-ref; git status --porcelain');
    const story = [];
    for (const [index, script] of scripts.entries()) {
      bare.tryAsPerson(`set +e; ${script}`);
      const reply = await day.tryRun(script);
      story.push(`$ ${script}\n${reply.text}`);
      expect(reply.status, story.join('\n')).toBe('done');
      // With nothing unlanded, a new server would start where the person is.
      if (index === seed % 7 && day.drafts().length > 0) await day.restart();
    }
    if (message) bare.person(`git add -A; git commit -qm ${message}`);
    const told = await day.submit({ message });
    expect(told.status, [...story, told.text].join('\n')).toBe('done');

    const branch = bare.person('git branch --show-current');
    expect(history(day, branch), story.join('\n')).toEqual(history(bare, branch));
    expect(day.person('git fsck --strict 2>&1; git status --porcelain')).toBe('');
    await day.undo(told.id);
    expect(day.person('git for-each-ref; git status --porcelain')).toBe(refs);
  },
);
