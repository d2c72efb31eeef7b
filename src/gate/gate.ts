import { isDeepStrictEqual } from 'node:util';
import { waitsElsewhere } from '../approvals/channels.ts';
import { PolicyWatch } from '../approvals/policy-watch.ts';
import type { Request } from '../approvals/requests.ts';
import type { Code } from '../base/codes.ts';
import { attempt, errorCode } from '../base/problem.ts';
import type { Answer } from '../base/question.ts';
import type { Text } from '../base/text.ts';
import * as say from '../messages/outcomes.ts';
import { noSuchText } from '../messages/running.ts';
import { InvalidPolicy } from '../policy/parse.ts';
import { type Permissions, permissionsOf } from '../policy/permissions.ts';
import type { Project } from '../project/project.ts';
import { readLog } from '../store/log.ts';
import { AgentSession, type SessionOptions } from '../tasks/agent-session.ts';
import { liveWorkspace } from '../workspace/live.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { SpawnedCall, StepResult } from './action.ts';
import { awaitOutcome, type CallOptions, type Channel, deliverAnswer } from './await-outcome.ts';
import { Call } from './call.ts';
import { CallLog } from './call-log.ts';
import { pieceAt } from './long-text.ts';
import type { Outcome, ToolDescription } from './outcome.ts';
import { causeOf, inLanguage, resultOfError } from './results.ts';
import { queue, route } from './route.ts';
import type { SourceContext, Step, ToolSource } from './tool.ts';
import { findTool, offeredTools, WAIT } from './toolbox.ts';
import { Workspaces } from './workspaces.ts';

const DEFAULT_WAIT = 45_000;
const OUTCOMES_KEPT = 200;
const LONG_TEXTS_KEPT = 8;
const SILENT_CLIENT: Channel = { name: 'client', ask: async () => undefined };

/** Serves one agent. Every face makes one, and has no other way to the machine. */
export class Gate {
  readonly session: AgentSession;
  private readonly watch: PolicyWatch;
  private readonly running = new Set<Call>();
  /** Holds the calls whose caller was told `pending`, for `wait`. */
  private readonly awaited = new Map<string, Call>();
  private readonly spawned = new WeakMap<SpawnedCall, Call>();
  private readonly longTexts = new Map<string, string>();
  private readonly workspaces: Workspaces;
  private readonly log: CallLog;
  private firstRecovery: Promise<void>;
  private latest: Call | undefined;
  private closed = false;

  constructor(
    readonly project: Project,
    private readonly sources: readonly ToolSource[],
    options: SessionOptions = {},
  ) {
    this.session = new AgentSession(project, options);
    this.watch = new PolicyWatch(project, this.session.role);
    this.workspaces = new Workspaces(project, this.session);
    this.log = new CallLog(project.store, this.session);
    this.firstRecovery = this.catchUp(liveWorkspace(project)).catch(() => {
      // The store has failed, and each call says so.
    });
  }

  /**
   * Returns the permissions to describe to the model. While the policy is unusable the tools stay listed, and deny:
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

  /** Runs `work` once, when the gate has recovered from any crash, and before any call. */
  beforeCalls(work: () => Promise<void>): void {
    this.firstRecovery = this.firstRecovery.then(work).catch((error) => {
      if (errorCode(error) !== 'store_unavailable') this.project.store.passOver('starting', error);
    });
  }

  /** Tests whether a call is waiting for an answer, or running. */
  get isBusy(): boolean {
    return this.running.size > 0;
  }

  /** Calls `listener` when the tools may have changed. */
  onToolsChanged(listener: () => void): void {
    this.watch.start(listener);
    for (const source of this.sources) source.onChange?.(listener);
  }

  /** Runs one call of a tool. It never throws: whatever happens is an outcome. */
  async call(tool: string, given?: Record<string, unknown> | null, options: CallOptions = {}): Promise<Outcome> {
    // A program can pass anything, whatever the types say.
    const args = given ?? {};
    if (typeof tool !== 'string' || typeof args !== 'object' || Array.isArray(args))
      return this.failure('', 'invalid_arguments', say.argumentsNotObject);
    if (tool === WAIT.name) {
      const [id, offset] = [args.id ?? '', args.offset ?? 0];
      if (![id, offset].every((value) => ['string', 'number'].includes(typeof value)))
        return this.failure('', 'invalid_arguments', say.badWait);
      if (args.stop === true) this.awaited.get(String(id))?.cancel();
      return offset ? this.readOn(String(id), Number(offset)) : this.wait(String(id), options);
    }
    const call = new Call(tool, args, this.session.agent);
    const twin = this.running.size > 0 || this.latest?.delivered === false ? await this.twinOf(call) : undefined;
    if (twin) return this.awaitOutcome(twin, options);
    this.latest = call;
    void this.run(call);
    return this.awaitOutcome(call, options);
  }

  /** Goes on with a call whose channel said `leave`. With no answer, the request stays open for the inbox. */
  resume(request: Pick<Request, 'id' | 'serial'>, answer: Answer | undefined, options: CallOptions): Promise<Outcome> {
    const call = this.awaited.get(request.id);
    if (call?.request?.serial === request.serial) {
      if (answer) deliverAnswer(this.project, call, request.serial, answer, 'client');
      else if (waitsElsewhere(call.request)) call.offered = request.serial;
      else return this.awaitOutcome(call, { ...options, wait: 0, channel: SILENT_CLIENT });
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
    await this.firstRecovery;
    await this.log.catchUp();
    this.session.leave();
    for (const closed of await Promise.allSettled(
      [this.workspaces, ...this.sources].map(async (part) => part.close?.()),
    )) {
      if (closed.status === 'rejected') this.project.store.passOver('closing the gate', closed.reason);
    }
  }

  /** Answers what never became a call. */
  private failure(id: string, code: Code, reason: Text): Outcome {
    return { id, status: 'failed', code, text: say.notDone(reason)[this.project.language()] };
  }

  /** Finishes a crashed update. If it cannot, reads go on; a step that writes tries again, and is denied. */
  private catchUp(workspace: Workspace, signal?: AbortSignal): Promise<void> {
    return workspace.catchUp(signal).catch((error) => {
      if (errorCode(error) !== 'recovery_failed') throw error;
      this.project.store.passOver('recovering', error);
    });
  }

  private acceptedPermissions(): Permissions | undefined {
    const accepted = attempt(() => this.project.accepted());
    return accepted && attempt(() => permissionsOf(accepted, this.session.role));
  }

  private sourceContext(accepted = this.acceptedPermissions()): SourceContext {
    return { project: this.project, session: this.session, accepted };
  }

  /** Finds the earlier call that this one repeats, if the person has been asked about that. */
  private async twinOf(call: Call): Promise<Call | undefined> {
    // An outcome that was never collected answers a repeat, unless the agent has moved on since.
    const candidates = [...this.running, ...(this.latest?.delivered === false ? [this.latest] : [])];
    const isRepeatOf = (other: Call) =>
      other.tool === call.tool &&
      (other.usesPurpose ? isDeepStrictEqual(other.args, call.args) : other.fingerprint === call.fingerprint);
    const twin = attempt(() => candidates.find((other) => !other.signal.aborted && isRepeatOf(other)));
    await twin?.until(() => twin.state.name !== 'preparing' || twin.isHeldUp);
    const worthJoining = twin?.outcome?.status !== 'expired' && twin?.outcome?.status !== 'declined';
    return twin?.hasAsked && worthJoining && isRepeatOf(twin) ? twin : undefined;
  }

  private async awaitOutcome(call: Call, options: CallOptions): Promise<Outcome> {
    const policyWait = () => this.acceptedPermissions()?.policy.data.approval.wait ?? DEFAULT_WAIT;
    const outcome = await awaitOutcome(this.project, call, options, policyWait);
    if (outcome.status === 'pending') this.keepForWait(call);
    else if (call.continuesIn) return this.awaitOutcome(call.continuesIn, options);
    // A client that came back with the answer still wants the outcome of its own call.
    else if (call.interrupted?.delivered === false) return this.awaitOutcome(call.interrupted, options);
    return outcome;
  }

  private keepForWait(call: Call): void {
    this.awaited.set(call.id, call);
    for (const [id, old] of this.awaited) if (this.awaited.size > OUTCOMES_KEPT && old.outcome) this.awaited.delete(id);
  }

  private async wait(id: string, options: CallOptions): Promise<Outcome> {
    const call = this.awaited.get(id);
    if (call) return this.awaitOutcome(call, options);
    const language = this.project.language();
    const [row] = attempt(() => readLog(this.project.store, { id, endings: true, limit: 1 })) ?? [];
    if (row?.role !== this.session.role) return this.failure(id, 'unknown_id', say.unknownCall(id.slice(0, 40)));
    const status = row.status === 'withdrawn' ? 'failed' : (row.status as Outcome['status']);
    return { id, status, code: row.code, exit_code: row.exit_code, text: say.endedEarlier(id, row.status)[language] };
  }

  private readOn(id: string, offset: number): Outcome {
    const whole = this.longTexts.get(id) ?? '';
    const isWithin = Number.isInteger(offset) && offset >= 0 && offset < whole.length;
    if (!isWithin) return this.failure(id, 'unknown_id', noSuchText);
    return { id, status: 'done', text: pieceAt(whole, offset, id, this.project.language()) };
  }

  /** Sends a step down the route that no agent called for. */
  spawn(tool: string, step: Step<unknown>, parent?: Call): SpawnedCall {
    // A whole agent moves on without a call, and an outcome from before that must not answer its next one.
    if (step.writes && this.latest?.outcome) this.latest = undefined;
    const call = new Call(tool, {}, this.session.agent);
    if (parent && step.interrupts) {
      [parent.interruption, call.interrupted] = [call, parent];
      this.keepForWait(call);
      call.watch(() => parent.notify());
    }
    const outcome = this.run(call, step);
    const spawned = { id: call.id, outcome, cancel: (reason: unknown) => call.cancel(reason) };
    this.spawned.set(spawned, call);
    return spawned;
  }

  /** Sends a call down the route. Without a `step`, the call's tool makes one of its arguments. */
  private async run(call: Call, step?: Step<unknown>): Promise<Outcome & StepResult> {
    this.running.add(call);
    // A command that the closing ends still has its changes taken into the draft.
    if (this.closed && !step?.writes) call.cancel();
    const language = () => this.project.language();
    const stopped = (error: unknown) => inLanguage(resultOfError(causeOf(error, call.signal)), language());
    const routed = await this.route(call, step).catch(stopped);
    const { logged: _, isLogged: __, whole, continuesIn, ...result } = await this.log.conclude(call, routed, language);
    call.continuesIn = continuesIn && this.spawned.get(continuesIn);
    if (whole) this.longTexts.set(call.id, whole);
    for (const old of this.longTexts.keys()) if (this.longTexts.size > LONG_TEXTS_KEPT) this.longTexts.delete(old);
    this.running.delete(call);
    const news = step || result.content ? undefined : this.workspaces.takeNews();
    const outcome = { ...result, id: call.id, ...(news && { text: `${news[language()]}\n${result.text}` }) };
    call.advance({ name: 'ended', outcome });
    return outcome;
  }

  /** Opens the workspace that a call works in, once any crashed update is finished. */
  private async enter(signal: AbortSignal) {
    const { session, workspaces } = this;
    await this.firstRecovery;
    this.project.store.refresh();
    const first = this.auth();
    const task = session.taskId;
    const workspace = first.mode === 'draft' ? await workspaces.draft() : workspaces.live();
    await this.catchUp(workspace, signal);
    // Taking up a draft changes the task.
    return { workspace, auth: session.taskId === task ? first : this.auth() };
  }

  private async route(call: Call, given?: Step<unknown>): Promise<StepResult> {
    const { project, session } = this;
    const { store } = project;
    const { signal } = call;
    const { workspace, auth } = await queue(call, this.enter(signal));
    const { accepted } = auth.policy;
    const tool = () => findTool(this.sources, this.sourceContext(accepted), accepted, call.tool);
    const step = given ?? (await (await tool()).bind(call.args, project));
    const language = project.languageOf(accepted.policy);
    const spawn = (tool: string, next: Step<unknown>) => this.spawn(tool, next, call);
    return route(call, step, { project, store, workspace, session, auth, language, signal, spawn });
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
}
