import { isDeepStrictEqual } from 'node:util';
import { PolicyWatch } from '../approvals/policy-watch.ts';
import type { Request } from '../approvals/requests.ts';
import { errorMessage, Problem } from '../base/problem.ts';
import type { Answer } from '../base/question.ts';
import { verbatim } from '../base/text.ts';
import * as say from '../messages/outcomes.ts';
import { noSuchText } from '../messages/running.ts';
import { InvalidPolicy } from '../policy/parse.ts';
import { type Permissions, permissionsOf } from '../policy/permissions.ts';
import type { Project } from '../project/project.ts';
import { type LogEntry, readLog } from '../store/log.ts';
import { AgentSession, type SessionOptions } from '../tasks/agent-session.ts';
import { recover } from '../workspace/journal.ts';
import type { SourceContext, StepResult, ToolSource } from './action.ts';
import { awaitOutcome, type CallOptions, deliverAnswer } from './await-outcome.ts';
import { Call } from './call.ts';
import { EndingsLog } from './call-log.ts';
import { pieceAt } from './long-text.ts';
import type { Outcome, ToolDescription } from './outcome.ts';
import { endingOf } from './results.ts';
import { route } from './route.ts';
import { targetsOf } from './targets.ts';
import { findTool, offeredTools, WAIT } from './toolbox.ts';

const DEFAULT_WAIT = 45_000;
const OUTCOMES_KEPT = 200;
const LONG_TEXTS_KEPT = 8;

/** What one agent talks to. Every face makes one, and has no other way to the machine. */
export class Gate {
  readonly session: AgentSession;
  private readonly watch: PolicyWatch;
  private readonly running = new Set<Call>();
  /** Calls whose caller was told `pending`, for `wait`. */
  private readonly awaited = new Map<string, Call>();
  private readonly longTexts = new Map<string, string>();
  private readonly endings: EndingsLog;
  private latest: Call | undefined;
  private closed = false;

  constructor(
    readonly project: Project,
    private readonly sources: readonly ToolSource[],
    options: SessionOptions = {},
  ) {
    this.session = new AgentSession(project, options);
    this.watch = new PolicyWatch(project, this.session.role);
    this.endings = new EndingsLog(project.store);
    try {
      recover(project);
    } catch {
      // The server stays up. Each call tries again, and says what is wrong.
    }
  }

  /**
   * What to describe to the model. While the policy is unusable the tools stay listed, and deny:
   * some clients never ask for the list again.
   */
  permissions(): Permissions | undefined {
    const { policy } = this.project.policyFile.read();
    return (
      this.acceptedPermissions() ??
      (policy instanceof InvalidPolicy ? undefined : attempt(() => permissionsOf(policy, this.session.role)))
    );
  }

  async tools(): Promise<ToolDescription[]> {
    const permissions = this.permissions();
    const tools = await offeredTools(this.sources, this.sourceContext(), permissions);
    return [...tools.map((tool) => tool.describe(permissions)), WAIT];
  }

  /** Whether a call is waiting for an answer, or running. */
  get isBusy(): boolean {
    return this.running.size > 0;
  }

  /** Calls `listener` when the tools may have changed. */
  onToolsChanged(listener: () => void): void {
    this.watch.start(listener);
    for (const source of this.sources) source.onChange?.(listener);
  }

  /** Never throws: whatever happens is an outcome. */
  async call(tool: string, args: Record<string, unknown> = {}, options: CallOptions = {}): Promise<Outcome> {
    if (tool === WAIT.name && args.offset) return this.readOn(String(args.id ?? ''), Number(args.offset));
    if (tool === WAIT.name) return this.wait(String(args.id ?? ''), options);
    const call = new Call(tool, args);
    const twin = this.running.size > 0 || this.latest?.delivered === false ? await this.twinOf(call) : undefined;
    if (twin) return this.awaitOutcome(twin, options);
    this.latest = call;
    this.running.add(call);
    if (this.closed) call.cancel();
    void this.run(call);
    return this.awaitOutcome(call, options);
  }

  /** Goes on with a call whose channel said `leave`. With no answer, the request stays open for the inbox. */
  resume(request: Pick<Request, 'id' | 'serial'>, answer: Answer | undefined, options: CallOptions): Promise<Outcome> {
    const call = this.awaited.get(request.id);
    if (call?.request?.serial === request.serial) {
      if (answer) deliverAnswer(this.project, call, request.serial, answer, 'client');
      else if (call.request.channels.includes('inbox')) call.offered = request.serial;
      else
        return this.awaitOutcome(call, {
          ...options,
          wait: 0,
          channel: { name: 'client', ask: async () => undefined },
        });
    }
    return this.wait(request.id, options);
  }

  /** Withdraws its questions, stops its work, and ends its implicit task. The project stays open. */
  async close(): Promise<void> {
    this.closed = true;
    this.watch.stop();
    const calls = [...this.running];
    for (const call of calls) call.cancel();
    await Promise.all(calls.map((call) => call.until(() => call.outcome !== undefined)));
    this.endings.flush();
    await Promise.allSettled([this.session.leave(), ...this.sources.map((source) => source.close?.())]);
  }

  private acceptedPermissions(): Permissions | undefined {
    const accepted = attempt(() => this.project.accepted());
    return accepted && attempt(() => permissionsOf(accepted, this.session.role));
  }

  private sourceContext(accepted = this.acceptedPermissions()): SourceContext {
    return { project: this.project, session: this.session, accepted };
  }

  /** The earlier call that this one repeats, if the person has been asked about that. */
  private async twinOf(call: Call): Promise<Call | undefined> {
    // An outcome that was never collected answers a repeat, unless the agent has moved on since.
    const candidates = [...this.running, ...(this.latest?.delivered === false ? [this.latest] : [])];
    const isRepeatOf = (other: Call) =>
      other.tool === call.tool &&
      (other.usesPurpose ? isDeepStrictEqual(other.args, call.args) : other.fingerprint === call.fingerprint);
    const twin = attempt(() => candidates.find((other) => !other.signal.aborted && isRepeatOf(other)));
    await twin?.until(() => twin.phase !== 'preparing' || twin.outcome !== undefined);
    const worthJoining = twin?.outcome?.status !== 'expired' && twin?.outcome?.status !== 'declined';
    return twin?.hasAsked && worthJoining && isRepeatOf(twin) ? twin : undefined;
  }

  private async awaitOutcome(call: Call, options: CallOptions): Promise<Outcome> {
    const policyWait = () => this.acceptedPermissions()?.policy.data.approval.wait ?? DEFAULT_WAIT;
    const outcome = await awaitOutcome(this.project, call, options, policyWait);
    if (outcome.status !== 'pending') return outcome;
    this.awaited.set(call.id, call);
    for (const [id, old] of this.awaited) if (this.awaited.size > OUTCOMES_KEPT && old.outcome) this.awaited.delete(id);
    return outcome;
  }

  private async wait(id: string, options: CallOptions): Promise<Outcome> {
    const call = this.awaited.get(id);
    if (call) return this.awaitOutcome(call, options);
    const language = this.project.language();
    const [row] = attempt(() => readLog(this.project.store, { id, endings: true, limit: 1 })) ?? [];
    if (row?.role !== this.session.role)
      return {
        id,
        status: 'failed',
        code: 'unknown_id',
        text: say.notDone(say.unknownCall(id.slice(0, 40)))[language],
      };
    const status = row.status === 'withdrawn' ? 'failed' : (row.status as Outcome['status']);
    return { id, status, code: row.code, exit_code: row.exit_code, text: say.endedEarlier(id, row.status)[language] };
  }

  private readOn(id: string, offset: number): Outcome {
    const language = this.project.language();
    const whole = this.longTexts.get(id);
    if (whole === undefined || !Number.isInteger(offset) || offset < 0 || offset >= whole.length) {
      return { id, status: 'failed', code: 'unknown_id', text: say.notDone(noSuchText)[language] };
    }
    return { id, status: 'done', text: pieceAt(whole, offset, id, language) };
  }

  private async run(call: Call): Promise<void> {
    const { project, session } = this;
    let result: StepResult;
    try {
      project.store.refresh();
      const auth = this.auth();
      recover(project);
      const tool = await findTool(
        this.sources,
        this.sourceContext(auth.policy.accepted),
        auth.policy.accepted,
        call.tool,
      );
      const language = project.languageOf(auth.policy.accepted.policy);
      const step = await tool.bind(call.args);
      result = await route(call, step, { project, session, auth, language, signal: call.signal });
    } catch (error) {
      result = endingOf(error, project.language());
    }
    this.running.delete(call);
    call.end(this.conclude(call, result));
  }

  private auth() {
    try {
      const auth = this.session.auth();
      if (auth.policy.hasEdits) this.watch.look();
      return auth;
    } catch (error) {
      this.watch.look();
      throw error;
    }
  }

  private conclude(call: Call, { logged, whole, ...result }: StepResult): Outcome {
    const { id, tool, args } = call;
    if (whole) this.longTexts.set(id, whole);
    for (const old of this.longTexts.keys()) if (this.longTexts.size > LONG_TEXTS_KEPT) this.longTexts.delete(old);
    const { code, exit_code } = result;
    const named = [args.path, args.command, args.from, args.operation].find((value) => typeof value === 'string');
    const subject = call.subject ?? named?.slice(0, 1000);
    const entry: LogEntry = {
      id,
      role: this.session.role,
      task: this.session.taskId,
      tool,
      status: code === 'cancelled' && call.phase === 'asking' ? 'withdrawn' : result.status,
      subject,
      targets: targetsOf(args, subject),
      purpose: call.purpose || undefined,
      code,
      exit_code,
      ...logged,
    };
    // A read has its start on record and changes nothing, so its reply need not wait for the row of its end.
    if (call.phase === 'quick' && result.status === 'done') {
      this.endings.appendSoon(entry);
      return { ...result, id };
    }
    try {
      this.endings.append(entry);
      return { ...result, id };
    } catch (error) {
      if (result.status !== 'done') return { ...result, id };
      const note = say.endUnrecorded(error instanceof Problem ? error.text : verbatim(errorMessage(error)));
      return { ...result, id, text: `${result.text}\n${note[this.project.language()]}` };
    }
  }
}

/** For what is only described, never decided: a call meets the same fault, and reports it. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
