import { attempt } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import { answeredMeanwhile } from '../messages/drafts.ts';
import type { Project } from '../project/project.ts';
import { lastAnsweredReview, reviewTerms } from '../store/reviews.ts';
import type { AgentSession } from '../tasks/agent-session.ts';
import { newsOfTasksLeft, resumeDraft } from '../tasks/resume.ts';
import { liveWorkspace } from '../workspace/live.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The workspaces of one agent: the live project, and a draft for each task that it has worked on in draft mode. */
export class Workspaces {
  readonly live: Workspace;
  private readonly drafts = new Map<string, Workspace>();
  /** For each draft, the serial of the latest answer that its agent knows of. */
  private readonly heard = new Map<string, number>();
  private resuming: Promise<void> | undefined;
  /** True for as long as the agent is in this draft. */
  private news: { text: Text | undefined; draft: string } | undefined;
  private hasReplied = false;

  constructor(
    private readonly project: Project,
    private readonly session: AgentSession,
  ) {
    this.live = liveWorkspace(project);
  }

  /** The draft of its task. An agent that has done nothing yet takes up one that an earlier agent left. */
  async draft(): Promise<Workspace> {
    this.resuming ??= this.resume();
    await this.resuming;
    const { draftWorkspace } = await import('../workspace/draft.ts');
    const id = this.session.draftId;
    const draft = this.drafts.get(id) ?? draftWorkspace(this.project, id);
    this.drafts.set(id, draft);
    return draft;
  }

  /** What the agent must be told with its next reply, once. The first names the tasks that it could take up. */
  takeNews(): Text | undefined {
    const { session, project } = this;
    const news = this.news && this.news.draft === attempt(() => session.draftId) ? this.news.text : undefined;
    const left = this.hasReplied ? undefined : attempt(() => newsOfTasksLeft(project.store, session));
    this.news = undefined;
    this.hasReplied = true;
    const answer = this.drafts.size > 0 ? attempt(() => this.takeAnswer()) : undefined;
    return news || left || answer ? lines(news, left, answer) : undefined;
  }

  async close(): Promise<void> {
    for (const workspace of [this.live, ...this.drafts.values()]) await workspace.close();
  }

  /** An answer that no `submit` of this agent brings: one to a draft that was not submitted, or was an earlier agent's. */
  private takeAnswer(): Text | undefined {
    const { store } = this.project;
    const id = this.session.draftId;
    const heard = this.heard.get(id);
    this.heard.set(id, heard ?? 0);
    const review = lastAnsweredReview(store, id, heard);
    const told = review?.outcome?.text;
    if (!review || review.carrier !== null || typeof told !== 'object') return undefined;
    this.heard.set(id, review.serial);
    return heard === undefined || reviewTerms(store, review.serial).unsubmitted ? answeredMeanwhile(told) : undefined;
  }

  private async resume(): Promise<void> {
    const { session } = this;
    const { store } = this.project;
    if (session.hasRecords) return;
    const { withdrawStrandedReviews } = await import('../workspace/draft-records.ts');
    this.news = await store
      .transactionWhenFree(() => {
        withdrawStrandedReviews(store);
        return { text: resumeDraft(store, session), draft: session.draftId };
      })
      .catch((error) => {
        this.resuming = undefined;
        throw error;
      });
  }
}
