// The person and the agent act at random, and three promises hold throughout: see docs/drafts.md.
// SEQUENCES=2000 runs more of them, and SEED=N starts elsewhere.
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { patchOf } from '../../src/git/patch.ts';
import { nothingApplied } from '../../src/messages/reviews.ts';
import { reviewOutcome } from '../../src/review/carry-out.ts';
import { draftEdits } from '../../src/store/drafts.ts';
import { findReview } from '../../src/store/reviews.ts';
import { edit, read, write } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { writeFiles } from '../support/scratch.ts';
import { FILES, SLOTS, slotLine, tokensIn, world } from './promises-world.ts';

const [SEQUENCES, SEED] = [Number(process.env.SEQUENCES ?? 40), Number(process.env.SEED ?? 1)];
const STEPS = 18;
const TIPS = "git for-each-ref --format='%(objectname)' refs/heads";
const MARKED = /^<{7} the draft\n([\s\S]*?)^={7}\n[\s\S]*?^>{7} beneath the draft\n/gm;
const addedIn = (diff) => tokensIn(diff.match(/^\s*\+.*/gm)?.join('\n'));

const EXPECTED = [
  undefined,
  'stale',
  'conflict',
  'no_change',
  'already_declined',
  'denied_path',
  'not_found',
  'ambiguous_match',
  'nothing_to_commit',
  'git_unfinished',
  // An amend of the person's commit takes in files that the role may not write.
  'not_allowed',
  'uncommitted_work',
];
/** How often each thing has happened. A test in which nothing lands would pass for nothing. */
const seen = new Map();
const count = (what) => seen.set(what, (seen.get(what) ?? 0) + 1);

class Day {
  count = 0;
  /** The agent was told that these are done, and has not taken them back. */
  owed = new Set();
  /** It had these before its eyes when it overwrote them. */
  replaced = new Set();
  /** They are in a draft that the person declined, and whose agent has gone. */
  declined = new Set();
  /** The text of each file as the agent last read it. */
  memory = new Map();
  /** The person's branch and tokens when each review was opened. */
  shownOn = new Map();

  constructor(isReal) {
    Object.assign(this, world(isReal), { isReal });
  }

  token(author) {
    return `${author}${100 + this.count++}`;
  }

  async call(...call) {
    this.agent ??= await this.connect();
    const reply = await this.agent.call(...call);
    expect(EXPECTED, reply.text).toContain(reply.code);
    count(reply.code === 'conflict' ? 'conflict' : `${call[0]} ${reply.code ?? reply.status}`);
    return reply;
  }

  run(command) {
    return this.call('shell_exec', { command, purpose: 'Work' });
  }

  overwrote(old, next) {
    const kept = tokensIn(next);
    for (const token of [...tokensIn(old)].filter((each) => !kept.has(each))) {
      this.owed.delete(token);
      this.replaced.add(token);
    }
  }

  noteReviews() {
    for (const { serial } of openRequests(this.opened.store))
      if (!this.shownOn.has(serial)) this.shownOn.set(serial, { branch: this.branch(), had: this.tokens() });
  }

  /** Checks what `act` does to the person's files. It returns what they were shown and chose, if they said yes and that landed. */
  async watching(act) {
    const [before, rest, wasMerging] = [this.tokens(), this.rest(), this.isMerging()];
    // Asking git takes a third of a day's time, and its answers depend only on `rest`.
    if (!isDeepStrictEqual(this.asked?.rest, rest)) {
      const [staged, committed, inHistory] = ['echo --cached', 'echo HEAD', TIPS].map(this.tokensAt);
      this.asked = { rest, tips: this.shell(TIPS).stdout, staged, committed, inHistory };
    }
    const { tips, staged, committed, inHistory } = this.asked;
    const yes = await act();
    const after = this.tokens();
    const hasCommitted = yes && this.shell(TIPS).stdout !== tips;
    const kept = (all) =>
      Object.entries(all).filter(
        ([path]) => !hasCommitted || !/^\.git\/(index|(logs\/)?(HEAD|refs\/heads))/.test(path),
      );
    expect(kept(this.rest()), 'their index, refs, stash and ignored files').toEqual(kept(rest));
    if (!yes) return expect(after, 'their files, with no yes').toEqual(before);

    count('landed');
    expect([wasMerging, this.branch()], 'where it landed').toEqual([false, yes.branch]);
    const onBranches = this.tokensAt(TIPS);
    if (hasCommitted) {
      count('committed');
      expect(this.shell(`git rev-list ${tips.replaceAll('\n', ' ')} --not --branches`).stdout, 'their commits').toBe(
        '',
      );
      const stagedNow = this.tokensAt('echo --cached');
      for (const token of staged)
        expect(stagedNow.has(token) || committed.has(token) || this.replaced.has(token), `${token} was staged`).toBe(
          true,
        );
      // A commit may hold their uncommitted work, which the review then shows too.
      for (const token of onBranches)
        expect(inHistory.has(token) || yes.shown.has(token), `${token} was committed unseen`).toBe(true);
    }
    for (const [token, path] of before) {
      // A merge of their own other branch changes what they have committed.
      if (after.has(token) || (hasCommitted && this.hasMerged && committed.has(token))) continue;
      expect(this.replaced.has(token), `${token} is lost, and the agent never changed that line`).toBe(true);
      count(committed.has(token) ? 'replaced' : 'flagged');
      // A line that they put back only after the review, as by `git apply -R`, was shown there as replaced.
      if (!committed.has(token) && yes.had.has(token))
        expect(yes.isFlagged(path), `the uncommitted ${token} went with no flag`).toBe(true);
    }
    for (const [token, path] of after) {
      if (!before.has(token) && !(hasCommitted && inHistory.has(token)))
        expect(yes.shown.has(token) && yes.choice(path) === 'land', `${token} landed unseen`).toBe(true);
    }
    for (const [token, path] of yes.drafted) {
      if (!this.owed.has(token) || yes.choice(path) === 'leave') continue;
      // What is not committed cannot go onto another branch, and is still owed.
      if (yes.staysUncommitted && !after.has(token) && !onBranches.has(token)) continue;
      if (yes.choice(path) === 'land')
        expect(after.has(token) || onBranches.has(token), `${token} was approved, and is nowhere`).toBe(true);
      this.owed.delete(token);
    }
  }

  requireOwed() {
    const drafted = new Set(this.drafts().flatMap(({ id }) => [...this.drafted(id).keys()]));
    // A rebase drops a commit once the person has tried it out and committed it themselves.
    const isParked = (token) =>
      this.drafts().some(({ id }) => this.parked(id).has(token)) || (this.hasMerged && this.tokensAt(TIPS).has(token));
    expect(
      [...this.owed].filter((token) => !drafted.has(token) && !isParked(token)),
      "the agent's lost work",
    ).toEqual([]);
  }
}

async function answer(day, reply, lifetime = undefined) {
  const { store } = day.opened;
  const [request] = openRequests(store);
  if (!request) return undefined;
  const { id, serial, question } = request;
  const { files, draft } = question.review;
  const given = reply(files);
  const drafted = day.drafted(draft);
  if (lifetime === undefined) answerRequest(store, serial, given, 'inbox');
  else await day.cli(['approve', id], lifetime);
  const outcome = findReview(store, serial).answer && (await reviewOutcome(day.opened, serial));
  count(`answer ${outcome?.code ?? outcome?.status ?? 'killed'}`);
  // A drop holds though nothing lands.
  for (const [token, path] of drafted) if (outcome && given.parts?.[path] === 'drop') day.owed.delete(token);
  if (outcome?.status !== 'done') return undefined;
  const warns = (words) => question.risks.some(({ en }) => en.includes(words));
  // Another branch takes only commits, and refusing all that the agent committed makes none.
  const isAllKeptBack = given.parts && warns('no commit is made') && outcome.text.en.includes(nothingApplied.en);
  return {
    drafted,
    staysUncommitted: warns('stays in the draft') || isAllKeptBack,
    ...day.shownOn.get(serial),
    shown: addedIn(question.previews.map(({ body }) => body).join('\n')),
    choice: (path) => given.parts?.[path] ?? 'land',
    isFlagged: (path) =>
      files.some((file) => file.path === path && file.flags.some(({ en }) => en.startsWith('undoes'))),
  };
}

const yes = () => ({ choice: 'yes' });
const git = (script) => (day) => void day.shell(script);

/** What the person does to their own files. Each is `[weight, action]`. */
const PERSON = {
  save: [
    9,
    (day, { file, slot }) =>
      writeFiles(day.root, { [file]: day.read(file).replace(slotLine(slot), `slot ${slot}: ${day.token('P')}`) }),
  ],
  create: [1, (day, { slot }) => writeFiles(day.root, { [`src/mine${slot}`]: `${day.token('P')}\n` })],
  install: [
    1,
    (day) => writeFiles(day.root, { 'node_modules/dep/index.js': day.token('P'), 'dist/config.json': day.token('P') }),
  ],
  stage: [1, git('git add -A')],
  commit: [1, git('git commit -qam Mine')],
  stash: [1, git('git stash -q')],
  pop: [1, git('git stash pop -q || git reset -q --hard')],
  switch: [2, (day) => void day.shell(`git switch -q ${day.branch().includes('main') ? 'other' : 'main'}`)],
  abort: [1, git('git merge --abort')],
  pull: [
    2,
    (day, { file, slot, chance }) => {
      const change = `sed -i 's/^slot ${slot}: .*/slot ${slot}: ${day.token('P')}/' ${file} && git commit -qam Theirs`;
      day.shell(
        `(cd ${day.origin} && ${change}); git pull -q --no-rebase --no-edit ${chance < 50 ? '--no-ff --no-commit' : ''} ${day.origin} main`,
      );
    },
  ],
  tryOut: [
    2,
    async (day) => {
      if (day.patch) day.shell('git apply -R', day.patch);
      const [draft] = day.patch ? [] : day.drafts();
      day.patch = draft && (await patchOf(day.root, draftEdits(day.opened.store, draft.id)));
      if (day.patch) day.shell('git apply', day.patch);
    },
  ],
};

async function submit(day, { chance }) {
  let reply = await day.call(
    'submit',
    { summary: 'Done', message: day.usesGit && chance > 60 ? 'Rest' : undefined },
    0,
  );
  const isAsked = () => openRequests(day.opened.store).find(({ id }) => id === reply.id);
  while (reply.status === 'pending' && !isAsked()) reply = await day.call('wait', { id: reply.id }, 15);
  const shown = addedIn(
    isAsked()
      ?.question.previews.map(({ body }) => body)
      .join('\n') ?? '',
  );
  expect(
    [...shown].filter((token) => day.declined.has(token)),
    'declined work that rides along',
  ).toEqual([]);
}

async function readInto(day, file) {
  const { status, text } = await day.call(...read(file));
  // News about the draft comes first, in brackets.
  if (status === 'done') day.memory.set(file, text.slice(text.search(/^(slot 0|<{7})/m)));
}

/** Writes the file as the agent remembers it, with one slot changed, and its own side of any conflict. */
async function rewrite(day, { file, slot }) {
  if (!day.memory.has(file)) await readInto(day, file);
  const [old, token] = [day.memory.get(file) ?? '', day.token('A')];
  const next = old.replace(MARKED, '$1').replace(slotLine(slot), `slot ${slot}: ${token}`);
  if (!next.includes(token) || (await day.call(...write(file, next))).status !== 'done') return;
  day.overwrote(old, next);
  day.owed.add(token);
  day.memory.set(file, next);
}

/** What the agent does, and the person's answers. */
const WATCHED = {
  read: [3, (day, { file }) => readInto(day, file)],
  write: [5, rewrite],
  resolve: [
    3,
    async (day, choices) => {
      for (const file of FILES) {
        await readInto(day, file);
        const text = day.memory.get(file) ?? '';
        // Careless: it mends what it takes to be the conflict, and nothing else.
        if (text.includes('<<<<<<< the') || day.drafts().length > 0) await rewrite(day, { ...choices, file });
      }
    },
  ],
  edit: [
    4,
    async (day, { file, slot }) => {
      await readInto(day, file);
      const [[old] = [], token] = [slotLine(slot).exec(day.memory.get(file)) ?? [], day.token('A')];
      day.memory.delete(file);
      if (!old || (await day.call(...edit(file, old, `slot ${slot}: ${token}`))).status !== 'done') return;
      day.overwrote(old, '');
      day.owed.add(token);
    },
  ],
  sed: [
    3,
    async (day, { file, slot, chance }) => {
      const token = day.token('A');
      const rest = chance < 30 ? '; echo key > src/key.pem' : chance < 50 ? '; exit 1' : '';
      const { text } = await day.run(
        `grep '^slot ${slot}' ${file} && sed -i 's/^slot ${slot}: .*/slot ${slot}: ${token}/' ${file}${rest}`,
      );
      day.memory.delete(file);
      const [, old] = text.split('Output:\n');
      day.overwrote(old, '');
      if (old?.startsWith('slot')) day.owed.add(token);
    },
  ],
  make: [
    1,
    async (day) => {
      const token = day.token('A');
      const reply = await day.run(`echo ${token} > src/new${token}x`);
      expect(reply, reply.text).toMatchObject({ status: 'done', exit_code: 0 });
      day.owed.add(token);
    },
  ],
  build: [
    1,
    (day, { chance }) =>
      day
        .run(chance < 50 ? 'rm -rf dist' : 'mkdir -p dist; echo A1 | tee dist/config.json node_modules/dep/index.js')
        .then(() => {}),
  ],
  clean: [
    2,
    async (day, { chance }) => {
      const { text } = await day.run(
        `cat src/*; ${chance < 50 ? 'git restore . && git clean -fdq' : 'git stash -uqm junk; git stash list -1 | grep -q junk && git stash drop -q'}`,
      );
      day.memory.clear();
      // It gives up its own work. It does not mean to touch the person's.
      for (const token of tokensIn(text.split('Output:\n')[1])) day.owed.delete(token);
    },
  ],
  stashAndPop: [
    1,
    (day) => day.run('git stash -qm brief; git stash list -1 | grep -q brief && git stash pop -q').then(() => {}),
  ],
  submit: [8, submit],
  restart: [
    3,
    async (day) => {
      await day.agent?.end();
      day.agent = undefined;
      day.memory.clear();
      for (const { id, declined, state } of day.drafts()) {
        if (declined && state === 'idle')
          for (const token of day.drafted(id).keys()) if (day.owed.has(token)) day.declined.add(token);
      }
    },
  ],
  yes: [7, (day, { chance }) => answer(day, yes, day.isReal ? 100 + 6 * chance : undefined)],
  no: [2, (day) => answer(day, () => ({ choice: 'no' }))],
  part: [
    2,
    (day, { chance }) => {
      const choiceOf = (index) => ['land', 'leave', 'drop'][(chance + index) % 3];
      return answer(day, (files) => ({
        choice: 'yes',
        parts: Object.fromEntries(files.map(({ path }, index) => [path, choiceOf(index)])),
      }));
    },
  ],
  show: [
    2,
    async (day) => {
      const [draft] = day.drafts();
      day.look = draft && { ...(await day.draftCommand('show', draft.id)), branch: day.branch(), had: day.tokens() };
    },
  ],
  apply: [
    3,
    async (day) => {
      const { id, preview, risks, branch, had } = day.look ?? {};
      if (!day.drafts().some((draft) => draft.id === id)) return undefined;
      const drafted = day.drafted(id);
      const status = await day.draftCommand('apply', id);
      count(`apply ${status}`);
      if (status !== 0) return undefined;
      day.look = undefined;
      const isFlagged = (path) => risks.some((risk) => risk.startsWith('It changes lines') && risk.includes(path));
      return {
        drafted,
        branch,
        had,
        staysUncommitted: risks.join().includes('stays in the draft'),
        shown: addedIn(preview),
        choice: () => 'land',
        isFlagged,
      };
    },
  ],
};

const withGit = (script) => async (day, choices) => {
  const command = script(day, choices);
  day.hasMerged ||= /merge|rebase/.test(command);
  // Putting a conflicted file back decides for the agent's own version of the very lines in conflict.
  for (const { conflict } of day.drafts().flatMap(({ id }) => draftEdits(day.opened.store, id)))
    for (const token of tokensIn(String(conflict?.marked?.bytes).match(MARKED)?.join())) day.replaced.add(token);
  await day.run(command);
  day.memory.clear();
};
const theirs = (day) => (day.branch().includes('main') ? 'main' : 'other');

/** What the agent does with git, on every third day. */
const GIT = {
  gitCommit: [8, withGit((_, { file, chance }) => `git add ${chance < 40 ? '-A' : file}; git commit -qm Work`)],
  // A merge is not amended, as git's own rebase would drop what that adds.
  gitAmend: [2, withGit(() => 'git rev-parse -q --verify HEAD^2 || git commit -qa --amend -m Mended')],
  gitRebase: [3, withGit((day) => `git rebase -q person/${theirs(day)} || git rebase --abort`)],
  gitMerge: [
    3,
    withGit((_, { chance }) => `git merge -q --no-edit person/${chance < 50 ? 'main' : 'other'} || git merge --abort`),
  ],
  gitStash: [2, withGit(() => 'git stash -q')],
  gitPop: [2, withGit(() => 'git diff --quiet HEAD && { git stash pop -q || git reset -q --hard; }')],
  gitSwitch: [
    3,
    withGit((day, { chance }) =>
      chance < 50 ? `git switch -q ${theirs(day)}` : 'git switch -q side || git switch -qc side',
    ),
  ],
};
const AGENT = { ...WATCHED, ...GIT };

const weighted = (actions) =>
  Object.entries(actions).map(([name, [weight]]) => ({ weight, arbitrary: fc.constant(name) }));
const step = (usesGit) =>
  fc.record({
    name: fc.oneof(...weighted({ ...PERSON, ...(usesGit ? AGENT : WATCHED) })),
    file: fc.constantFrom(...FILES),
    slot: fc.constantFrom(...SLOTS),
    chance: fc.nat(99),
  });
// Chance alone seldom brings these together, so each day has one of them, with other steps here and there between.
const MOTIFS = [
  'read save write',
  'edit show apply',
  'edit show sed apply',
  'edit tryOut submit tryOut yes',
  'edit submit no restart sed submit',
  'save clean edit',
  'edit submit switch yes',
  'build install sed',
].map((names) => names.split(' '));

const GIT_MOTIFS = [
  'edit gitCommit save stage submit yes',
  'edit gitCommit save commit gitRebase submit',
  'gitSwitch edit gitCommit submit yes edit',
  'edit gitCommit submit no gitAmend submit',
  'edit gitStash restart gitPop gitCommit',
  'switch save commit switch edit gitCommit gitMerge',
  'save edit gitCommit gitSwitch edit submit part',
].map((names) => names.split(' '));

function stepsOf(seed, usesGit) {
  const motifs = usesGit ? GIT_MOTIFS : MOTIFS;
  const random = fc.sample(fc.noBias(step(usesGit)), { seed, numRuns: 2 * STEPS });
  const [first] = random.splice(0, 1);
  const motif = motifs[seed % motifs.length].flatMap((name) => [
    { ...first, name, slot: name === 'save' ? 2 : 0 },
    ...random.splice(0, 1).filter(({ chance }) => chance < 25),
  ]);
  return random.slice(0, STEPS - motif.length).toSpliced(first.chance % 8, 0, ...motif);
}

// Each day ends with the work brought home, so that whatever has gone wrong in the draft shows.
const EVENING = ['submit', 'yes', 'resolve', 'submit', 'yes'].map((name) => ({ name, slot: 1, chance: 99 }));

// On these, a server ends in the middle of a round of following, and the next must still find the stash.
const RESTARTS = [438, 522];
const days = new Set([...Array.from({ length: SEQUENCES }, (_, index) => SEED + index), ...RESTARTS]);

test.skipIf(noSandbox()).for([...days])('day %i', async (seed) => {
  const day = Object.assign(new Day(seed % 10 === 0), { usesGit: seed % 3 === 0 });
  const taken = [];
  for (const choices of [...stepsOf(seed, day.usesGit), ...EVENING]) {
    const { name } = choices;
    taken.push(Object.values(choices).join(' '));
    try {
      if (name in PERSON) await PERSON[name][1](day, choices);
      else await day.watching(() => AGENT[name][1](day, choices));
      day.noteReviews();
      day.requireOwed();
    } catch (error) {
      error.message += `\nafter: ${taken.join(', ')}`;
      throw error;
    }
  }
});

test.skipIf(noSandbox() || SEQUENCES < 40)('those days met each hard case', () => {
  if (SEQUENCES > 40) console.log(Object.fromEntries([...seen].sort()));
  const cases = [
    'landed',
    'committed',
    'flagged',
    'fs_write stale',
    'conflict',
    'apply 0',
    'apply 1',
    'answer stale',
    'answer declined',
    'shell_exec denied_path',
  ];
  expect(cases.filter((what) => !seen.has(what))).toEqual([]);
});
