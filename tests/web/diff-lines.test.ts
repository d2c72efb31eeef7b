import fc from 'fast-check';
import { expect, test } from 'vitest';
import { previewsOf } from '../../src/files/diff.ts';
import { colour } from '../../src/web/page/colours.ts';
import { hunksIn, linesBetween, sideBySide } from '../../src/web/page/diff-lines.ts';

const SNIPPETS = ['const a = 1;', '/* open', 'close */', '`text ${', "'<b>'", '', '@@ -1 +1 @@', '+ 日本語 🦆'];
const fileOf = (lines) => ({
  type: 'file',
  bytes: Buffer.from(lines.map((line) => `${line}\n`).join('')),
  mode: 0o644,
});

test('hunks and the context between them give both files, line for line, in either layout and in colour', () => {
  const edit = fc.tuple(fc.nat(60), fc.nat(3), fc.array(fc.constantFrom(...SNIPPETS), { maxLength: 3 }));
  const holds = (edits) => {
    const old = Array.from({ length: 60 }, (_, index) => `${SNIPPETS[index % SNIPPETS.length]} // ${index}`);
    const next = edits.reduce((lines, [at, count, added]) => lines.toSpliced(at, count, ...added), old);
    const hunks = hunksIn(previewsOf([{ path: 'a.ts', before: fileOf(old), after: fileOf(next) }])[0]);
    const lines = [...hunks, undefined].flatMap((hunk, index) => [
      ...linesBetween(hunks[index - 1], hunk, next),
      ...(hunk?.lines ?? []),
    ]);
    const colours = colour(lines, 'a.ts');
    for (const [column, [side, file]] of Object.entries({ before: old, after: next }).entries()) {
      const own = lines.filter((line) => line[side] !== undefined);
      const drawn = own.map((line) => [line[side], colours.get(line).reduce((all, { text }) => all + text, '')]);
      expect(drawn).toEqual(file.map((text, index) => [index + 1, text]));
      expect(sideBySide(lines).flatMap((row) => row[column] ?? [])).toEqual(own);
    }
  };
  fc.assert(fc.property(fc.array(edit, { maxLength: 4 }), holds), { seed: 1, numRuns: 40 });
});
