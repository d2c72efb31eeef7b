import type { Language, Text } from '../base/text.ts';
import type { Outcome } from '../gate/outcome.ts';
import * as say from '../messages/chat.ts';
import { clip, columns, fill, paint, type Style } from '../terminal/style.ts';
import type { ToolCall } from './model.ts';
import { Speech, visibleProse } from './speech.ts';

const CLEAR_ROW = '\r\x1b[2K';
const REASON_ROWS = 3;
const SUBJECT_KEYS = ['operation', 'command', 'query', 'glob', 'path', 'from', 'to', 'goal', 'title', 'id'];

/** `skipped` is a call that never reached the gate. */
type Shown = Pick<Outcome, 'exit_code' | 'text'> & { readonly status: Outcome['status'] | 'skipped' };

const MARKS: Record<Shown['status'], readonly [string, Style]> = {
  done: ['✓', 'green'],
  pending: ['…', 'dim'],
  declined: ['–', 'yellow'],
  expired: ['–', 'yellow'],
  skipped: ['–', 'dim'],
  denied: ['✗', 'red'],
  failed: ['✗', 'red'],
};

const fitted = (line: string, width: number) => clip(line, Math.max(width, 10) - 1);

export function labelOf({ name, args = {} }: ToolCall): string {
  const subjects = SUBJECT_KEYS.map((key) => args[key]).filter((value) => typeof value === 'string');
  const verdict = typeof args.accept === 'boolean' ? [`accept=${args.accept}`] : [];
  return [name, ...subjects, ...verdict].join(' ');
}

/** All that the chat prints. When the output is piped, only the replies go there, and the rest to standard error. */
export class Screen {
  private readonly isTerminal = process.stdout.isTTY;
  private speech: Speech | undefined;
  private piped = '';
  private isBusy = false;
  /** Tool lines stand together, and apart from words. */
  private inList = false;

  constructor(readonly language: Language) {}

  /** A passing line, which whatever comes next replaces. */
  busy(activity: Text): void {
    this.settle();
    if (!this.isTerminal) return;
    process.stdout.write(paint('dim', `  ${fitted(`${activity[this.language]}…`, columns() - 4)}`));
    this.isBusy = true;
  }

  speak(piece: string): void {
    if (!this.isTerminal) {
      this.piped += piece;
      return;
    }
    this.speech ??= new Speech();
    this.writeSpeech(this.speech.add(piece));
  }

  /** Ends the reply or the passing line, and leaves the cursor at the start of a row. */
  settle(): void {
    this.writeSpeech(this.speech?.end() ?? '');
    this.clearBusy();
    if (this.piped.trim() !== '') process.stdout.write(`${visibleProse(this.piped).trimEnd()}\n`);
    [this.speech, this.piped] = [undefined, ''];
  }

  /** Duckgate's own words. */
  say(message: Text, style?: Style): void {
    const rows = this.rowsOf(message[this.language], 2);
    this.print(['', ...rows.map((row) => `  ${style ? paint(style, row) : row}`)]);
    this.inList = false;
  }

  note(message: Text): void {
    this.list(this.rowsOf(message[this.language], 2).map((row) => `  ${paint('dim', row)}`));
  }

  /** Who works from here on. */
  heading(message: Text): void {
    this.print(['', paint('bold', `● ${fitted(message[this.language], columns() - 3)}`)]);
    this.inList = true;
  }

  toolLine(call: ToolCall, { status, exit_code, text }: Shown): void {
    const [mark, style] = status === 'done' && exit_code ? (['!', 'yellow'] as const) : MARKS[status];
    const remark = say.remarkOn(status, exit_code)?.[this.language];
    const label = fitted(labelOf(call), columns() - 5 - (remark ? remark.length * 2 + 2 : 0));
    const reason = status === 'denied' || status === 'failed' ? this.rowsOf(text.slice(0, 2000), 4) : [];
    this.list([
      `  ${paint(style, mark)} ${label}${remark ? `  ${paint(style, remark)}` : ''}`,
      ...reason.slice(0, REASON_ROWS).map((row) => `    ${paint('dim', row)}`),
      ...(reason.length > REASON_ROWS ? [`    ${paint('dim', '…')}`] : []),
    ]);
  }

  /** For a prompt or a question, which print for themselves. */
  handOver(): void {
    this.settle();
    this.inList = false;
  }

  private rowsOf(text: string, indent: number): string[] {
    return fill(text, this.isTerminal ? columns() - indent - 1 : Number.POSITIVE_INFINITY);
  }

  private list(rows: readonly string[]): void {
    this.settle();
    this.print(this.inList ? rows : ['', ...rows]);
    this.inList = true;
  }

  private print(rows: readonly string[]): void {
    this.settle();
    if (this.isTerminal) process.stdout.write(`${rows.join('\n')}\n`);
    else process.stderr.write(`${rows.filter(Boolean).join('\n')}\n`);
  }

  private writeSpeech(rows: string): void {
    if (rows === '') return;
    this.clearBusy();
    process.stdout.write(rows);
    this.inList = false;
  }

  private clearBusy(): void {
    if (this.isBusy) process.stdout.write(CLEAR_ROW);
    this.isBusy = false;
  }
}
