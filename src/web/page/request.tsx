import type { RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Answer, Question } from '../../base/question.ts';
import { visibleLine } from '../../base/visible.ts';
import { DIALOG, LABELS } from '../../messages/asking.ts';
import { acknowledge } from '../../messages/commands.ts';
import * as say from '../../messages/page.ts';
import type { Waiting } from '../api/live.ts';
import { useArming } from './arming.ts';
import { useMarkSeen } from './attention.ts';
import { post, reasonOf, useLoaded } from './client.ts';
import { useShortcuts, useToast, useVisible, useWords } from './context.ts';
import { Badge, Fact, Notice, Quoting } from './parts.tsx';
import { Previews } from './previews.tsx';
import { beginsLine, deliberateKeys, followsLone, isComposing, useStrayEnter } from './typing.ts';

export function TimeLeft({ until }: { until: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.round((until - now) / 1000));
  return <span class={seconds < 60 ? 'left warning' : 'left'}>{useWords()(say.timeLeft(seconds))}</span>;
}

interface Props {
  readonly request: Waiting;
  readonly connected: boolean;
  readonly onAnswer: (phase: 'sent' | 'counted' | 'failed') => void;
}

function AnswerBar({ request, question: { grant }, connected, onAnswer }: Props & { question: Question }) {
  const t = useWords();
  const toast = useToast();
  const [sending, setSending] = useState(false);
  const { armed, accepts } = useArming(useVisible() && connected && !sending);
  const comment = useRef<HTMLInputElement>(null);
  const yes = useRef<HTMLButtonElement>(null);
  const always = useRef<HTMLButtonElement>(null);
  // As in the terminal, a letter picks and Enter answers: no single stray key can approve.
  const picked = useRef<string | undefined>(undefined);
  const pick = (letter: string, target: RefObject<HTMLElement | null>) => () => {
    if (!beginsLine()) return;
    picked.current = letter;
    target.current?.focus();
  };
  useShortcuts(armed ? { y: pick('y', yes), a: pick('a', always), n: pick('n', comment) } : {});
  // A letter counts only while the buttons have been listening ever since.
  if (!armed) picked.current = undefined;
  const isPicked = (letter: string) => picked.current === letter && followsLone(letter);
  const hasComment = () => Boolean(comment.current?.value);

  useStrayEnter(() => toast(say.INBOX.strayKeys));

  async function answer(choice: Answer['choice']) {
    if (!accepts()) return;
    setSending(true);
    onAnswer('sent');
    try {
      await post(`requests/${request.serial}/answer`, {
        choice,
        comment: choice === 'no' ? comment.current?.value : undefined,
      });
      toast(acknowledge(choice, grant));
      onAnswer('counted');
    } catch (error) {
      toast(reasonOf(error));
      setSending(false);
      onAnswer('failed');
    }
  }

  function onCommentKey(event: KeyboardEvent) {
    if (isComposing(event)) return;
    // A Tab in the middle of stray typing can land here too.
    if (event.key === 'Enter' && (hasComment() || beginsLine() || isPicked('n'))) void answer('no');
    if (event.key === 'Escape') comment.current?.blur();
  }

  return (
    <footer class="answer">
      <div class="decline">
        <input
          ref={comment}
          maxLength={2000}
          aria-label={t(DIALOG.comment)}
          placeholder={t(say.INBOX.comment)}
          onKeyDown={onCommentKey}
        />
        <button type="button" aria-disabled={!armed} onClick={() => answer('no')} {...deliberateKeys(hasComment)}>
          {t(say.INBOX.no)}
        </button>
      </div>
      <div class="allow">
        {grant && (
          <button
            type="button"
            ref={always}
            aria-disabled={!armed}
            aria-describedby="granted"
            onClick={() => answer('grant')}
            {...deliberateKeys(() => isPicked('a'))}
          >
            {t(say.INBOX.grant)}
          </button>
        )}
        <button
          type="button"
          ref={yes}
          class="primary"
          aria-disabled={!armed}
          onClick={() => answer('yes')}
          {...deliberateKeys(() => isPicked('y'))}
        >
          {t(say.INBOX.yes)}
        </button>
      </div>
      {grant && (
        <p id="granted">
          <Quoting message={say.grantMeans(grant)} />
        </p>
      )}
    </footer>
  );
}

function Facts({ question: { purpose, risks, scope, rule } }: { question: Question }) {
  const t = useWords();
  return (
    <dl class="facts">
      {purpose && (
        <Fact label={LABELS.purpose}>
          <q>{visibleLine(purpose)}</q> <small>{t(say.ownWords)}</small>
        </Fact>
      )}
      {risks.length > 0 && (
        <Fact label={LABELS.risks}>
          <ul class="risks">
            {risks.map((risk, index) => (
              <li key={index}>
                <Quoting message={risk} />
              </li>
            ))}
          </ul>
        </Fact>
      )}
      <Fact label={LABELS.scope}>
        <Quoting message={scope} />
      </Fact>
      {rule && (
        <Fact label={LABELS.rule}>
          <code>{visibleLine(rule)}</code>
        </Fact>
      )}
    </dl>
  );
}

export function RequestCard(props: Props) {
  const { serial, id, role, tool, expires, summary } = props.request;
  const visible = useVisible();
  const { data: question, problem } = useLoaded<Question>(`requests/${serial}`, props.connected);
  const body = useRef<HTMLDivElement>(null);
  useMarkSeen(serial, visible && question !== undefined);
  // So that the arrow keys scroll the diff at once.
  useEffect(() => {
    if (document.activeElement === document.body) body.current?.focus();
  }, []);

  return (
    <article class="card request" aria-labelledby="question">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div class="body" ref={body} tabIndex={0}>
        <p class="meta">
          {question && <Badge tone={question.risk === 'high' ? 'warning' : 'plain'} label={say.RISKS[question.risk]} />}
          <span>
            {role} · {visibleLine(tool)}
            <span class="id"> · {id}</span>
          </span>
          <TimeLeft until={expires} />
        </p>
        <h2 id="question">
          <Quoting message={question?.summary ?? summary} />
        </h2>
        {!question && <Notice message={problem} />}
        {question && <Facts question={question} />}
        {question && <Previews previews={question.previews} />}
      </div>
      {question && <AnswerBar {...props} question={question} />}
    </article>
  );
}
