import { attempt } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import { answeredMeanwhile, leftDraftMode } from '../messages/drafts.ts';
import type { Project } from '../project/project.ts';
import { holdsWork } from '../store/drafts.ts';
import { lastAnsweredReview, reviewTerms } from '../store/reviews.ts';
import type { AgentSession } from '../tasks/agent-session.ts';
import { newsOfTasksLeft, resumeDraft } from '../tasks/resume.ts';
import { liveWorkspace } from '../workspace/live.ts';
import type { Workspace } from '../workspace/workspace.ts';

// Each open workspace may hold a working copy.
const MOST_OPEN = 4;

/** Keeps the workspaces of one agent. Each task that it has worked on has the live project, a draft, or both. */
export class Workspaces {
  /** Holds them in order of use, the latest last. */
  private readonly all = new Map<string, Workspace>();
  private hasDrafted = false;
  /** Holds, for each draft, the serial of the latest answer that its agent knows of. */
  private readonly heard = new Map<string, number>();
  private resuming: Promise<void> | undefined;
  /** Holds news that is true for as long as the agent is in this draft. */
  private news: { text: Text | undefined; draft: string } | undefined;
  private hasReplied = false;
  /** Says that the agent has been told that the mode is no longer draft. */
  private knowsItIsLive = false;
  /** Says that a call since the last reply was in draft mode. */
  private wasInDraft = false;

  constructor(
    private readonly project: Project,
    private readonly session: AgentSession,
  ) {}

  live(): Workspace {
    return this.use(`live ${this.session.draftId}`, () => liveWorkspace(this.project));
  }

  /** Opens the draft of its task. An agent that has done nothing yet takes up one that an earlier agent left. */
  async draft(): Promise<Workspace> {
    this.knowsItIsLive = false;
    this.wasInDraft = true;
    this.resuming ??= this.resume();
    await this.resuming;
    const { draftWorkspace } = await import('../draft/workspace.ts');
    const id = this.session.draftId;
    this.hasDrafted = true;
    return this.use(id, () => draftWorkspace(this.project, id));
  }

  /** Takes what the agent must be told with its next reply, once. The first names the tasks that it could take up. */
  takeNews(): Text | undefined {
    const { session, project } = this;
    const news = this.news && this.news.draft === attempt(() => session.draftId) ? this.news.text : undefined;
    const left = this.hasReplied ? undefined : attempt(() => newsOfTasksLeft(project.store, session));
    this.news = undefined;
    this.hasReplied = true;
    const answer = this.hasDrafted ? attempt(() => this.takeAnswer()) : undefined;
    const mode = this.hasDrafted && !this.wasInDraft ? attempt(() => this.takeModeChange()) : undefined;
    this.wasInDraft = false;
    const all = [news, left, answer, mode, ...session.news.splice(0)];
    return all.some(Boolean) ? lines(...all) : undefined;
  }

  async close(): Promise<void> {
    for (const workspace of this.all.values()) await workspace.close();
  }

  private use(key: string, make: () => Workspace): Workspace {
    const workspace = this.all.get(key) ?? make();
    this.all.delete(key);
    this.all.set(key, workspace);
    for (const old of [...this.all.values()].slice(0, -MOST_OPEN)) {
      if (old.copy() && !old.isBusy())
        old.close().catch((error) => this.project.store.passOver('leaving a working copy', error));
    }
    return workspace;
  }

  /** Tells of an answer that no `submit` of this agent brings, as the draft was unsubmitted or an earlier agent's. */
  private takeAnswer(): Text | undefined {
    const { store } = this.project;
    const id = this.session.draftId;
    const heard = this.heard.get(id);
    this.heard.set(id, heard ?? 0);
    const review = lastAnsweredReview(store, id, heard);
    const told = review?.outcome?.text;
    if (!review || review.carrier !== null || !told) return undefined;
    this.heard.set(id, review.serial);
    return heard === undefined || reviewTerms(store, review.serial).unsubmitted ? answeredMeanwhile(told) : undefined;
  }

  /** Tells the agent once that draft mode has ended, so that it does not redo edits that seem to have vanished. */
  private takeModeChange(): Text | undefined {
    const { mode } = this.session;
    if (this.knowsItIsLive || mode === 'draft' || mode === undefined) return undefined;
    this.knowsItIsLive = true;
    const id = this.session.draftId;
    return holdsWork(this.project.store, id) ? leftDraftMode(id) : undefined;
  }

  private async resume(): Promise<void> {
    const { session } = this;
    const { store } = this.project;
    if (session.hasRecords) return;
    const { withdrawStrandedReviews } = await import('../draft/records.ts');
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
