import type { Request } from '../approvals/requests.ts';
import { attempt, Problem } from '../base/problem.ts';
import type { Answer, Question } from '../base/question.ts';
import type { Language, Text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import * as say from '../messages/asking.ts';
import { leftAsIs, needsYes } from '../messages/cli.ts';
import { REVIEW_KEYS } from '../messages/terminal-review.ts';
import { markSeen } from '../store/requests.ts';
import type { Store } from '../store/store.ts';
import type { Invocation } from './command.ts';
import type { QUIT } from './keyboard.ts';
import { printText, readKey, renderKeyList } from './prompt.ts';
import { renderRequest, type Shown } from './question.ts';
import { walkThrough } from './walk.ts';

/** The person puts a review off. It does not expire. */
export const LATER = Symbol('later');

const CHOICES = new Map<string, Answer['choice']>([
  ['y', 'yes'],
  ['a', 'grant'],
  ['p', 'save'],
]);

function keysOf({ review, grant, save }: Question, language: Language, cut: boolean): Record<string, Text> {
  if (review) return REVIEW_KEYS;
  return {
    y: say.KEYS.yes,
    n: say.KEYS.no,
    ...(grant && { a: say.keyGrant(grant[language]) }),
    ...(save && { p: say.keySave(save[language]) }),
    d: cut ? say.KEYS.rest : say.KEYS.details,
  };
}

/** A question with its keys, as it stands above the prompt. */
export function renderAsking(request: Shown, language: Language, whole = false): string {
  const { text, cut } = renderRequest(request, { language, whole });
  return `\n${text}\n\n${renderKeyList(keysOf(request.question, language, cut), language)}\n\n`;
}

export const promptFor = ({ question }: Shown, language: Language) =>
  `${say.prompt[language]} [${Object.keys(keysOf(question, language, false)).join('/')}] `;

export type TypedAnswer = Answer | typeof QUIT | typeof LATER | undefined;

/** Shows a request and reads the answer. Nothing, if `closed` fires first; `QUIT`, on Ctrl-C or the end of input. */
export async function askInTerminal(
  store: Store,
  request: Shown & Partial<Pick<Request, 'serial'>>,
  language: Language,
  closed: AbortSignal,
): Promise<TypedAnswer> {
  const { serial } = request;
  // A terminal can be left open in an empty room. A key shows that someone is there.
  // If that cannot be noted, at worst a notification goes out.
  const noticeKey = () => serial !== undefined && attempt(() => markSeen(store, serial));
  process.stdin.once('data', noticeKey);
  try {
    return await showAndRead(request, language, closed);
  } finally {
    process.stdin.off('data', noticeKey);
  }
}

async function showAndRead(request: Shown, language: Language, signal: AbortSignal): Promise<TypedAnswer> {
  const { question } = request;
  const offered = keysOf(question, language, false);
  process.stdout.write(renderAsking(request, language));
  for (let fresh = true; ; fresh = false) {
    const typed = await readKey(promptFor(request, language), language, { signal, fresh });
    if (typeof typed !== 'object') return typed;
    if (typed.key === 'n') return { choice: 'no', comment: typed.words || undefined };
    // Only a no can carry more words: "yes, but…" is no plain yes.
    const key = typed.words === '' ? typed.key : '';
    const choice = CHOICES.get(key);
    if (!Object.hasOwn(offered, key)) {
      printText(key === 'a' && !question.review && !question.save ? say.onlyThisOnce : say.notUnderstood, language);
    } else if (choice) return { choice };
    else if (key === 'd') process.stdout.write(renderAsking(request, language, true));
    else if (key === 'l') return LATER;
    else {
      const answer = await walkThrough(question, language, signal);
      return answer === 'again' ? showAndRead(request, language, signal) : answer;
    }
  }
}

/** For the person's own commands. `--yes` answers it; with neither that nor a terminal, it throws. */
export async function confirm({ options, language, say: print }: Invocation, question: Text): Promise<boolean> {
  if (options.yes) return true;
  if (!process.stdin.isTTY || options.json) throw new Problem('needs_yes', needsYes);
  for (let fresh = true; ; fresh = false) {
    const typed = await readKey(`${visibleLine(question[language])} [y/n] `, language, { fresh });
    const { key, words } = typeof typed === 'object' ? typed : { key: 'n', words: '' };
    if (key === 'y' && words === '') return true;
    print(key === 'n' ? leftAsIs : say.notUnderstood);
    if (key === 'n') return false;
  }
}
