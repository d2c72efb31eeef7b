import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { draftEdits } from '../../src/store/drafts.ts';
import { brief, edit, move, numberedLines, read, remove, snapshot, write } from '../core/support.ts';
import { commitAll, git } from '../sandbox/world.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { gateOn } from './in-process.ts';
import { draftPolicy } from './support.ts';

const start = (files) => gateOn(files, draftPolicy());

const FORMS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a mark, CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'Shift_JIS, CRLF': (text) => iconv.encode(text.replaceAll('\n', '\r\n'), 'cp932'),
  'EUC-JP': (text) => iconv.encode(text, 'euc-jp'),
};
const LINES = Array.from({ length: 24 }, (_, index) => `これは ${index + 1} 番目の行です。`);
const textOf = (lines) => `${lines.join('\n')}\n`;
const touch = fc.tuple(fc.nat(LINES.length - 1), fc.constantFrom('変更しました', '別の内容です', 'remove', 'insert'));
function touched(touches) {
  const lines = LINES.map((line) => [line]);
  for (const [at, how] of touches) lines[at] = { remove: [], insert: [LINES[at], '追加の行です'] }[how] ?? [how];
  return textOf(lines.flat());
}

test('a merge agrees with git merge-file on random edits, and keeps the encoding and the line endings', async () => {
  const edits = fc.array(touch, { minLength: 1, maxLength: 3 });
  const seen = { merged: 0, conflicts: 0 };
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.keys(FORMS)),
    edits,
    edits,
    fc.boolean(),
    async (form, ours, theirs, late) => {
      const [base, drafted, saved] = [textOf(LINES), touched(ours), touched(theirs)];
      const versions = scratch({ base: FORMS[form](base), ours: FORMS[form](drafted), theirs: FORMS[form](saved) });
      const expected = spawnSync('git', ['merge-file', '-p', 'ours', 'base', 'theirs'], { cwd: versions });

      const { root, call, review, gate } = start({ 'src/a': FORMS[form](base) });
      expect(brief(await call(...edit('src/a', base, drafted)))).toBe('done');
      const save = () => writeFiles(root, { 'src/a': FORMS[form](saved) });
      // The person saves before the review is drawn, or while it waits.
      if (!late) save();
      const outcome = await review(() => {
        save();
        return { choice: 'yes' };
      });
      const result = readFileSync(join(root, 'src/a'));
      if (expected.status === 0) expect([outcome.status, result]).toEqual(['done', expected.stdout]);
      else expect([brief(outcome), result]).toEqual(['failed/conflict', FORMS[form](saved)]);
      seen[expected.status === 0 ? 'merged' : 'conflicts']++;
      await gate.close();
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 40 });
  expect(Math.min(seen.merged, seen.conflicts)).toBeGreaterThan(4);
});

test('a conflict lands nothing, shows the agent both sides, and is resolved by its next edit', async () => {
  const { root, call, review } = start({ 'src/a': 'one\n', 'src/b': 'b\n' });
  await call(...edit('src/a', 'one', 'agent'));
  await call(...edit('src/b', 'b', 'c'));
  writeFiles(root, { 'src/a': 'person\n' });
  const before = snapshot(root);
  const outcome = await review();
  expect([brief(outcome), snapshot(root)]).toEqual(['failed/conflict', before]);
  expect(brief(await call(...write('src/a', 'unread\n')))).toBe('failed/stale');
  expect((await call(...read('src/a'))).text).toBe(
    '<<<<<<< the draft\nagent\n=======\nperson\n>>>>>>> beneath the draft\n',
  );
  expect(brief(await review())).toBe('failed/conflict');

  await call(...write('src/a', 'person and agent\n'));
  expect(brief(await review())).toBe('done');
  expect(snapshot(root, 'src')).toEqual({ 'src/a': '644 person and agent\n', 'src/b': '644 c\n' });
});

const TEXT = numberedLines(20);
const FILES = {
  'src/dir/a': TEXT,
  'src/binary': Buffer.from([0, 1, 2]),
  'src/wide': Buffer.from(`\ufeff${TEXT}`, 'utf16le'),
};
const change = edit('src/dir/a', 'line 2.', 'agent');
const save = (files) => (root) => writeFiles(root, files);
const saveLine = save({ 'src/dir/a': TEXT.replace('line 19.', 'person') });

test.for([
  ['the person deleted what the draft edits', change, (root) => rmSync(join(root, 'src/dir/a'))],
  [
    'the person moved what the draft edits',
    change,
    (root) => renameSync(join(root, 'src/dir'), join(root, 'src/moved')),
  ],
  ['the person edited what the draft deletes', remove('src/dir'), saveLine],
  ['the person edited what the draft moves', move('src/dir/a', 'src/b'), saveLine],
  ['both changed a binary file', write('src/binary', 'text\n'), save({ 'src/binary': Buffer.from([0, 9]) })],
  [
    'both changed a UTF-16 file',
    edit('src/wide', 'line 2.', 'agent'),
    save({ 'src/wide': Buffer.from(`\ufeff${TEXT}more\n`, 'utf16le') }),
  ],
  ['both made the same path', write('src/new'), save({ 'src/new': 'theirs\n' })],
  ['the person made a file where the draft has a folder', write('src/new/a'), save({ 'src/new': 'theirs\n' })],
  [
    'the person made a folder where the draft has a file',
    write('src/new'),
    (root) => mkdirSync(join(root, 'src/new/inner'), { recursive: true }),
  ],
])('%s: a conflict, and neither side is lost', async ([, step, meanwhile]) => {
  const { root, call, review, opened, gate } = start(FILES);
  expect(brief(await call(...step))).toBe('done');
  const look = () => draftEdits(opened.store, gate.session.draftId).map(({ path, after }) => [path, after]);
  const drafted = look();
  meanwhile(root);
  const theirs = snapshot(root);
  expect(brief(await review())).toBe('failed/conflict');
  expect([snapshot(root), look()]).toEqual([theirs, drafted]);
});

test("the person's change of mode, and their new file in a folder that the draft removes, are kept", async () => {
  const { root, call, review } = start({ ...FILES, 'src/old/a': 'a\n' });
  await call(...change);
  await call(...remove('src/old'));
  chmodSync(join(root, 'src/dir/a'), 0o755);
  writeFiles(root, { 'src/old/theirs': 'new\n' });
  expect(brief(await review())).toBe('done');
  expect(snapshot(root, 'src/old')).toEqual({ 'src/old/theirs': '644 new\n' });
  expect(snapshot(root, 'src/dir')).toEqual({ 'src/dir/a': `755 ${TEXT.replace('line 2.', 'agent')}` });
});

test('a branch switch under the draft is merged, or is a conflict that passes with the switch back', async () => {
  const { root, call, review } = start(FILES);
  commitAll(root);
  const home = git(root, 'branch', '--show-current').trim();
  for (const [branch, line] of [
    ['far', 'line 19.'],
    ['near', 'line 2.'],
  ]) {
    git(root, 'switch', '-qc', branch, home);
    writeFiles(root, { 'src/dir/a': TEXT.replace(line, branch) });
    git(root, 'commit', '-qam', branch);
  }
  git(root, 'switch', '-q', home);
  await call(...change);

  git(root, 'switch', '-q', 'near');
  expect([brief(await review()), git(root, 'status', '--short')]).toEqual(['failed/conflict', '']);
  git(root, 'switch', '-q', 'far');
  expect(brief(await review())).toBe('done');
  expect(readFileSync(join(root, 'src/dir/a'), 'utf8')).toBe(
    TEXT.replace('line 19.', 'far').replace('line 2.', 'agent'),
  );
});

test.for([
  ['a file becomes a folder', 'src/binary', 'src/binary/a'],
  ['a folder becomes a file', 'src/dir', 'src/dir'],
])('where %s, the new part alone stays in the draft, and lands with the rest', async ([, old, added]) => {
  const { root, call, review } = start(FILES);
  const before = snapshot(root, 'src');
  await call(...remove(old));
  await call(...write(added));
  const outcome = await review(() => ({ choice: 'yes', parts: { [added]: 'land' } }));
  expect([brief(outcome), snapshot(root, 'src')]).toEqual(['done', before]);
  expect(outcome.text).toMatch(new RegExp(`Still in the draft.*${added}`));
  expect([brief(await review()), snapshot(root, 'src')[added]]).toEqual(['done', '644 new\n']);
});
