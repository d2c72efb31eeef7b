import { useMemo, useState } from 'preact/hooks';
import { verbatim } from '../../base/text.ts';
import { DRAFTS, draftOf, fileCount } from '../../messages/page-review.ts';
import type { Look } from '../../review/by-person.ts';
import type { ListedDraft } from '../api/drafts.ts';
import { AnswerBar, type AnswerProps } from './answer-bar.tsx';
import { Card, Facts } from './card.tsx';
import { query, useLoaded } from './client.ts';
import { Badge, Button, Notice } from './parts.tsx';
import { askerOf } from './request.tsx';
import { Review } from './review.tsx';
import { filesOf, useNotes } from './review-notes.ts';
import { t } from './words.ts';

// Drawing up a large draft is work for the server, which may also be serving its agent.
const PACE = 1000;

export const titleOf = ({ goal, role }: ListedDraft) => (goal ? verbatim(goal) : draftOf(role));

interface Props extends AnswerProps {
  readonly draft: ListedDraft;
  readonly version: number;
  /** The person has turned to it. */
  readonly onUse: () => void;
}

/** A draft that is not submitted, as it grows. To be answered it is held still, and the answer is for just what shows. */
export function DraftCard({ draft, version, onUse, connected, onAnswer }: Props) {
  const { id, state } = draft;
  const { data: latest, problem } = useLoaded<Look>(`drafts/${id}`, version, PACE);
  const [held, hold] = useState<Look>();
  const question = (held ?? latest)?.question;
  const files = useMemo(() => (question ? filesOf(question) : []), [question]);
  const isFresh = latest?.version === draft.version;
  const notes = useNotes(question?.review, files);

  const heading = (
    <>
      <p class="meta">
        <Badge tone={state === 'working' ? 'accent' : 'plain'} label={DRAFTS[state]} />
        <span>
          {askerOf(draft)}
          {question && ` · ${t(fileCount(files.length))}`}
          <span class="id"> · {id}</span>
        </span>
      </p>
      <h2 id="question">{t(titleOf(draft))}</h2>
      <Notice message={problem} />
    </>
  );
  const footer =
    held?.version === draft.version ? (
      <AnswerBar
        {...{ notes, connected, onAnswer }}
        question={held.question}
        path={`drafts/${id}/answer?${query({ version: String(held.version), head: held.head })}`}
        name={notes.name}
        isLocal
      />
    ) : (
      <footer class="unsubmitted">
        <p class={held ? 'warning' : 'muted'}>{t(held ? DRAFTS.overtaken : DRAFTS[`${state}Hint`])}</p>
        <Button
          label={held ? DRAFTS.show : DRAFTS.review}
          aria-disabled={!isFresh}
          onClick={() => isFresh && hold(latest)}
        />
      </footer>
    );
  return (
    <div class="passing" onPointerDownCapture={onUse} onWheel={onUse} onKeyDownCapture={onUse}>
      {question ? (
        <Review
          {...{ question, files, footer }}
          notes={held && notes}
          isLocal={!held || held.version === draft.version}
        >
          {heading}
          <Facts question={question} />
        </Review>
      ) : (
        <Card>{heading}</Card>
      )}
    </div>
  );
}
