import { attempt } from '../base/problem.ts';
import { lines } from '../base/text.ts';
import { settledElsewhere } from '../messages/asking.ts';
import { draftLine, noDrafts } from '../messages/draft-commands.ts';
import { stillInDraft } from '../messages/terminal-review.ts';
import { lookAtDraft } from '../review/by-person.ts';
import { lastAnsweredReview } from '../store/reviews.ts';
import { listDrafts } from '../tasks/drafts.ts';
import { reviewInTerminal } from '../terminal/review.ts';
import type { Controls } from './controls.ts';
import { CUES } from './prompts.ts';

/** A model may call its work done while that is only in a draft. */
export function mentionDrafts({ invocation, screen, team }: Controls, since: number, canReviewHere: boolean): void {
  const isOurs = (id: string) => id === team.listener.gate.session.draftId;
  // If the store has failed, the turn has said so.
  const drafts = attempt(() =>
    listDrafts(invocation.project.store).filter(({ id, updated }) => isOurs(id) || updated >= since),
  );
  for (const draft of drafts ?? []) {
    const command = canReviewHere ? `/review ${draft.id}` : `duckgate draft review ${draft.id}`;
    screen.note(lines(draftLine(draft), stillInDraft(command)));
  }
}

/** With no id, the listener's own draft, or else the latest. */
export async function reviewDraft(
  { invocation, screen, team, news }: Controls,
  given: string | undefined,
): Promise<void> {
  const { project, language } = invocation;
  const ids = listDrafts(project.store).map(({ id }) => id);
  const id = given ?? ids.find((each) => each === team.listener.gate.session.draftId) ?? ids[0];
  if (id === undefined) return screen.note(noDrafts);
  const ending = await reviewInTerminal(project, await lookAtDraft(project, id), { language, channel: 'host' });
  if (typeof ending === 'symbol') return;
  if (!ending) return screen.note(settledElsewhere);
  screen.say(ending.text, ending.failed ? 'yellow' : undefined);
  const told = lastAnsweredReview(project.store, id)?.outcome?.text.en ?? '';
  news.push(CUES.command(`/review ${id}`, told));
}
