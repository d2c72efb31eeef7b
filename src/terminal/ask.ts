import type { Request } from '../approvals/requests.ts';
import { Problem } from '../base/problem.ts';
import type { Answer } from '../base/question.ts';
import type { Language, Text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import * as say from '../messages/asking.ts';
import { leftAsIs, needsYes } from '../messages/cli.ts';
import { markSeen } from '../store/requests.ts';
import type { Store } from '../store/store.ts';
import type { Invocation } from './command.ts';
import { LEFTOVER, type QUIT, readLine } from './keyboard.ts';
import { renderRequest } from './question.ts';
import { columns, paint, wrap } from './style.ts';

const WORDS: Record<Answer['choice'] | 'details', readonly string[]> = {
  yes: ['y', 'yes', 'はい'],
  no: ['n', 'no', 'いいえ', 'ん'],
  // A Japanese keyboard turns `a` into あ.
  grant: ['a', 'あ'],
  save: ['p'],
  details: ['d', 'details'],
};

/** Only a no can carry more words: "yes, but…" is no plain yes. */
function parseAnswer(line: string): Answer | 'details' | undefined {
  const [, first = '', comment = ''] = /^([^\s,、:：，]*)[\s,、:：，]*([\s\S]*)$/.exec(line.trim()) ?? [];
  const word = first.normalize('NFKC').toLowerCase();
  if (WORDS.no.includes(word)) return { choice: 'no', comment: comment || undefined };
  if (comment !== '') return undefined;
  if (WORDS.details.includes(word)) return 'details';
  const choice = (['yes', 'grant'] as const).find((name) => WORDS[name].includes(word));
  return choice && { choice };
}

export function renderKeys({ question }: Request, language: Language, cut: boolean): string {
  const keys: [string, Text | undefined][] = [
    ['y', say.KEYS.yes],
    ['n', say.KEYS.no],
    ['a', question.grant && say.keyGrant(question.grant[language])],
    ['d', cut ? say.KEYS.rest : say.KEYS.details],
  ];
  return keys
    .flatMap(([key, meaning]) =>
      meaning
        ? wrap(visibleLine(meaning[language]), columns() - 5, { words: true }).map(
            (row, index) => `  ${index === 0 ? paint('bold', key) : ' '}  ${row}`,
          )
        : [],
    )
    .join('\n');
}

export const promptFor = ({ question }: Request, language: Language) =>
  `${say.prompt[language]} [y/n${question.grant ? '/a' : ''}/d] `;

type TypedAnswer = Answer | typeof QUIT | undefined;

/** Shows a request and reads the answer. Nothing, if `closed` fires first; `QUIT`, on Ctrl-C or the end of input. */
export async function askInTerminal(
  store: Store,
  request: Request,
  language: Language,
  closed: AbortSignal,
): Promise<TypedAnswer> {
  // A terminal can be left open in an empty room. A key shows that someone is there.
  const noticeKey = () => {
    try {
      markSeen(store, request.serial);
    } catch {
      // At worst a notification goes out. The answer meets the same fault, and reports it.
    }
  };
  process.stdin.once('data', noticeKey);
  try {
    return await showAndRead(request, language, closed);
  } finally {
    process.stdin.off('data', noticeKey);
  }
}

async function showAndRead(request: Request, language: Language, closed: AbortSignal): Promise<TypedAnswer> {
  const show = (whole: boolean) => {
    const { text, cut } = renderRequest(request, { language, whole });
    process.stdout.write(`\n${text}\n\n${renderKeys(request, language, cut)}\n\n`);
  };
  show(false);
  for (let fresh = true; ; fresh = false) {
    const line = await readLine(promptFor(request, language), { signal: closed, fresh });
    if (line === LEFTOVER) {
      process.stdout.write(`${say.typedEarlier[language]}\n`);
      continue;
    }
    if (typeof line !== 'string') return line;
    const answer = parseAnswer(line);
    if (answer === 'details') show(true);
    else if (!answer) process.stdout.write(`${say.notUnderstood[language]}\n`);
    else if (answer.choice === 'grant' && !request.question.grant)
      process.stdout.write(`${say.onlyThisOnce[language]}\n`);
    else return answer;
  }
}

/** For the person's own commands. `--yes` answers it; with neither that nor a terminal, it throws. */
export async function confirm({ options, language, say: print }: Invocation, question: Text): Promise<boolean> {
  if (options.yes) return true;
  if (!process.stdin.isTTY || options.json) throw new Problem('needs_yes', needsYes);
  for (let fresh = true; ; fresh = false) {
    const line = await readLine(`${visibleLine(question[language])} [y/n] `, { fresh });
    if (line === LEFTOVER) {
      print(say.typedEarlier);
      continue;
    }
    const answer = typeof line === 'string' ? parseAnswer(line) : { choice: 'no' };
    const choice = typeof answer === 'object' ? answer.choice : undefined;
    if (choice === 'yes') return true;
    print(choice === 'no' ? leftAsIs : say.notUnderstood);
    if (choice === 'no') return false;
  }
}
