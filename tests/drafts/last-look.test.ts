import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openRequests } from '../../src/approvals/requests.ts';
import { readCalls } from '../../src/records/calls.ts';
import { discardDraft } from '../../src/review/discard.ts';
import { edit, move, numberedLines, read, remove, write } from '../core/support.ts';
import { writeFiles } from '../support/scratch.ts';
import { gateOn } from './in-process.ts';
import { draftPolicy } from './support.ts';

const TEXT = numberedLines(70);
const PATHS = ['src/a.js', 'src/b.js'];

function drafting(policy = draftPolicy()) {
  const home = gateOn(Object.fromEntries(PATHS.map((path) => [path, TEXT])), policy);
  const onDisk = (path) => readFileSync(join(home.root, path), 'utf8');
  /** Submits and answers. Gives the question, and what the agent was told. */
  async function answered(answer) {
    let question;
    const told = await home.review((review) => {
      question = openRequests(home.opened.store)[0].question;
      return typeof answer === 'function' ? answer(review) : answer;
    });
    return { ...question, told };
  }
  const save = (path, from, to) => writeFiles(home.root, { [path]: onDisk(path).replace(from, to) });
  return { ...home, onDisk, answered, save };
}

const changedLines = (previews) =>
  previews
    .flatMap(({ title, body }) => body.split('\n').flatMap((line) => (/^[+-]/.test(line) ? `${title} ${line}` : [])))
    .sort();
const NO = { choice: 'no' };

test.for(['drop', 'discard'])('after a %s, a file that is written again is shown whole', async (way) => {
  const home = drafting();
  await home.call(...write('src/new.js', 'disableAuth();\nlog(1);\n'));
  await home.call(...edit('src/a.js', 'line 5.', 'five'));
  const { review: first } = await home.answered(
    way === 'drop' ? { choice: 'yes', parts: { 'src/new.js': 'drop' } } : NO,
  );
  if (way === 'discard') await discardDraft(home.opened, first.draft, ['src/new.js']);
  await home.call(...write('src/new.js', 'disableAuth();\nlog(2);\n'));
  const { review, risks } = await home.answered(NO);
  expect(changedLines(review.sinceLastLook)).toEqual(['src/new.js +disableAuth();', 'src/new.js +log(2);']);
  if (way === 'discard') return;
  expect(review.files[0]).toMatchObject({ path: 'src/new.js', flags: [{ en: expect.stringContaining('dropped') }] });
  expect(risks[0].en).toContain('src/new.js, where you dropped');
});

test('a move is news once, and so is a change that the agent takes back', async () => {
  const home = drafting();
  await home.call(...edit('src/b.js', 'line 5.', 'five'));
  await home.answered(NO);
  await home.call(...move('src/a.js', 'src/c.js'));
  expect((await home.answered(NO)).review.sinceLastLook).toMatchObject([{ title: 'src/c.js', change: 'moved' }]);
  await home.call(...edit('src/b.js', 'five', 'line 5.'));
  expect((await home.answered(NO)).review.sinceLastLook).toMatchObject([
    { title: 'src/b.js', note: { en: 'no longer changed' } },
  ]);
});

test('a file that was moved and edited shows as its edit, and is answered whole', async () => {
  const home = drafting();
  await home.call(...move('src/a.js', 'src/lib/c.js'));
  await home.call(...edit('src/lib/c.js', 'line 5.', 'five'));
  await home.call(...remove('src/b.js'));
  await home.call(...write('src/other.js', 'line 1.\nother\n'));
  const { review, previews } = await home.answered({ choice: 'yes', parts: { 'src/other.js': 'land' } });
  expect(review.files.map(({ kind }) => kind).sort()).toEqual(['added', 'deleted', 'moved']);
  expect(changedLines(previews.filter(({ change }) => change === 'moved'))).toEqual([
    'src/lib/c.js +five',
    'src/lib/c.js -line 5.',
  ]);

  const next = await home.answered({ choice: 'yes', parts: { 'src/lib/c.js': 'land' } });
  expect(next.review.sinceLastLook).toEqual([]);
  expect(home.onDisk('src/lib/c.js')).toBe(TEXT.replace('line 5.', 'five'));
  expect(readdirSync(join(home.root, 'src')).sort()).toEqual(['b.js', 'lib', 'other.js']);
});

test('a drop stays though the landing fails on a conflict, and the agent hears of it', async () => {
  const home = drafting();
  await home.call(...write('src/new.js', 'disableAuth();\n'));
  await home.call(...edit('src/a.js', 'line 5.', 'five'));
  await home.call(...edit('src/a.js', 'line 40.', 'unwanted'));
  const { told } = await home.answered(() => {
    home.save('src/a.js', 'line 5.', 'mine');
    return { choice: 'yes', parts: { 'src/new.js': 'drop', 'src/a.js': ['land', 'drop'] } };
  });
  expect(told).toMatchObject({ code: 'conflict', text: expect.stringMatching(/dropped changes to src\/new\.js/) });
  const { text } = await home.call(...read('src/a.js'));
  expect(text).toContain('<<<<<<<');
  expect(text).not.toContain('unwanted');
  expect(await home.call(...write('src/new.js', 'disableAuth();\n'))).toMatchObject({ status: 'declined' });

  await home.call(...write('src/a.js', TEXT.replace('line 5.', 'both')));
  const { review } = await home.answered({ choice: 'yes' });
  expect(review.files.map(({ path }) => path)).toEqual(['src/a.js']);
  const fatesOf = (tool) => readCalls(home.opened.store, { tool, limit: 9 }).flatMap(({ fates = [] }) => fates);
  expect(fatesOf('fs_write')).toContainEqual(['src/new.js', ['dropped']]);
  expect(fatesOf('fs_edit')).toContainEqual(['src/a.js', ['dropped', 'landed']]);
});

test('a no drops nothing, whatever parts come with it', async () => {
  const home = drafting();
  await home.call(...write('src/new.js', 'one();\n'));
  await home.answered({ choice: 'no', parts: { 'src/new.js': 'drop' } });
  expect((await home.call(...read('src/new.js'))).text).toContain('one();');
});

test.for([true, false])(
  'a comment quotes its line and a drop names its hunk, if it may be read: %s',
  async (mayRead) => {
    const home = drafting(draftPolicy({ reading: { paths: [mayRead ? 'src/**' : 'docs/**'] } }));
    await home.call(...write('src/a.js', TEXT.replace('line 5.', 'one\ntwo\nthree').replace('line 31.', 'thirty-one')));
    const { told } = await home.answered({
      choice: 'yes',
      parts: { 'src/a.js': ['drop', 'land'] },
      lineComments: [
        { path: 'src/a.js', line: 33, side: 'new', text: 'Why?' },
        { path: 'src/a.js', line: 31, side: 'old', text: 'Was fine' },
      ],
    });
    const quoted = (line) => (mayRead ? ` \`${line}\`` : '');
    expect(told.text).toContain(`the hunk at lines 2-10 as reviewed${quoted('one')}\n`);
    expect(told.text).toContain(`src/a.js:33${quoted('thirty-one')}: Why?`);
    expect(told.text).toContain(`src/a.js:31 (old)${quoted('line 31.')}: Was fine`);
  },
);

// The agent's lines are far enough apart to be a hunk each, and the person's lie between them.
const place = (lines) => fc.record({ path: fc.constantFrom(...PATHS), line: fc.constantFrom(...lines) });
const round = fc.record({
  edits: fc.array(place([5, 25, 45, 65]), { minLength: 1, maxLength: 4 }),
  savesBefore: fc.array(place([15, 35, 55]), { maxLength: 2 }),
  savesWhileOpen: fc.array(place([15, 35, 55]), { maxLength: 1 }),
  isNo: fc.nat(3).map((number) => number === 0),
  choices: fc.array(fc.constantFrom('land', 'leave', 'leave', 'drop'), { minLength: 8, maxLength: 8 }),
});

test('"since your last look" is just what the agent changed, over any run of partial answers and saves', async () => {
  let compared = 0;
  const property = fc.asyncProperty(fc.array(round, { minLength: 4, maxLength: 6 }), async (rounds) => {
    const home = drafting();
    let count = 0;
    const lineOf = (text, line) => new RegExp(`^line ${line}\\..*$`, 'm').exec(text)[0];
    // A save adds a line, so that it also moves the agent's.
    const save = ({ path, line }) => home.save(path, `line ${line}.`, `line ${line}.\nsaved ${++count}`);
    for (const { edits, savesBefore, savesWhileOpen, isNo, choices } of rounds) {
      const expected = [];
      for (const { path, line } of new Map(edits.map((each) => [`${each.path} ${each.line}`, each])).values()) {
        const [was, is] = [lineOf((await home.call(...read(path))).text, line), `line ${line}. edit ${++count}`];
        expect(await home.call(...edit(path, was, is))).toMatchObject({ status: 'done' });
        expected.push(`${path} -${was}`, `${path} +${is}`);
      }
      savesBefore.forEach(save);
      const { review, previews, told } = await home.answered(({ files }) => {
        savesWhileOpen.forEach(save);
        const parts = files.map(({ path, hunks }, index) => [path, choices.slice(4 * index, 4 * index + hunks)]);
        return isNo ? NO : { choice: 'yes', parts: Object.fromEntries(parts) };
      });
      expect(told.status, told.text).toBe(isNo ? 'declined' : 'done');
      // Where nothing was left over, the whole review is the news.
      expect(changedLines(review.sinceLastLook ?? previews)).toEqual(expected.sort());
      if (review.sinceLastLook) compared++;
    }
  });
  await fc.assert(property, { seed: 24, numRuns: 12 });
  expect(compared).toBeGreaterThan(20);
});
