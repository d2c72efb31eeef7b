import type { Preview, Question, Review, ReviewFile } from '../base/question.ts';
import { type Language, listOf } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { filesLeftOut } from '../messages/asking.ts';
import { checkLine } from '../messages/checks.ts';
import { exitCode } from '../messages/records.ts';
import { noteLastLines } from '../messages/running.ts';
import { paint, table } from './style.ts';

const LETTERS = { added: 'A', deleted: 'D', moved: 'R', modified: 'M' } as const;

/** Each file's diff, by its path and in its order. The files' previews come last, so no other with the same title is taken for one. */
export function diffsOf({ previews, review }: Question): Map<string, Preview> {
  const byTitle = new Map(previews.map((preview) => [preview.title, preview]));
  return new Map(review?.files.flatMap(({ path }) => byTitle.get(path) ?? []).map((diff) => [diff.title, diff]));
}

/** What else a yes brings about: a commit's message, and the person's own edits that the commit would carry. */
export function otherPreviews(question: Question): Preview[] {
  const diffs = diffsOf(question);
  return question.previews.filter((preview) => diffs.get(preview.title) !== preview);
}

export const flagsOf = ({ flags }: ReviewFile, language: Language) =>
  flags.length > 0 ? `! ${visibleLine(listOf(flags)[language])}` : '';

/** Cells for one row a file, as in `git diff --stat`. */
export function fileCells(question: Question, language: Language, most: number): { cells: string[][]; left: number } {
  const files = question.review?.files ?? [];
  const diffs = diffsOf(question);
  const cells = files.slice(0, most).map((file) => {
    const { added = 0, removed = 0 } = diffs.get(file.path) ?? {};
    return [LETTERS[file.kind], `+${added} −${removed}`, visibleLine(file.path), flagsOf(file, language)];
  });
  return { cells, left: files.length - cells.length };
}

export function fileTable(question: Question, language: Language, most: number): string {
  const { cells, left } = fileCells(question, language, most);
  const rows = table(
    cells.map(([letter, counts = '', path, flags]) => [
      `  ${letter}`,
      counts,
      flags ? `${path}  ${paint('yellow', flags)}` : `${path}`,
    ]),
  );
  return left > 0 ? `${rows}\n  ${paint('yellow', filesLeftOut(left)[language])}` : rows;
}

/** A tick only for what passed on this very draft. */
export const checkLines = ({ checks }: Review, language: Language): string[] =>
  checks.map((check) => `${check.exitCode !== 0 ? '✗' : check.current ? '✓' : '·'} ${checkLine(check)[language]}`);

/** The end of what each failed check printed on this very draft. */
export const failureOutputs = ({ checks }: Review, most: number): Preview[] =>
  checks.flatMap(({ command, current, output }) =>
    current && output?.trim()
      ? {
          kind: 'text',
          title: `✗ ${command}`,
          note: noteLastLines,
          body: output.trimEnd().split('\n').slice(-most).join('\n'),
        }
      : [],
  );

/** The latest first. */
export const commandLines = ({ commands = [] }: Review, language: Language): string[] =>
  commands
    .map(({ command, exitCode: code }) => (code ? `${command} → ${exitCode(code)[language]}` : command))
    .reverse();
