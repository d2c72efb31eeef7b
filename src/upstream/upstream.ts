import type { FetchLike } from '@modelcontextprotocol/client';
import { errorMessage, Problem } from '../base/problem.ts';
import { lacksTool, unreachable } from '../messages/upstream.ts';
import type { Endpoint } from './endpoint.ts';
import { Redactor } from './redactor.ts';
import type { CallOptions, UpstreamResult, UpstreamSession } from './session.ts';

/** Holds all that a model is ever shown of a tool. Titles, icons and the server's claims about risk stay behind. */
export interface Definition {
  readonly description: string;
  readonly inputSchema: { type: 'object'; properties?: Record<string, unknown>; required?: string[] };
}

export type Catalog = ReadonlyMap<string, Definition>;

interface Host {
  readonly root: string;
  readonly stateFolder: string;
  readonly version: string;
  /** Hears whenever the server has listed its tools. */
  onCatalog(): void;
}

/** Stands for another MCP server. It is started when first needed, and again after it has died. */
export class Upstream {
  readonly redactor: Redactor;
  /** Holds what it last said that it offers, with secrets masked. */
  catalog: Catalog | undefined;
  private session: UpstreamSession | undefined;
  private listing: Promise<Catalog> | undefined;
  private fetch: FetchLike | undefined;
  private isOutdated = false;
  private readonly lifetime = new AbortController();

  constructor(
    readonly name: string,
    readonly endpoint: Endpoint,
    private readonly host: Host,
  ) {
    this.redactor = new Redactor(endpoint);
  }

  /** Asks the server what it offers, connecting if need be. */
  refresh(): Promise<Catalog> {
    this.listing ??= this.list().finally(() => {
      this.listing = undefined;
    });
    return this.listing;
  }

  /**
   * Returns the tool as the running server defines it. Throws a `Problem` if there is no such server or tool.
   * `justAsked` says that this very call has asked a moment ago.
   */
  async definitionOf(tool: string, signal: AbortSignal, justAsked = false): Promise<Definition> {
    // Over HTTP nothing tells us that the server was replaced, or that our session is gone.
    const isKnown = this.session && !this.listing && (justAsked || !this.endpoint.url);
    const definition = (isKnown ? this.catalog : await unlessAborted(this.refresh(), signal))?.get(tool);
    if (!definition) throw new Problem('upstream_failed', lacksTool(this.name, tool));
    return definition;
  }

  /** Sends one call, once. Whoever calls has just checked the definition, and so the connection. */
  async call(tool: string, args: Record<string, unknown>, options: CallOptions): Promise<UpstreamResult> {
    if (!this.session) throw new Problem('upstream_failed', unreachable(this.name, ''));
    const reply = await this.session.call(tool, args, options);
    // If the whole server hangs, and not just this call, it fails to answer here and is started afresh.
    if (reply.kind === 'timeout') this.refresh().catch(() => {});
    return reply;
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    await this.listing?.catch(() => {});
    await this.disconnect();
  }

  private async disconnect(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    await session?.close();
  }

  private async list(): Promise<Catalog> {
    const wasConnected = this.session !== undefined;
    try {
      return await this.fetchCatalog(this.session ?? (await this.connect()));
    } catch (error) {
      // A refusal, such as a rate limit, is no fault of the session's.
      if (error instanceof Problem) throw error;
      const cause = this.session?.explain(error) ?? errorMessage(error);
      await this.disconnect();
      if (wasConnected) return this.list();
      throw new Problem('upstream_failed', unreachable(this.name, this.redactor.diagnosis(cause)));
    }
  }

  private async connect(): Promise<UpstreamSession> {
    const { UpstreamSession } = await import('./session.ts');
    if (this.endpoint.url) this.fetch ??= (await import('./http.ts')).serverFetch(this, this.host.stateFolder);
    this.session = await UpstreamSession.open(this.endpoint, {
      root: this.host.root,
      version: this.host.version,
      signal: this.lifetime.signal,
      fetch: this.fetch,
      onToolsChanged: () => {
        this.isOutdated = true;
        if (this.session) this.refresh().catch(() => {});
      },
      onClosed: () => {
        this.session = undefined;
      },
    });
    return this.session;
  }

  private async fetchCatalog(session: UpstreamSession): Promise<Catalog> {
    // News can arrive while the list is on its way. A server that sends some every time must not keep us here.
    for (let round = 1; ; round++) {
      this.isOutdated = false;
      const tools = await session.listTools(this.lifetime.signal);
      if (this.isOutdated && round < 3) continue;
      this.catalog = new Map(
        tools.map(({ name, description = '', inputSchema }) => {
          // A client rejects the whole list if one schema's `type` is masked, as a secret such as "object" would do.
          const schema = { ...this.redactor.json(withoutHeaderHints(inputSchema)), type: 'object' } as const;
          return [name, { description: this.redactor.text(description), inputSchema: schema }];
        }),
      );
      this.host.onCatalog();
      return this.catalog;
    }
  }
}

/** Removes `x-mcp-header`, which asks for HTTP headers on the way to that server. We send those; our clients must not. */
function withoutHeaderHints<Schema>(schema: Schema): Schema {
  const dropHint = (key: string, value: unknown) =>
    key === 'x-mcp-header' && typeof value === 'string' ? undefined : value;
  return JSON.parse(JSON.stringify(schema, dropHint));
}

/** Stops waiting, and lets the work go on for whoever else needs it. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    if (signal.aborted) abort();
  });
}
