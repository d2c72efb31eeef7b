import type { Answer, LineComment, PartChoice, Question } from '../base/question.ts';
import type { Language } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { checkedWhole } from '../messages/checks.ts';
import * as say from '../messages/terminal-review.ts';
import type { QUIT } from './keyboard.ts';
import { answerOf, choicesByFile, numberedLines, type Piece, piecesOf, placeIn } from './pieces.ts';
import { printText, readKey, renderKeyList } from './prompt.ts';
import { foldedRows, headingOf, rowsOf } from './question.ts';
import { flagsOf } from './review-summary.ts';
import { paint, print, table } from './style.ts';

// Going through a review with the keys of `git add -p`. Nothing counts until the last question is answered.

const DECISIONS = new Map<string, { choice: PartChoice; restOfFile?: boolean }>([
  ['y', { choice: 'land' }],
  ['n', { choice: 'leave' }],
  ['x', { choice: 'drop' }],
  ['a', { choice: 'land', restOfFile: true }],
  ['d', { choice: 'leave', restOfFile: true }],
  ['xx', { choice: 'drop', restOfFile: true }],
]);
const COMMENT_KEY = /^c(-?\d+)?$/;
const ROWS_AROUND_PAGE = 6;

/** The review was closed, or the person quit. */
type Stop = typeof QUIT | undefined;

/** A piece, a screenful at a time. */
function* pagesOf(piece: Piece, language: Language): Generator<string, undefined> {
  const height = Math.max(10, (process.stdout.rows || 30) - ROWS_AROUND_PAGE);
  const lines = numberedLines(piece);
  const width = String(lines.reduce((most, { place }) => Math.max(most, place?.line ?? 0), 0)).length;
  let page: string[] = [];
  for (const [index, { text, place }] of lines.entries()) {
    for (const row of rowsOf(text, 'diff', Number.POSITIVE_INFINITY, String(place?.line ?? '').padStart(width))) {
      if (page.length === height) {
        yield [...page, `  ${paint('yellow', say.moreOfHunk(lines.length - index)[language])}`].join('\n');
        page = [];
      }
      page.push(row);
    }
  }
  if (page.length > 0) yield page.join('\n');
}

class Walk {
  private readonly pieces: Piece[];
  /** One for each piece that has been passed, so its length is the position. */
  private readonly choices: PartChoice[] = [];
  private readonly lineComments: LineComment[] = [];
  private comment: string | undefined;

  constructor(
    private readonly question: Question,
    private readonly language: Language,
    private readonly signal: AbortSignal,
  ) {
    this.pieces = piecesOf(question);
  }

  async run(): Promise<Answer | 'again' | Stop> {
    print(`\n${renderKeyList(say.HUNK_KEYS, this.language)}`);
    for (;;) {
      const piece = this.pieces[this.choices.length];
      const move = piece ? await this.askAbout(piece) : 'finish';
      if (move === 'on') continue;
      if (move !== 'finish') return move;
      const answer = await this.confirm();
      if (answer !== 'back') return answer;
      if (!piece) this.choices.pop();
    }
  }

  private async askAbout(piece: Piece): Promise<'on' | 'finish' | Stop> {
    const { language, signal, choices, pieces } = this;
    const { file, preview, hunk } = piece;
    const files = this.question.review?.files ?? [];
    const position = say.position(files.indexOf(file) + 1, files.length, hunk + 1, file.hunks)[language];
    print(`\n${paint('yellow', `── ${position}`)}  ${headingOf(preview, { language })}`);
    if (file.flags.length > 0) print(`  ${paint('yellow', flagsOf(file, language))}`);
    const pages = pagesOf(piece, language);
    const showPage = () => {
      const { value } = pages.next();
      if (value) print(value);
    };
    if (preview.folded) print([...foldedRows(preview, language), `  ${say.diffFolded[language]}`].join('\n'));
    else showPage();

    const prompt = `${say.hunkPrompt(file.hunks > 1)[language]} [${Object.keys(say.HUNK_KEYS).join('/')}/?] `;
    for (;;) {
      const typed = await readKey(prompt, language, { signal });
      if (typeof typed !== 'object') return typed;
      const { key, words } = typed;
      const decision = DECISIONS.get(key);
      const [isComment, number] = COMMENT_KEY.exec(key) ?? [];
      // As everywhere, "yes, but…" is no plain yes.
      if (decision && (words === '' || decision.choice !== 'land')) {
        if (words !== '') this.note(piece, words);
        do choices.push(decision.choice);
        while (decision.restOfFile && pieces[choices.length]?.file === file);
        return 'on';
      }
      if (key === 'q') return 'finish';
      if (key === 'k') {
        choices.pop();
        return 'on';
      }
      if (key === 'm') showPage();
      else if (isComment && words !== '') this.note(piece, words, number === undefined ? undefined : Number(number));
      else print(renderKeyList(say.HUNK_KEYS, language));
    }
  }

  private note(piece: Piece, text: string, number?: number): void {
    const { path } = piece.file;
    const place = placeIn(piece, number);
    if (place) this.lineComments.push({ path, ...place, text });
    printText(place ? say.noted(`${path}:${place.line}`) : say.noSuchLine, this.language);
  }

  private async confirm(): Promise<Answer | 'again' | 'back' | Stop> {
    const { language, signal, lineComments } = this;
    const byFile = choicesByFile(this.pieces, this.choices);
    const answer = answerOf(byFile);
    if (answer.choice === 'no' && lineComments.length === 0 && !this.comment) {
      printText(say.nothingChosen, language);
      return 'again';
    }
    const rows = [...byFile].map(([path, each]) => {
      const counts = [...new Set(each)].map(
        (choice) => [choice, each.filter((made) => made === choice).length] as const,
      );
      const chosen = counts.length > 1 ? say.hunksChosen(counts) : say.CHOICES[each[0] ?? 'leave'];
      return [`  ${chosen[language]}`, visibleLine(path)];
    });
    print(`\n${table(rows)}`);
    if (lineComments.length > 0) print(`  ${say.commentCount(lineComments.length)[language]}`);
    if (answer.parts && this.question.review?.checks.length) print(`  ${checkedWhole[language]}`);
    const keys = renderKeyList(say.FINISH_KEYS, language);
    print(`\n${keys}\n`);

    // Fresh, so that one `y` too many in a run of them decides nothing.
    for (let fresh = true; ; fresh = false) {
      const typed = await readKey(`${say.finishPrompt[language]} [y/c/k/n] `, language, { signal, fresh });
      if (typeof typed !== 'object') return typed;
      const { key, words } = typed;
      if (key === 'y' && words === '') return { ...answer, comment: this.comment, lineComments };
      if (key === 'k') return 'back';
      if (key === 'n') return 'again';
      if (key === 'c' && words !== '') this.comment = [this.comment, words].filter(Boolean).join('\n');
      else print(keys);
    }
  }
}

/** `again` means that the person has made no answer, and goes back to the whole. */
export const walkThrough = (question: Question, language: Language, signal: AbortSignal) =>
  new Walk(question, language, signal).run();
