import stringWidth from 'string-width';
import type { Request } from '../approvals/requests.ts';
import type { Preview, Question } from '../base/question.ts';
import type { Language } from '../base/text.ts';
import { visibleBlock, visibleLine } from '../base/visible.ts';
import * as say from '../messages/asking.ts';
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

const MOST_ROWS = 24;
const MOST_RISKS = 12;
const SIGN_COLOURS = { '+': 'green', '-': 'red', '@': 'cyan' } as const;

function headingOf({ title, note, added = 0, removed = 0 }: Preview, { language, plain }: View): string {
  const counts = added + removed > 0 ? `+${added} −${removed}` : undefined;
  const details = [note && visibleLine(note[language]), counts].filter(Boolean).join(', ');
  const name = visibleLine(title);
  return (plain ? name : paint('bold', name)) + (details ? ` (${details})` : '');
}

/** Every row starts with a bar, wrapped ones too, so no line of the agent's can pass for one of the gate's. */
function rowsOf(line: string, kind: Preview['kind'], most: number): string[] {
  const colour = kind === 'diff' ? SIGN_COLOURS[line[0] as keyof typeof SIGN_COLOURS] : undefined;
  const width = columns() - 4;
  const shown = visibleBlock(line.slice(0, most * width)).replaceAll('\t', '    ');
  return wrap(shown, width).map(
    (row, index) => `  ${paint('dim', index === 0 ? '│' : '┆')} ${colour ? paint(colour, row) : row}`,
  );
}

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
    const most = unlimited ? Number.POSITIVE_INFINITY : Math.floor(MOST_ROWS / shown.length);
    const lines = preview.body === '' ? [] : preview.body.split('\n');
    let [used, left] = [0, lines.length];
    rows.push(`  ${headingOf(preview, view)}`);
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

function fieldRows(question: Question, { language, whole }: View): string[] {
  const risks = question.risks.slice(0, whole ? undefined : MOST_RISKS).map((risk) => risk[language]);
  if (risks.length < question.risks.length)
    risks.push(say.linesLeftOut(question.risks.length - risks.length)[language]);
  const fields = [
    [say.LABELS.purpose, question.purpose ? [say.ownWords(question.purpose)[language]] : []],
    [say.LABELS.risks, risks],
    [say.LABELS.scope, [question.scope[language]]],
    [say.LABELS.rule, whole && question.rule ? [question.rule] : []],
  ] as const;
  const labelWidth = Math.max(...fields.map(([label]) => stringWidth(label[language]))) + 2;
  return fields.flatMap(([label, values]) =>
    values
      .flatMap((value) => wrap(visibleLine(value), columns() - labelWidth - 2, { words: true }))
      .map((row, index) => `  ${paint('dim', padEnd(index === 0 ? label[language] : '', labelWidth))}${row}`),
  );
}

/** The preview comes first and the question last, so that what is being decided never scrolls away from the prompt. */
export function renderQuestion(question: Question, view: View): Rendered {
  const previews = renderPreviews(question.previews, view);
  const summary = wrap(visibleLine(question.summary[view.language]), columns() - 2, { words: true }).map(
    (row) => `  ${paint('bold', row)}`,
  );
  return {
    text: [...(previews.text ? [previews.text, ''] : []), ...summary, ...fieldRows(question, view)].join('\n'),
    cut: previews.cut || (!view.whole && question.risks.length > MOST_RISKS),
  };
}

export function renderRequest({ id, role, tool, question }: Request, view: View): Rendered {
  const { text, cut } = renderQuestion(question, view);
  const title = visibleLine(`── ${role} · ${tool} · ${question.risk === 'high' ? 'HIGH_RISK' : 'LOW_RISK'} · ${id} `);
  const rule = title + '─'.repeat(Math.max(0, Math.min(columns(), 100) - stringWidth(title)));
  return { text: `${paint('yellow', rule)}\n${text}`, cut };
}
