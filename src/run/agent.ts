import { setTimeout as pause } from 'node:timers/promises';
import { attempt, Problem } from '../base/problem.ts';
import { lines, sentences, type Text, verbatim } from '../base/text.ts';
import type { Action, PrepareContext, Result } from '../gate/action.ts';
import type { Gate } from '../gate/gate.ts';
import type { Permit } from '../gate/permit.ts';
import type { PerformContext, Step } from '../gate/tool.ts';
import { connectionAllowed } from '../messages/connections.ts';
import { stillAllowed } from '../messages/jobs.ts';
import * as say from '../messages/run.ts';
import type { PortLease, TaskNetwork } from '../network/task-network.ts';
import { commandTerms } from '../policy/command-terms.ts';
import type { EffectivePolicy } from '../policy/effective.ts';
import type { AuthContext } from '../policy/effects.ts';
import type { Project } from '../project/project.ts';
import { type ConnectionJudge, forward } from '../sandbox/command-network.ts';
import type { SandboxPlan } from '../sandbox/plan.ts';
import { probeSandbox } from '../sandbox/probe.ts';
import { seccompFilter } from '../sandbox/seccomp.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { Connections } from '../steps/shell/connections.ts';
import type { CommandPlan } from '../steps/shell/plan.ts';
import { prepareCommand } from '../steps/shell/prepare.ts';
import { settle } from '../steps/shell/settle.ts';
import { snapshotIntoDraft } from '../steps/shell/snapshot.ts';
import type { Launch } from './launch.ts';

const LOOK_EVERY_MS = 500;
// A slow snapshot is followed by a longer rest, but one that is still short enough that a kill loses little.
const GATHER_MS = { least: 300, most: 2000, perMsTaken: 20 };
const NOTES_KEPT = 10;

/** Says why the role cannot have a whole agent. Its commands go unseen, so all must be allowed, and in a draft. */
function unfitPolicy({ mode, policy }: AuthContext): Text | undefined {
  if (mode !== 'draft') return say.needsDraftMode(mode);
  if (policy.settings.sandbox === 'off') return say.sandboxIsOff;
  const isOpen = policy.allAllow(({ anyBash }) => anyBash.length > 0 && anyBash.every(({ ask }) => ask !== 'always'));
  return isOpen ? undefined : say.needsAnyCommand(policy.accepted.role);
}

/** Says why this machine cannot have a whole agent. */
export async function unfitMachine({ root, store }: Project): Promise<Text | undefined> {
  if (process.platform !== 'linux' || !seccompFilter()) return say.needsLinux;
  const { backend, summary, advice } = await probeSandbox(root, store.folder);
  return backend === 'copy' ? undefined : sentences(say.needsBubblewrap, summary, advice);
}

/** Says why `run` cannot work here, if it cannot. */
export const obstacleToRun = async (project: Project, auth: AuthContext) =>
  (await unfitMachine(project)) ?? unfitPolicy(auth);

/** Tests whether `next` takes back something that a running sandbox cannot give up. */
const takesBack = (first: SandboxPlan, next: SandboxPlan) =>
  first.mounts.some((path) => !next.mounts.includes(path)) ||
  Object.keys(first.environment).some((name) => !(name in next.environment)) ||
  (first.gitHistory && !next.gitHistory) ||
  next.processes < first.processes ||
  next.memoryBytes < first.memoryBytes;

interface Events {
  readonly stop: AbortSignal;
  onNetwork(network: TaskNetwork): Promise<void>;
  onCopied(): void;
  onStart(): void;
  onExit(): void;
  /** Tells the person something. */
  onNote(note: Text): void;
}

/** Runs a whole agent as one long job in its draft's copy. Its start, its hosts and its changes take the one route. */
export class Agent {
  /** Remembers the policy that the sandbox was last brought in step with, and whether that allowed the agent. */
  private inStep: { policy?: EffectivePolicy; isAllowed: Promise<boolean> } = { isAllowed: Promise.resolve(false) };
  private running: { first: SandboxPlan; context: PerformContext } | undefined;
  private connections: Connections | undefined;
  private network: TaskNetwork | undefined;
  private routeFor: ConnectionJudge['routeFor'];
  private terms: SandboxPlan | undefined;
  private ports: PortLease[] = [];
  private readonly reached = new Map<string, Promise<boolean>>();
  private readonly stopping = new AbortController();
  private snapshots: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private gatherMs = GATHER_MS.least;
  private notes: Text[] = [];

  constructor(
    private readonly gate: Gate,
    private readonly launch: Launch,
    private readonly events: Events,
  ) {}

  /** Makes the step that lasts as long as the agent. */
  step(subject: string, cwd: string): Step<CommandPlan> {
    return {
      prepare: async (context) => ({ ...(await this.plan(context, cwd)), subject, logged: { commands_seen: false } }),
      perform: (permit, context) => this.run(permit, context),
    };
  }

  /** Takes what the agent has not been told yet of its refused files and hosts. */
  takeNotes(): Text[] {
    return [...this.notes.splice(0), ...(this.connections?.takeNotes() ?? [])];
  }

  /** Takes what the agent has changed into the draft. What needs a question waits for `submit` or the end. */
  snapshot(): Promise<void> {
    const take = async () => {
      const context = this.running?.context;
      const copy = context?.workspace.copy();
      if (!context || !copy) return;
      const follow = (step: Step<unknown>) => context.spawn('snapshot', step).outcome;
      const { status = 'done', text } = await snapshotIntoDraft(copy, { mayAsk: false }, { ...context, follow });
      if (status !== 'done' && text) this.notes = [...this.notes, text].slice(-NOTES_KEPT);
    };
    this.snapshots = this.snapshots.then(take).catch((error) => this.gate.project.store.passOver('a snapshot', error));
    return this.snapshots;
  }

  /** Brings the sandbox in step with the policy, so a yes needs no restart. False while that allows nothing. */
  keepUp(): Promise<boolean> {
    const policy = attempt(() => this.gate.session.auth().policy);
    const { running, inStep } = this;
    if (!policy || !running) return Promise.resolve(false);
    if (inStep.policy?.isSame(policy)) return inStep.isAllowed;
    const check = async () => (await this.gate.spawn('run_check', this.check(running.first)).outcome).status === 'done';
    this.inStep = { policy, isAllowed: inStep.isAllowed.then(check) };
    return this.inStep.isAllowed;
  }

  /** Allows and logs a host of the model's vendor. The person chose it with the client, so it needs no rule. */
  async mayReachVendor(destination: string): Promise<boolean> {
    const step = { prepare: () => bookkeeping(destination, undefined), perform: () => ({ text: connectionAllowed }) };
    const isLogged =
      this.reached.get(destination) ?? this.gate.spawn('connect', step).outcome.then(({ status }) => status === 'done');
    this.reached.set(destination, isLogged);
    return (await isLogged) || !this.reached.delete(destination);
  }

  /** Plans the agent as a command that no rule names, as that is all that the gate knows of what it will run. */
  private async plan(context: PrepareContext, cwd: string): Promise<Action<CommandPlan>> {
    const action = await prepareCommand({ command: 'true', cwd, background: true, byAgent: true }, context);
    const { effect, sandbox } = action.plan;
    const start = { backend: sandbox.backend, script: sandbox.script, cwd, background: true, online: true };
    const online = await context.workspace.planCommand(start, commandTerms(context.auth, effect));
    return { ...action, plan: { ...action.plan, sandbox: online } };
  }

  private check(first: SandboxPlan): Step<CommandPlan> {
    return {
      prepare: async (context) => {
        const action = await this.plan(context, '');
        const cause = unfitPolicy(context.auth) ?? (takesBack(first, action.plan.sandbox) && say.tookBack);
        if (!cause) return { ...action, subject: 'run' };
        this.stopping.abort(new Problem('stale', lines(say.stoppedByPolicy, cause)));
        throw this.stopping.signal.reason;
      },
      perform: async (permit, context) => {
        const { sandbox } = permit.plan;
        // An empty command shows the copy and its repository under the new rules.
        const empty = { ...sandbox, background: false, signal: context.signal, onOutput() {} };
        const finished = await context.workspace.run({ ...empty, connections: new Connections(permit, context) });
        if (typeof finished !== 'number') await finished.release();
        await this.connect(permit, context);
        if (sandbox.mounts.some((path) => !first.mounts.includes(path))) this.notes.push(say.needsRestart);
        return { text: stillAllowed };
      },
    };
  }

  /** Has hosts, ports and secrets judged under this permit from here on. */
  private async connect(permit: Permit<CommandPlan>, context: PerformContext): Promise<void> {
    const { network, ports: before } = this;
    const { localPorts, publishPorts } = permit.plan.sandbox;
    const connections = new Connections(permit, context, { isWholeAgent: true });
    this.connections = connections;
    this.terms = permit.plan.sandbox;
    const open = (direction: 'local' | 'publish', port: number) =>
      network ? forward(network, direction, port, connections, this.routeFor) : [];
    const leases = [
      ...localPorts.map((port) => open('local', port)),
      ...publishPorts.map((port) => open('publish', port)),
    ];
    this.ports = (await Promise.all(leases)).flat();
    for (const lease of before) lease.close();
  }

  private judge(permit: Permit<CommandPlan>, context: PerformContext): ConnectionJudge {
    const { providers, vendorHosts } = this.launch;
    // Through a tunnel, the agent could use a key of its own there.
    const relayed = [...providers.values()].map(({ url }) => new URL(url).hostname);
    return {
      judge: async (host, port) => {
        if (relayed.includes(host)) return false;
        if (port === 443 && vendorHosts.includes(host))
          return (await this.mayReachVendor(`${host}:${port}`)) && { wildcard: false };
        return ((await this.keepUp()) && this.connections?.judge(host, port)) ?? false;
      },
      onRefused: (host, port, reason) => this.connections?.onRefused(host, port, reason),
      onNetwork: async (network, routeFor) => {
        this.network = network;
        this.routeFor = routeFor;
        await this.events.onNetwork(network);
        await this.connect(permit, context);
      },
      // `connect` forwards the ports, as they can change.
      mayOpen: () => false,
      judgePort: async () => false,
      onPort() {},
    };
  }

  private async run(permit: Permit<CommandPlan>, context: PerformContext): Promise<Result> {
    const { sandbox } = permit.plan;
    const { launch, events, gate } = this;
    this.inStep = { policy: gate.session.auth().policy, isAllowed: Promise.resolve(true) };
    this.running = { first: sandbox, context };
    const keys = [...launch.providers.values()].map(({ key }) => key);
    const inherited = Object.entries(sandbox.environment).filter(([, value]) => !keys.includes(value));
    const patrol = setInterval(() => void this.keepUp(), LOOK_EVERY_MS);
    const finished = await context.workspace
      .run({
        ...sandbox,
        script: launch.script,
        agent: launch.agent,
        mounts: [...sandbox.mounts, ...launch.mounts],
        environment: { ...Object.fromEntries(inherited), ...launch.environment },
        connections: this.judge(permit, context),
        termsNow: () => this.terms ?? sandbox,
        signal: AbortSignal.any([context.signal, this.stopping.signal]),
        stop: events.stop,
        onStart: events.onStart,
        onCopied: events.onCopied,
        onOutput() {},
        onFollowed: () => this.snapshotSoon(),
      })
      .finally(() => {
        clearInterval(patrol);
        clearTimeout(this.timer);
        this.running = undefined;
        for (const lease of this.ports) lease.close();
        events.onExit();
      });
    if (typeof finished === 'number') throw new Error('an agent ran without a sandbox');
    await this.snapshots;
    await this.untilPolicyIsUsable();
    const report = await settle(finished, permit.plan, context, { askedToStop: events.stop.aborted, printed: '' });
    const { status, code, exit_code, logged, text = verbatim('') } = report;
    return { status, code, exit_code, text, logged: { ...logged, commands_seen: false } };
  }

  private snapshotSoon(): void {
    this.timer ??= setTimeout(async () => {
      await this.snapshots;
      this.timer = undefined;
      const began = performance.now();
      await this.snapshot();
      const { least, most, perMsTaken } = GATHER_MS;
      this.gatherMs = Math.min(most, Math.max(least, (performance.now() - began) * perMsTaken));
    }, this.gatherMs);
  }

  /** Waits while the policy has a mistake: the last changes cannot be judged then, and must not be dropped for it. */
  private async untilPolicyIsUsable(): Promise<void> {
    const isUsable = () => attempt(() => this.gate.session.auth()) !== undefined;
    if (!isUsable()) this.events.onNote(say.waitsForPolicy);
    while (!isUsable() && !this.events.stop.aborted) await pause(LOOK_EVERY_MS);
  }
}
