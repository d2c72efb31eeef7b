import type { Outcome } from '../gate/outcome.ts';
import * as say from '../messages/chat.ts';
import { ALTERNATIVES } from '../messages/outcomes.ts';
import type { Project } from '../project/project.ts';
import { policiesOf, workOf } from '../records/task-record.ts';
import { taskText, workText } from '../steps/task-text.ts';
import { logEvent } from '../store/log.ts';
import { findTask, isOwn, isRunning, type Task, tieToProcess } from '../store/tasks.ts';
import { endTask } from '../tasks/tasks.ts';
import type { Agent, StepEnd } from './agent.ts';
import type { ToolCall } from './model.ts';
import type { Person } from './person.ts';
import { CUES } from './prompts.ts';
import type { Screen } from './screen.ts';

// Under a grant nothing asks, so a model could spend the person's money for ever.
const MOST_STEPS = 100;

/** A task that was handed off or sent back, and the call whose result awaits its report. */
interface Errand {
  readonly task: string;
  readonly callId: string;
}

/** An agent at work, and what it has handed off that has not begun. */
interface Desk {
  readonly agent: Agent;
  readonly due: Errand[];
}

interface Receiver extends Desk, Errand {
  reminded: boolean;
}

/**
 * Who works on what. One agent works at a time, so the person follows one story and meets one question.
 * Alone, the companion is a team of one.
 */
export class Team {
  private readonly head: Desk;
  /** Each has its task from the one before it, and the last is at work. */
  private readonly receivers: Receiver[] = [];
  /** By task. An agent stays after it reports, since its work may be sent back. */
  private readonly members = new Map<string, Agent>();

  constructor(
    private readonly project: Project,
    private readonly screen: Screen,
    role: string,
    private readonly hire: (role: string) => Agent,
  ) {
    this.head = { agent: hire(role), due: [] };
  }

  /** Whom the person's next message reaches: an agent that waits for their choice, or else the head. */
  get listener(): Agent {
    return this.current.agent;
  }

  get agents(): Agent[] {
    return [this.head, ...this.receivers].map(({ agent }) => agent);
  }

  /** Works on one message until it is the person's move again. */
  async turn(message: string, person: Person): Promise<StepEnd> {
    this.listener.hear(message);
    for (let steps = 0; steps < MOST_STEPS; steps++) {
      const desk = this.current;
      const receiver = this.receivers.at(-1);
      const end = await desk.agent.step(person, (call, outcome) => this.noteErrand(desk, call, outcome));

      if (end !== 'going') this.cancel(desk);
      if (end === 'waiting' || end === 'failed') return end;
      if (receiver && this.task(receiver.task)?.state !== 'active') this.returnFrom(receiver);
      else if (end === 'finished') {
        if (!receiver) return end;
        this.remind(receiver);
      }
      await this.startNext(person);
      await this.releaseIdle();
    }
    return this.listener.giveUp(say.longTurn(MOST_STEPS));
  }

  /** Closes every task in progress, so that the person talks to the head again. False if there was none. */
  async recall(): Promise<boolean> {
    const recalled = this.receivers.splice(0);
    const [first] = recalled;
    if (first) this.head.due.unshift(first);
    this.cancel(this.head);
    await this.releaseIdle();
    return recalled.length > 0;
  }

  /** Unfinished tasks would end with the process anyway; this puts it in the log. */
  async close(): Promise<void> {
    try {
      for (const task of [...this.members.keys(), ...this.head.due.map(({ task }) => task)]) this.abandon(task);
    } finally {
      await Promise.all([this.head.agent, ...this.members.values()].map(({ gate }) => gate.close()));
    }
  }

  private get current(): Desk {
    return this.receivers.at(-1) ?? this.head;
  }

  private task(id: string): Task | undefined {
    return findTask(this.project.store, id);
  }

  private noteErrand({ due }: Desk, { id: callId, name }: ToolCall, { task_id }: Outcome): void {
    const task = task_id === undefined ? undefined : this.task(task_id);
    if (!task || isOwn(task)) return;
    // No other process will finish what this chat handed off.
    if (name === 'handoff') tieToProcess(this.project.store, task.id);
    const sentBack = name === 'task_review' && task.state === 'active' && this.members.has(task.id);
    if (name === 'handoff' || sentBack) due.push({ task: task.id, callId });
  }

  private async startNext(person: Person): Promise<void> {
    const sender = this.current;
    for (let errand = sender.due.shift(); errand; errand = sender.due.shift()) {
      const task = this.task(errand.task);
      if (!task) continue;
      const known = this.members.get(task.id);
      const agent = known ?? this.hire(task.receiver);
      this.members.set(task.id, agent);

      if (known) this.screen.heading(say.reworks(task.receiver, task.comment ?? ''));
      else {
        this.screen.heading(say.takesOver(task.receiver, agent.model.endpoint.model, task.brief.goal ?? ''));
        // Taken before its model says a word, so that it never acts outside the task.
        const taken = await agent.call({ id: '', name: 'task_accept', args: { id: task.id } }, person);
        if (taken.status !== 'done') {
          this.abandon(task.id);
          sender.agent.model.transcript.extendResult(errand.callId, CUES.unstarted(taken.text));
          continue;
        }
        agent.assignment = taken.text;
      }
      agent.hear(known ? CUES.sentBack(task.comment) : CUES.begin);
      this.receivers.push({ ...errand, agent, due: [], reminded: false });
      return;
    }
  }

  /** A receiver that falls silent without a report is reminded once. */
  private remind(receiver: Receiver): void {
    if (receiver.reminded) {
      this.abandon(receiver.task);
      this.returnFrom(receiver);
    } else {
      receiver.reminded = true;
      receiver.agent.hear(CUES.report);
    }
  }

  private returnFrom(receiver: Receiver): void {
    const { screen } = this;
    this.cancel(receiver);
    this.receivers.pop();
    const sender = this.listener;
    const task = this.task(receiver.task);
    const report = task?.state === 'reported' ? task.report : null;

    screen.heading(say.handsBack(receiver.agent.gate.session.role, sender.gate.session.role, report !== null));
    const account = report && workText(workOf(this.project.store, receiver.task), report);
    if (account) screen.note(account);
    const news =
      task && report
        ? CUES.reported(taskText(this.project.store, task, policiesOf(this.project))[screen.language])
        : CUES.unreported(receiver.agent.lastWords);
    sender.model.transcript.extendResult(receiver.callId, news);

    // A report goes through even if the person declined one of its checks. That no is still theirs to follow up.
    if (report?.acceptance.some(({ status }) => status === 'declined')) {
      const alternatives = [ALTERNATIVES.runYourself, ALTERNATIVES.without].map((text) => text[screen.language]);
      sender.hearOfNo({ alternatives, steered: false, wasReading: false });
    }
  }

  private cancel({ agent, due }: Desk): void {
    for (const { task, callId } of due.splice(0)) {
      this.abandon(task);
      agent.model.transcript.extendResult(callId, CUES.recalled);
    }
  }

  private abandon(id: string): void {
    const { store } = this.project;
    store.transaction(() => {
      const task = this.task(id);
      if (task?.state !== 'open' && task?.state !== 'active') return;
      endTask(store, id, 'closed');
      logEvent(store, { role: task.sender ?? '', task: id, tool: 'task_close' });
    });
  }

  /** A gate holds sandboxes and other servers, so it closes as soon as its task has ended. */
  private async releaseIdle(): Promise<void> {
    for (const [task, agent] of this.members) {
      if (isRunning(this.task(task)) || this.agents.includes(agent)) continue;
      this.members.delete(task);
      await agent.gate.close();
    }
  }
}
