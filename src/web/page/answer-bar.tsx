import { useRef, useState } from 'preact/hooks';
import { Problem } from '../../base/problem.ts';
import { type Answer, type InformedAnswer, type Question, ticksOf } from '../../base/question.ts';
import type { Text } from '../../base/text.ts';
import { andThen, ENDED } from '../../messages/answered.ts';
import { DIALOG } from '../../messages/asking.ts';
import { checkedWhole } from '../../messages/checks.ts';
import * as say from '../../messages/page.ts';
import { applySome, REVIEW, tally } from '../../messages/page-review.ts';
import { useArming } from './arming.ts';
import { post, reasonOf } from './client.ts';
import { useListener, useShortcuts, useVisible } from './hooks.ts';
import { useKept } from './kept.ts';
import { Button, Fact, Quoting } from './parts.tsx';
import type { Notes } from './review-notes.ts';
import { useStatus } from './status.tsx';
import { beginsLine, deliberateKeys, followsLone, isComposing, isStrayEnter, tabbedMidLine } from './typing.ts';
import { t } from './words.ts';

// Beside the buttons, a longer text would leave no room for the question.
const LONGEST_BESIDE_BUTTONS = 160;

/** The answers that allow more than this once, with what each would mean. */
function offersOf({ grant, save }: Question) {
  return [
    grant && { choice: 'grant' as const, letter: 'a', label: say.INBOX.grant, means: say.grantMeans(grant) },
    save && { choice: 'save' as const, letter: 'p', label: say.INBOX.save, means: say.saveMeans(save) },
  ].flatMap((offer) => (offer ? { ...offer, isLong: offer.means.en.length > LONGEST_BESIDE_BUTTONS } : []));
}

/** For the list of facts: what does not fit beside the buttons. */
export function LongOffers({ question }: { question: Question }) {
  return offersOf(question)
    .filter(({ isLong }) => isLong)
    .map(({ choice, means }) => (
      <Fact key={choice} label={say.INBOX.beyondThis}>
        <Quoting message={means} />
      </Fact>
    ));
}

/** What the buttons of a review say, going by its ticks. */
function wordsForReview({ review }: Question, { parts, lineComments }: ReturnType<Notes['answer']>) {
  const all = review?.files.length ?? 0;
  const counts = { land: parts ? 0 : all, mixed: 0, leave: 0, drop: 0 };
  const chosen = Object.values(parts ?? {});
  for (const part of chosen) counts[typeof part === 'string' ? part : 'mixed']++;
  const landing = chosen.filter((part) => [part].flat().includes('land')).length;
  const some = landing === all ? REVIEW.applyTicked : applySome(landing, all);
  const sum = tally(counts, lineComments.length);
  return {
    yes: !parts ? REVIEW.applyAll : landing > 0 ? some : REVIEW.applyNothing,
    no: REVIEW.sendBack,
    comment: REVIEW.comment,
    hint: parts ? andThen(andThen(sum, review?.checks.length ? checkedWhole : undefined), REVIEW.sendBackMeans) : sum,
  };
}

export interface Answered {
  /** `lost`: no reply came, so the answer may or may not have counted. */
  readonly phase: 'sent' | 'counted' | 'refused' | 'lost';
  /** A draft that was never submitted has none until its answer has counted. */
  readonly serial?: number;
}

export interface AnswerProps {
  readonly connected: boolean;
  readonly onAnswer: (answered: Answered) => void;
}

interface Props extends AnswerProps {
  /** Just as it is shown. */
  readonly question: Question;
  readonly notes?: Notes;
  /** Where the answer goes. */
  readonly path: string;
  /** What its comment is kept by. */
  readonly name: string;
  readonly serial?: number;
  /** The server has the project's own records: it takes the ticks that were shown, and can tell how it ends. */
  readonly isLocal: boolean;
}

export function AnswerBar({ question, notes, path, name, serial, isLocal, connected, onAnswer }: Props) {
  const { toast, followUp } = useStatus();
  const [sending, setSending] = useState(false);
  const [kept, keep, forget] = useKept(`comment ${name}`, '');
  const { armed, accepts } = useArming(useVisible() && connected && !sending);
  const bar = useRef<HTMLElement>(null);
  const comment = useRef<HTMLInputElement>(null);
  // As in the terminal, a letter picks and Enter answers: no single stray key can approve.
  const picked = useRef<string | undefined>(undefined);
  const pick = (letter: string) => () => {
    if (!beginsLine()) return;
    bar.current?.querySelector<HTMLElement>(`[aria-keyshortcuts="${letter}"]`)?.focus();
    picked.current = letter;
  };
  useShortcuts(armed ? Object.fromEntries([...'yapn'].map((letter) => [letter, pick(letter)])) : {});
  // A letter counts only while the buttons have been listening ever since.
  if (!armed) picked.current = undefined;
  const isPicked = (letter: string) => picked.current === letter && followsLone(letter);
  const hasComment = () => Boolean(comment.current?.value);
  const leaveComment = () => bar.current?.parentElement?.querySelector<HTMLElement>('.body')?.focus();

  useListener('keydown', (event) => isStrayEnter(event) && toast(say.INBOX.strayKeys));

  const reviewed = notes?.answer();
  async function answer(choice: Answer['choice']) {
    if (!accepts()) return;
    setSending(true);
    // The inbox holds a review on screen while its comment has the focus.
    leaveComment();
    const grant = choice === 'grant' ? question.grant : undefined;
    onAnswer({ phase: 'sent', serial });
    try {
      const reply: { serial?: number; notice?: Text } = await post(path, {
        choice,
        comment: choice === 'no' || reviewed ? comment.current?.value.trim() : undefined,
        parts: choice === 'yes' ? reviewed?.parts : undefined,
        lineComments: reviewed?.lineComments,
        ticks: choice === 'yes' && isLocal ? ticksOf(question.review?.checks) : undefined,
      } satisfies InformedAnswer);
      forget();
      notes?.forget();
      const counted = serial ?? reply.serial;
      if (counted && isLocal) followUp({ serial: counted, grant });
      else toast(reply.notice ?? ENDED.sent);
      onAnswer({ phase: 'counted', serial: counted });
    } catch (error) {
      const isLost = !(error instanceof Problem) || error.code === 'unreachable';
      if (isLost && serial && isLocal) followUp({ serial, grant, isLost });
      else toast(reasonOf(error), { lasting: true });
      setSending(false);
      onAnswer({ phase: isLost ? 'lost' : 'refused', serial });
    }
  }

  function onCommentKey(event: KeyboardEvent) {
    if (isComposing(event)) return;
    // A review's comment also goes with a yes. And a Tab in the middle of stray typing can land here too.
    const declines = notes ? picked.current === 'n' : !tabbedMidLine();
    if (event.key === 'Enter' && declines) void answer('no');
    // As in the terminal, a space comes between the `n` and its comment. Without one it began a word, such as `npm`.
    const isWord = isPicked('n') && /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
    if (!isWord && event.key !== 'Escape') return;
    event.preventDefault();
    picked.current = undefined;
    leaveComment();
  }

  const words: Record<'yes' | 'no' | 'comment', Text> & { hint?: Text } = reviewed
    ? wordsForReview(question, reviewed)
    : say.INBOX;
  const offers = offersOf(question);
  const allowing = (choice: Answer['choice'], letter: string) => ({
    'aria-disabled': !armed,
    'aria-keyshortcuts': letter,
    onClick: () => answer(choice),
    ...deliberateKeys(() => isPicked(letter)),
  });
  return (
    <footer class="answer" ref={bar}>
      <div class="decline">
        <input
          ref={comment}
          maxLength={2000}
          defaultValue={kept}
          aria-label={t(DIALOG.comment)}
          aria-keyshortcuts="n"
          placeholder={t(words.comment)}
          onInput={({ currentTarget: { value } }) => keep(() => value)}
          onKeyDown={onCommentKey}
          onPointerDown={() => {
            picked.current = undefined;
          }}
        />
        <Button label={words.no} aria-disabled={!armed} onClick={() => answer('no')} {...deliberateKeys(hasComment)} />
      </div>
      <div class="allow">
        {offers.map(({ choice, letter, label }) => (
          <Button label={label} key={choice} aria-describedby={`means-${choice}`} {...allowing(choice, letter)} />
        ))}
        <Button label={words.yes} class="primary" {...allowing('yes', 'y')} />
      </div>
      {offers.map(({ choice, label, means, isLong }) => (
        <p key={choice} id={`means-${choice}`}>
          <Quoting message={isLong ? say.meansWhatIsAbove(label) : means} />
        </p>
      ))}
      {words.hint && <p>{t(words.hint)}</p>}
    </footer>
  );
}
