import { setTimeout as pause } from 'node:timers/promises';
import { newId } from '../../base/ids.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Problem } from '../../base/problem.ts';
import { type Text, verbatim } from '../../base/text.ts';
import type { SpawnedCall } from '../../gate/action.ts';
import type { Permit } from '../../gate/permit.ts';
import { loggedReason } from '../../gate/results.ts';
import type { PerformContext } from '../../gate/tool.ts';
import * as say from '../../messages/connections.ts';
import { registryAwaitsAnswer } from '../../messages/toolchains.ts';
import type { InstallTerms } from '../../policy/command-terms.ts';
import { domainFor, matchDomain } from '../../policy/domains.ts';
import type { Effect, PortDirection } from '../../policy/effects.ts';
import type { ConnectionJudge } from '../../sandbox/command-network.ts';
import { appendLog } from '../../store/log.ts';
import { isOwnPort } from '../../store/own-ports.ts';
import { bookkeeping } from '../bookkeeping.ts';
import { askForRegistry } from './install-question.ts';
import type { CommandPlan } from './plan.ts';

const TOOL = 'connect';
// Package managers give up on a silent connection soon after this.
const WAITS_FOR_ANSWER_MS = 10_000;

/** Sends each destination of one command down the route, once, and keeps what its reply must say of them. */
export class Connections implements ConnectionJudge {
  readonly published: number[] = [];
  private readonly calls = new Map<string, SpawnedCall>();
  private readonly questions = new Map<InstallTerms, { call: SpawnedCall; overdue: Promise<undefined> }>();
  private readonly told = new Set<string>();
  private readonly refused: { host: string; port: number }[] = [];
  private readonly others: Text[] = [];

  constructor(
    private readonly permit: Permit<CommandPlan>,
    private readonly context: PerformContext,
    /** Marks a whole agent, of whose commands the gate does not know which one connects. */
    private readonly options: { readonly isWholeAgent?: boolean } = {},
  ) {}

  async judge(host: string, port: number) {
    const { sandbox, mayAsk } = this.permit.plan;
    const destination = `${host}:${port}`;
    const isClosed = mayAsk && !matchDomain(sandbox.domains, host, port);
    const install = isClosed ? sandbox.installs.find(({ domains }) => matchDomain(domains, host, port)) : undefined;
    if (install && !(await this.opens(install, destination))) return false;
    const planned = [...sandbox.domains, ...(install?.domains ?? [])];
    const connect: Effect = { kind: 'connect', host, port, byCommand: sandbox.byCommand, planned };
    return (await this.allows(destination, connect)) && matchDomain(planned, host, port);
  }

  async judgePort(direction: PortDirection, port: number): Promise<boolean> {
    const destination = direction === 'local' ? `localhost:${port}` : `published localhost:${port}`;
    return this.mayOpen(port) && this.allows(destination, { kind: 'port', direction, port });
  }

  /** Tests a port anew for each connection, as Duckgate may start to listen there later. */
  mayOpen(port: number): boolean {
    if (!isOwnPort(this.context.store.folder, port)) return true;
    this.tell(`own ${port}`, say.ownPort(port));
    return false;
  }

  onPort(direction: PortDirection, port: number, failure?: Problem): void {
    if (failure) this.tell(`port ${port}`, failure.text);
    else if (direction === 'publish') this.published.push(port);
  }

  /** Records a connection that was allowed and then failed. The policy's own refusals are on record already. */
  onRefused(host: string, port: number, reason: Problem): void {
    const destination = `${host}:${port}`;
    const id = this.calls.get(destination)?.id;
    if (reason.code === 'not_allowed' || !this.tell(destination, say.notConnected(destination, reason.text))) return;
    const { store, session } = this.context;
    const { task, id: command } = this.permit;
    const row = { id: id ?? newId(), role: session.role, task, tool: TOOL, subject: destination, command };
    const status = reason.code === 'unreachable' ? 'failed' : 'denied';
    const entry = { ...row, status, code: reason.code, ...loggedReason(reason.text) } as const;
    store
      .transactionWhenFree(() => appendLog(store, entry))
      .catch((error) => store.passOver(`logging ${destination}`, error));
  }

  /** Takes what has not been told yet. */
  takeNotes(): Text[] {
    const refused = this.refused.splice(0);
    if (refused.length === 0) return this.others.splice(0);
    const advice = this.context.accessAdvice({ domains: refused.map(({ host, port }) => domainFor(host, port)) });
    const destinations = refused.map(({ host, port }) => `${host}:${port}`);
    return [say.hostsRefused(destinations, advice), ...this.others.splice(0)];
  }

  /** Asks about an install, known by its connection to a registry. That waits for the answer, once and briefly. */
  private async opens(install: InstallTerms, destination: string): Promise<boolean> {
    const commands = this.options.isWholeAgent ? [] : [this.permit.plan.effect.line.source];
    const question = this.questions.get(install) ?? {
      call: askForRegistry(this.context, install, commands),
      overdue: pause(WAITS_FOR_ANSWER_MS, undefined, { ref: false }),
    };
    this.questions.set(install, question);
    const outcome = await Promise.race([question.call.outcome, question.overdue]);
    if (outcome?.status === 'done') return true;
    if (outcome?.status === 'expired') this.questions.delete(install);
    const why = outcome ? verbatim(outcome.text) : registryAwaitsAnswer(question.call.id);
    this.tell(`asked ${destination}`, say.notConnected(destination, why));
    return false;
  }

  private async allows(destination: string, effect: Effect): Promise<boolean> {
    const known = this.calls.get(destination);
    if (known) return (await known.outcome).status === 'done';
    if (this.calls.size >= LIMITS.destinations) {
      this.tell('too many', say.tooManyHosts(LIMITS.destinations));
      return false;
    }
    const command = this.permit.id;
    const call = this.context.spawn(TOOL, {
      prepare: () => ({ ...bookkeeping(destination, undefined), effects: [effect], command, logged: { command } }),
      perform: () => ({ text: say.connectionAllowed }),
    });
    this.calls.set(destination, call);
    const { status, code, text } = await call.outcome;
    if (code === 'not_allowed' && effect.kind === 'connect') this.refused.push(effect);
    else if (status !== 'done') this.tell(destination, say.notConnected(destination, verbatim(text)));
    return status === 'done';
  }

  /** Keeps a note for the reply, and returns false if it has been told before. */
  private tell(key: string, note: Text): boolean {
    if (this.told.has(key)) return false;
    this.told.add(key);
    this.others.push(note);
    return true;
  }
}
