import stringWidth from 'string-width';
import type { Request } from '../approvals/requests.ts';
import type { Preview, Question, Review } from '../base/question.ts';
import type { Language, Text } from '../base/text.ts';
import { visibleBlock, visibleLine } from '../base/visible.ts';
import * as say from '../messages/asking.ts';
import * as words from '../messages/terminal-review.ts';
import { checkLines, commandLines, diffsOf, failureOutputs, fileTable, otherPreviews } from './review-summary.ts';
import { columns, padEnd, paint, wrap } from './style.ts';

export interface View {
  readonly language: Language;
  /** Leaves nothing out. */
  readonly whole?: boolean;
  /** No colours, and no wrapping: for JSON and files. */
  readonly plain?: boolean;
}

export interface Rendered {
  readonly text: string;
  /** Whether something was left out. */
  readonly cut: boolean;
}

/** What the terminal needs of a request. A draft that was never submitted has no more. */
export type Shown = Pick<Request, 'id' | 'role' | 'agent' | 'tool' | 'question'>;

const MOST_ROWS = 24;
const MOST_RISKS = 12;
const MOST_COMMANDS = 3;
const FAILURE_LINES = 12;
const MOST_SUMMARY_ROWS = 8;
// A review's diff is shown whole or not at all: the first lines of each file would only look like a review.
const LONGEST_REVIEW = { lines: 60, characters: 6000 };
const SIGN_COLOURS = { '+': 'green', '-': 'red', '@': 'cyan' } as const;

export function headingOf({ title, note, added = 0, removed = 0 }: Preview, { language, plain }: View): string {
  const counts = added + removed > 0 ? `+${added} −${removed}` : undefined;
  const details = [note && visibleLine(note[language]), counts].filter(Boolean).join(', ');
  const name = visibleLine(title);
  return (plain ? name : paint('bold', name)) + (details ? ` (${details})` : '');
}

/** Every row starts with a bar, wrapped ones too, so no line of the agent's can pass for one of the gate's. */
export function rowsOf(line: string, kind: Preview['kind'], most: number, gutter = ''): string[] {
  const colour = kind === 'diff' ? SIGN_COLOURS[line[0] as keyof typeof SIGN_COLOURS] : undefined;
  const width = columns() - 4 - gutter.length;
  const shown = visibleBlock(line.slice(0, most * width)).replaceAll('\t', '    ');
  const bars = [`${gutter}│`, `${' '.repeat(gutter.length)}┆`].map((bar) => paint('dim', bar));
  return wrap(shown, width).map((row, index) => `  ${bars[Math.sign(index)]} ${colour ? paint(colour, row) : row}`);
}

/** What stands for a folded diff. It names packages, so it is barred like the agent's lines. */
export const foldedRows = ({ folded }: Preview, language: Language): string[] =>
  [
    ...(folded?.warnings ?? []).map((warning) => `! ${warning[language]}`),
    ...(folded?.lines ?? []).map((line) => line[language]),
  ].flatMap((line) => rowsOf(visibleLine(line), 'text', Number.POSITIVE_INFINITY));

export function renderPreviews(previews: readonly Preview[], view: View): Rendered {
  if (view.plain) {
    return {
      text: previews.map((preview) => `${headingOf(preview, view)}\n${visibleBlock(preview.body)}`).join('\n\n'),
      cut: false,
    };
  }
  const shown = view.whole ? previews : previews.slice(0, MOST_ROWS);
  const rows: string[] = [];
  let cut = shown.length < previews.length;
  for (const preview of shown) {
    // The rows are shared out, so that one long file cannot push the others out of sight.
    const unlimited = view.whole || preview.kind === 'command';
    const share = preview.folded ? 0 : Math.floor(MOST_ROWS / shown.length);
    const most = unlimited ? Number.POSITIVE_INFINITY : share;
    const lines = preview.body === '' ? [] : preview.body.split('\n');
    let [used, left] = [0, lines.length];
    rows.push(`  ${headingOf(preview, view)}`, ...foldedRows(preview, view.language));
    for (const line of lines) {
      const wrapped = rowsOf(line, preview.kind, most + 1);
      for (const row of wrapped.slice(0, most - used)) rows.push(row);
      used += wrapped.length;
      if (used <= most) left--;
      if (used >= most) break;
    }
    if (left > 0) rows.push(`  ${paint('yellow', say.linesLeftOut(left)[view.language])}`);
    cut ||= left > 0;
  }
  if (shown.length < previews.length)
    rows.push(`  ${paint('yellow', say.filesLeftOut(previews.length - shown.length)[view.language])}`);
  return { text: rows.join('\n'), cut };
}

/** The diff if it is short, what is new since the last look, the list of files, and any commit message. */
function renderReview(question: Question, review: Review, view: View): Rendered {
  const { sinceLastLook } = review;
  const { language, whole } = view;
  const diffs = [...diffsOf(question).values()];
  const [open, folded] = [diffs.filter((diff) => !diff.folded), diffs.filter((diff) => diff.folded)];
  const bodies = open.map(({ body }) => body).join('\n');
  const fits =
    whole || (bodies.length <= LONGEST_REVIEW.characters && bodies.split('\n').length <= LONGEST_REVIEW.lines);
  const note = (message: Text) => `  ${paint('cyan', message[language])}`;
  const news = sinceLastLook?.length
    ? `${note(words.sinceLastLook)}\n${renderPreviews(sinceLastLook, view).text}`
    : sinceLastLook && note(words.sameAsLastLook);
  const files = fileTable(question, language, whole ? diffs.length : MOST_ROWS);
  const blocks = [
    fits && renderPreviews(open, { language, whole: true }).text,
    renderPreviews(folded, { language, whole }).text,
    news,
    [news && note(words.wholeDraft), files, !fits && note(words.diffLeftOut)].filter(Boolean).join('\n'),
    renderPreviews(otherPreviews(question), view).text,
    // Last, and so next to the question.
    renderPreviews(failureOutputs(review, whole ? Number.POSITIVE_INFINITY : FAILURE_LINES), { language, whole: true })
      .text,
  ];
  return { text: blocks.filter(Boolean).join('\n\n'), cut: !fits || (!whole && folded.length > 0) };
}

function fieldRows({ review, ...question }: Question, { language, whole }: View): string[] {
  const labels = { ...say.LABELS, checks: words.checksLabel, commands: words.commandsLabel };
  const labelWidth =
    Math.max(...Object.values(review ? labels : say.LABELS).map((label) => stringWidth(label[language]))) + 2;
  const wrapped = (values: readonly string[]) =>
    values.flatMap((value) => wrap(visibleLine(value), columns() - labelWidth - 2, { words: true }));
  const atMost = (most: number, values: readonly string[]) =>
    whole || values.length <= most
      ? values
      : [...values.slice(0, most), say.linesLeftOut(values.length - most)[language]];
  const purpose = question.purpose ? say.ownWords(question.purpose)[language] : undefined;
  const risks = question.risks.map((risk) => risk[language]);
  const fields = [
    // A draft's summary has paragraphs, and can be long.
    [labels.purpose, !purpose ? [] : review ? atMost(MOST_SUMMARY_ROWS, wrapped(purpose.split('\n'))) : [purpose]],
    [labels.checks, review ? checkLines(review, language) : []],
    [labels.risks, atMost(MOST_RISKS, risks)],
    [labels.commands, review ? atMost(MOST_COMMANDS, commandLines(review, language)) : []],
    [labels.scope, [question.scope[language]]],
    [labels.rule, whole && question.rule ? [question.rule] : []],
  ] as const;
  return fields.flatMap(([label, values]) =>
    wrapped(values).map(
      (row, index) => `  ${paint('dim', padEnd(index === 0 ? label[language] : '', labelWidth))}${row}`,
    ),
  );
}

/** The preview comes first and the question last, so that what is being decided never scrolls away from the prompt. */
export function renderQuestion(question: Question, view: View): Rendered {
  const { review } = question;
  const previews = review ? renderReview(question, review, view) : renderPreviews(question.previews, view);
  const summary = wrap(visibleLine(question.summary[view.language]), columns() - 2, { words: true }).map(
    (row) => `  ${paint('bold', row)}`,
  );
  return {
    text: [...(previews.text ? [previews.text, ''] : []), ...summary, ...fieldRows(question, view)].join('\n'),
    cut: previews.cut || (!view.whole && question.risks.length > MOST_RISKS),
  };
}

export function renderRequest({ id, role, agent, tool, question }: Shown, view: View): Rendered {
  const { text, cut } = renderQuestion(question, view);
  const asker = agent ? `${role} (${agent})` : role;
  const title = visibleLine(`── ${asker} · ${tool} · ${question.risk === 'high' ? 'HIGH_RISK' : 'LOW_RISK'} · ${id} `);
  const rule = title + '─'.repeat(Math.max(0, Math.min(columns(), 100) - stringWidth(title)));
  const heading = wrap(rule, columns(), { words: true }).map((row) => paint('yellow', row));
  return { text: [...heading, text].join('\n'), cut };
}
