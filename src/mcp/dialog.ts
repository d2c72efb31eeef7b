import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';
import type { Request } from '../approvals/requests.ts';
import type { Answer, Preview, Question, Review } from '../base/question.ts';
import type { Language } from '../base/text.ts';
import { visibleBlock, visibleLine } from '../base/visible.ts';
import { yesForTask } from '../messages/access.ts';
import * as say from '../messages/asking.ts';
import { checksLabel, DIALOG_REVIEW, dialogReadIt } from '../messages/terminal-review.ts';
import { checkLines, failureOutputs, fileCells, otherPreviews } from '../terminal/review-summary.ts';

const MOST_PREVIEWS = 5;
const MOST_FILES = 15;
const MOST_LINES = 30;
const FAILURE_LINES = 12;
const WIDEST = 300;

function previewLines({ kind, title, note, body }: Preview, language: Language, isAccess: boolean): string[] {
  // What a command does can hang on its last word, so it is never cut. Nor is the list of what a yes would allow.
  const [mostLines, widest] = kind === 'command' || isAccess ? [body.length, body.length] : [MOST_LINES, WIDEST];
  const lines = body === '' ? [] : body.split('\n');
  // The bar keeps the agent's lines from passing for the gate's own.
  const shown = lines
    .slice(0, mostLines)
    .map((line) => `│ ${visibleBlock(line.length > widest ? `${line.slice(0, widest)}…` : line)}`);
  const heading = visibleLine(note ? `${title} (${note[language]})` : title);
  return [
    '',
    heading,
    ...shown,
    ...(lines.length > mostLines ? [say.linesLeftOut(lines.length - mostLines)[language]] : []),
  ];
}

function reviewLines(question: Question, review: Review, language: Language): string[] {
  const { cells, left } = fileCells(question, language, MOST_FILES);
  return [
    ...checkLines(review, language).map((check) => `${checksLabel[language]}: ${check}`),
    '',
    ...cells.map((row) => `│ ${row.join(' ').trimEnd()}`),
    ...(left > 0 ? [say.filesLeftOut(left)[language]] : []),
  ];
}

/** Writes a dialog's text. Some clients show three lines: the decision, its top risk, and where the rest is. */
function messageOf({ question, channels, role, agent, tool }: Request, language: Language): string {
  const { summary, risks, purpose, scope, review } = question;
  // A dialog has no room for a draft's diff, and a part of it would only look like a review.
  const previews = [...(review ? failureOutputs(review, FAILURE_LINES) : []), ...otherPreviews(question)];
  const hasInbox = channels.includes('inbox');
  const labelled = (label: keyof typeof say.LABELS, value: string) =>
    `${say.LABELS[label][language]}: ${visibleLine(value)}`;
  const [firstRisk, ...otherRisks] = risks.map((risk) => labelled('risks', risk[language]));
  return [
    visibleLine(summary[language]),
    ...(firstRisk ? [firstRisk] : []),
    (review ? dialogReadIt(review.draft, hasInbox) : say.dialogMore(hasInbox))[language],
    say.askedBy(agent ? `${role} (${agent})` : role)[language],
    ...(purpose ? [labelled('purpose', say.ownWords(purpose)[language])] : []),
    ...otherRisks,
    labelled('scope', scope[language]),
    ...(review ? reviewLines(question, review, language) : []),
    ...previews
      .slice(0, MOST_PREVIEWS)
      .flatMap((preview) => previewLines(preview, language, tool === 'request_access')),
    ...(previews.length > MOST_PREVIEWS ? [say.filesLeftOut(previews.length - MOST_PREVIEWS)[language]] : []),
  ].join('\n');
}

/** Builds a dialog whose choice is required, has no default, and lists no first, so no autofill can approve. */
export function dialogFor(request: Request, language: Language): ElicitRequestFormParams {
  const { grant, review } = request.question;
  const titles = review ? DIALOG_REVIEW : say.DIALOG;
  const yes = request.tool === 'request_access' ? yesForTask : titles.yes;
  const choices = [
    { const: 'no', title: titles.no[language] },
    { const: 'yes', title: yes[language] },
    ...(grant ? [{ const: 'grant', title: visibleLine(say.dialogGrant(grant[language])[language]) }] : []),
  ];
  return {
    mode: 'form',
    message: messageOf(request, language),
    requestedSchema: {
      type: 'object',
      properties: {
        // Codex asks in the order of these names, and the answer must come before the comment.
        answer: { type: 'string', title: say.DIALOG.decision[language], oneOf: choices },
        comment: { type: 'string', title: say.DIALOG.comment[language] },
      },
      required: ['answer'],
    },
  };
}

/** Reads the explicit choice, the only answer: clients cancel, decline and accept forms that nobody has seen. */
export function answerIn(reply: unknown, offersGrant: boolean): Answer | undefined {
  const { action, content } = (reply ?? {}) as {
    action?: unknown;
    content?: { answer?: unknown; comment?: unknown };
  };
  const choice = action === 'accept' ? content?.answer : undefined;
  if (choice !== 'yes' && choice !== 'no' && !(choice === 'grant' && offersGrant)) return undefined;
  return { choice, comment: typeof content?.comment === 'string' ? content.comment : undefined };
}
