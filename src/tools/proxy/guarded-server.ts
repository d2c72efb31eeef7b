import { setTimeout as pause } from 'node:timers/promises';
import { acceptedDefinition, DefinitionWatch } from '../../approvals/definitions.ts';
import { fingerprint } from '../../approvals/refusals.ts';
import { attempt, Problem } from '../../base/problem.ts';
import { definitionChanged } from '../../messages/upstream.ts';
import type { ServerSettings } from '../../policy/schema.ts';
import { upstreamToolName } from '../../policy/upstream-names.ts';
import { version } from '../../project/installation.ts';
import type { Project } from '../../project/project.ts';
import { type Definition, Upstream } from '../../upstream/upstream.ts';

// A list of tools waits this long for a server. Clients give up on Duckgate itself after ten seconds.
const WAIT_FOR_UNKNOWN = 6000;
const WAIT_FOR_KNOWN = 1000;

/** Shows one upstream only through the definitions that the person has accepted. */
export class GuardedServer {
  readonly upstream: Upstream;
  /** Names the tools that the policy lists. What the server says of any other is never looked at. */
  listed: readonly string[] = [];
  private readonly watch: DefinitionWatch;
  private hasBeenWaitedFor = false;
  /** Holds a fingerprint of what the agent was last shown. */
  private shown: string | undefined;
  private stopListening: (() => void) | undefined;

  constructor(
    private readonly project: Project,
    role: string,
    name: string,
    readonly settings: ServerSettings,
    private readonly onChange: () => void,
  ) {
    this.watch = new DefinitionWatch(project, role, name);
    this.upstream = new Upstream(name, settings, {
      root: project.root,
      stateFolder: project.store.folder,
      version: version(),
      onCatalog: () => this.lookAtCatalog(),
    });
  }

  /** Gives the server a moment to say what it offers. What it says later reaches the agent as a change. */
  async catchUp(): Promise<void> {
    const isKnown = this.hasBeenWaitedFor || this.listed.every((tool) => this.accepted(tool));
    const timeUp = pause(isKnown ? WAIT_FOR_KNOWN : WAIT_FOR_UNKNOWN, undefined, { ref: false });
    // Its calls say why it cannot be reached.
    await Promise.race([this.upstream.refresh().catch(() => {}), timeUp]);
    this.hasBeenWaitedFor = true;
    this.shown = this.view();
  }

  lacks(tool: string): boolean {
    return this.upstream.catalog?.has(tool) === false;
  }

  /** Returns the accepted definition, and never throws: a broken store must not take the list of tools with it. */
  accepted(tool: string): Definition | undefined {
    return attempt(() => acceptedDefinition(this.project, this.upstream.name, tool));
  }

  /** Returns the tool's definition if the server runs and still stands by the accepted one, or throws a `Problem`. */
  async ready(tool: string, signal: AbortSignal, justAsked = false): Promise<Definition> {
    const { upstream } = this;
    const definition = await upstream.definitionOf(tool, signal, justAsked);
    const isAccepted = () => fingerprint(this.accepted(tool) ?? null) === fingerprint(definition);
    if (isAccepted()) return definition;
    const declined = this.review().get(tool);
    if (isAccepted()) return definition;
    throw new Problem('definition_changed', definitionChanged(upstreamToolName(upstream.name, tool), declined));
  }

  async close(): Promise<void> {
    await this.upstream.close();
    this.stopListening?.();
    // Should this fail, the request goes when this process does.
    attempt(() => this.watch.withdraw());
  }

  private review() {
    const held = this.watch.review(this.listed, this.upstream.catalog ?? new Map());
    // The yes comes from another process.
    if (held.size > 0) this.stopListening ??= this.project.store.notifier.listen(() => this.announce());
    return held;
  }

  private lookAtCatalog(): void {
    // The next call meets any fault here too, and reports it.
    attempt(() => this.review());
    this.announce();
  }

  private view(): string {
    return fingerprint(this.listed.map((tool) => [this.lacks(tool), this.accepted(tool)]));
  }

  private announce(): void {
    if (this.shown === undefined || this.shown === this.view()) return;
    this.shown = this.view();
    this.onChange();
  }
}
