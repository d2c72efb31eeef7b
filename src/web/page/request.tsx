import { useMemo } from 'preact/hooks';
import type { Question } from '../../base/question.ts';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/page.ts';
import { REVIEW } from '../../messages/page-review.ts';
import type { Waiting } from '../api/live.ts';
import { AnswerBar, type AnswerProps, LongOffers } from './answer-bar.tsx';
import { useMarkSeen } from './attention.ts';
import { Card, Facts } from './card.tsx';
import { useLoaded } from './client.ts';
import { useClock, useTimeout, useVisible } from './hooks.ts';
import { Badge, Notice, Quoting } from './parts.tsx';
import { Previews } from './previews.tsx';
import { Review } from './review.tsx';
import { filesOf, useNotes } from './review-notes.ts';
import { useProgress } from './status.tsx';
import { t } from './words.ts';

const RETRY = 1000;
// Each look compares the whole project.
const LOOK_AT_CHECKS = 5000;

export function TimeLeft({ until }: { until: number }) {
  const seconds = Math.max(0, Math.round((until - useClock(1000)) / 1000));
  return <span class={seconds < 60 ? 'left warning' : 'left'}>{t(say.timeLeft(seconds))}</span>;
}

export const askerOf = ({ origin, role, agent }: Pick<Waiting, 'origin' | 'role' | 'agent'>) =>
  visibleLine([origin, role, agent].filter(Boolean).join(' · '));

/** Says so if the person's own save has got in the way of a yes. */
function Overtaken({ serial }: { serial: number }) {
  const data = useProgress(serial);
  return <Notice message={data?.state === 'open' ? data.text : undefined} />;
}

/** While `isOn`, it keeps looking whether the person's saves have outdated a check of a review. */
function useAsItStands(serial: number, asked: Question | undefined, isOn: boolean): Question | undefined {
  const now = useClock(LOOK_AT_CHECKS, isOn && !!asked?.review?.checks.length);
  const { data } = useLoaded<Partial<Question>>(isOn && asked?.review ? `requests/${serial}/facts` : undefined, now);
  return asked && { ...asked, ...data };
}

type Props = AnswerProps & { readonly request: Waiting; readonly isLocal: boolean };

export function RequestCard({ request, isLocal, connected, onAnswer }: Props) {
  const { serial, id, tool, expires, summary, draft, doubt } = request;
  const visible = useVisible();
  const { data: question, problem, loading, reload } = useLoaded<Question>(`requests/${serial}`);
  const files = useMemo(() => (question ? filesOf(question) : []), [question]);
  const notes = useNotes(question?.review, files);
  const current = useAsItStands(serial, question, isLocal && visible);
  useMarkSeen(serial, visible && question !== undefined);
  useTimeout(problem !== undefined && !loading, RETRY, reload, problem);

  const heading = (
    <>
      <p class="meta">
        {draft && <Badge tone="accent" label={REVIEW.badge} />}
        {!draft && question && (
          <Badge tone={question.risk === 'high' ? 'warning' : 'plain'} label={say.RISKS[question.risk]} />
        )}
        <span>
          {askerOf(request)}
          {!draft && ` · ${visibleLine(tool)}`}
          <span class="id"> · {id}</span>
        </span>
        {!draft && !doubt && <TimeLeft until={expires} />}
      </p>
      <h2 id="question">
        <Quoting message={question?.summary ?? summary} />
      </h2>
      <Notice message={doubt?.reason} />
    </>
  );
  const footer = current && (
    <>
      {isLocal && connected && visible && <Overtaken serial={serial} />}
      <AnswerBar
        {...{ serial, isLocal, connected, onAnswer }}
        question={current}
        notes={current.review && notes}
        path={`requests/${serial}/answer`}
        name={draft ? notes.name : `${id}.${serial}`}
      />
    </>
  );
  const facts = current && (
    <Facts question={current}>
      <LongOffers question={current} />
    </Facts>
  );
  if (question?.review) {
    return (
      <Review {...{ question, files, notes, isLocal, footer }}>
        {heading}
        {facts}
      </Review>
    );
  }
  return (
    <Card footer={footer}>
      {heading}
      {facts}
      {question ? <Previews previews={question.previews} /> : <Notice message={problem} />}
    </Card>
  );
}
