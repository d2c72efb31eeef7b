import { EventEmitter, once } from 'node:events';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as pause } from 'node:timers/promises';
import { Problem } from '../../base/problem.ts';
import { lines, type Text } from '../../base/text.ts';
import type { Result, SpawnedCall } from '../../gate/action.ts';
import { cutInTheMiddle } from '../../gate/long-text.ts';
import type { Permit } from '../../gate/permit.ts';
import type { PerformContext } from '../../gate/tool.ts';
import * as say from '../../messages/jobs.ts';
import { bytesLost } from '../../messages/running.ts';
import { Transcript } from '../../sandbox/transcript.ts';
import { deleteJob, insertJob, isAskedToStop } from '../../store/jobs.ts';
import { taskChain } from '../../store/tasks.ts';
import { bookkeeping } from '../bookkeeping.ts';
import { Connections } from './connections.ts';
import { watchPolicy } from './job-policy.ts';
import { JobTail } from './job-tail.ts';
import { addJob, requireRoomForJob } from './jobs.ts';
import type { CommandPlan } from './plan.ts';
import { missedAccess } from './reminders.ts';
import { runToReport } from './run.ts';

// This stays under the shortest time after which a client gives up on a call.
const LONGEST_WAIT_MS = 30_000;
const LOOK_EVERY_MS = 50;

/**
 * Runs a command that goes on after the call that started it. It is a call of its own, whose id is the job's: that call
 * ends when the command has ended and its changes are judged, and its outcome says how both went.
 */
export class Job {
  private readonly call: SpawnedCall;
  private readonly connections: Connections;
  /** Says once whether the command started. */
  private readonly events = new EventEmitter();
  private readonly stopping = new AbortController();
  private readonly decoder = new StringDecoder();
  private unread = new Transcript();
  private hasExited = false;
  private whyStopped: Text | undefined;

  private constructor(
    private readonly permit: Permit<CommandPlan>,
    private readonly starter: PerformContext,
  ) {
    this.connections = new Connections(permit, starter);
    const subject = permit.plan.effect.line.source;
    this.call = starter.spawn('job', {
      prepare: () => ({
        ...bookkeeping(subject, undefined),
        takesLong: true,
        command: permit.id,
        logged: { command: permit.id },
      }),
      perform: (_own, context) => this.run(context),
    });
    void this.call.outcome.then(() => this.exited());
  }

  /** Returns once the command runs, or has failed to. */
  static async start(permit: Permit<CommandPlan>, context: PerformContext): Promise<Result> {
    const { store, session, signal } = context;
    requireRoomForJob(session);
    const job = new Job(permit, context);
    const { call, connections } = job;
    addJob(session, job);
    try {
      const [hasStarted] = await once(job.events, 'start', { signal });
      if (!hasStarted) return job.finalResult();
      const row = { id: call.id, task: permit.task, role: session.role, ports: connections.published };
      const command = permit.plan.effect.line.source;
      await store.transactionWhenFree(() => job.running && insertJob(store, { ...row, command }));
    } catch (error) {
      call.cancel();
      throw error;
    }
    const text = lines(
      say.started(call.id),
      connections.published.length > 0 && say.published(connections.published),
      ...permit.plan.sandbox.withheld,
      ...connections.takeNotes(),
    );
    return { text, job_id: call.id, running: true, logged: { job_id: call.id } };
  }

  get id(): string {
    return this.call.id;
  }

  get running(): boolean {
    return !this.hasExited;
  }

  stop(why = say.ended(this.id, true)): Result {
    if (this.running) {
      this.whyStopped ??= why;
      this.stopping.abort();
    }
    return this.finalResult();
  }

  /** Reads what is new. With `waitFor`, it first waits for that text, or for the end. */
  async read(waitFor: string | undefined, replyId: string, context: PerformContext): Promise<Result> {
    const { language, signal } = context;
    const textOf = (transcript: Transcript) => transcript.text((bytes) => bytesLost(bytes)[language]);
    const isThere = () => waitFor === undefined || textOf(this.unread).includes(waitFor);
    const deadline = performance.now() + LONGEST_WAIT_MS;
    while (this.running && !isThere() && performance.now() < deadline)
      await pause(LOOK_EVERY_MS, undefined, { signal });
    if (!this.running) return this.finalResult();

    const missed = !isThere() && say.notSeen(LONGEST_WAIT_MS / 1000);
    const output = textOf(this.takeOutput());
    const { shown, whole } = cutInTheMiddle(output, replyId, language);
    const advice = context.accessAdvice(missedAccess(this.permit.plan.sandbox, [], '', shown, false));
    const notes = this.connections.takeNotes();
    const account = lines(missed, ...notes, advice, say.stillRuns(this.id, output !== ''))[language];
    return { text: output === '' ? account : `${account}\n${shown}`, whole, job_id: this.id, running: true };
  }

  private finalResult(): Result {
    return { text: '', continuesIn: this.call };
  }

  private takeOutput(): Transcript {
    const taken = this.unread;
    this.unread = new Transcript();
    return taken;
  }

  private async run(context: PerformContext): Promise<Result> {
    const stopWatchingPolicy = watchPolicy({ id: this.id, plan: this.permit.plan }, context, () =>
      this.stop(say.policyChanged(this.id)),
    );
    const stopWatching = context.store.notifier.listen(() => this.lookAtRecords());
    const tail = new JobTail(context.store, this.id);
    const result = await runToReport(this.permit, this.id, context, {
      connections: this.connections,
      stop: this.stopping.signal,
      onStart: () => this.events.emit('start', true),
      // Only whole characters pass, as the output is handed out in pieces.
      onOutput: (chunk) => {
        const printed = this.decoder.write(chunk);
        this.unread.add(Buffer.from(printed));
        tail.add(printed);
      },
      takeOutput: () => this.takeOutput(),
      onExit: () => {
        tail.close();
        stopWatching();
        stopWatchingPolicy();
        this.exited();
      },
    });
    const heading = (this.whyStopped ?? say.ended(this.id, false))[context.language];
    return { ...result, text: [heading, result.text].filter(Boolean).join('\n'), job_id: this.id, running: false };
  }

  /** Looks whether the person has stopped the job, or ended its task, from another process. */
  private lookAtRecords(): void {
    const { store, session } = this.starter;
    try {
      if (!this.whyStopped && isAskedToStop(store, this.id)) {
        this.stop(say.stoppedByPerson(this.id));
        session.news.push(say.stoppedByPerson(this.id));
      }
      const chain = taskChain(store, this.permit.task);
      const hasEnded = chain.length === 0 || chain.some(({ state }) => state !== 'active');
      if (hasEnded) this.call.cancel(new Problem('cancelled', say.endedWithTask));
    } catch (error) {
      store.passOver(`watching the job ${this.id}`, error);
    }
  }

  private exited(): void {
    if (this.hasExited) return;
    this.hasExited = true;
    this.events.emit('start', false);
    const { store } = this.starter;
    store
      .transactionWhenFree(() => deleteJob(store, this.id))
      .catch((error) => store.passOver(`ending the job ${this.id}`, error));
  }
}
