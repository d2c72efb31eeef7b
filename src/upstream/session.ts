import { setTimeout as pause } from 'node:timers/promises';
import {
  type CallToolResult,
  Client,
  type FetchLike,
  isSpecType,
  type JSONRPCMessage,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
  type Tool,
} from '@modelcontextprotocol/client';
import { Problem } from '../base/problem.ts';
import { causeOf, type Endpoint, expand, expandAll } from './endpoint.ts';
import { ProcessTransport } from './process-transport.ts';

const TO_CONNECT = 30_000;
const TO_LIST = 10_000;
const TO_END = 1000;

export interface SessionOptions {
  readonly root: string;
  readonly version: string;
  readonly signal: AbortSignal;
  /** Makes the requests to a server with a `url`. */
  readonly fetch?: FetchLike;
  onToolsChanged(): void;
  onClosed(): void;
}

export interface CallOptions {
  readonly signal: AbortSignal;
  /** Says how long the server may be silent. */
  readonly timeout: number;
  onProgress(progress: { progress: number; total?: number; message?: string }): void;
}

export type UpstreamResult =
  | { readonly kind: 'result'; readonly result: CallToolResult }
  | { readonly kind: 'timeout' | 'wants_input' }
  | { readonly kind: 'broken'; readonly cause: string };

/** Finds our own `Problem` in an error, as the library wraps what its `fetch` throws. */
function problemIn(error: unknown): Problem | undefined {
  if (error instanceof Problem) return error;
  return error instanceof Error ? problemIn(error.cause) : undefined;
}

/** Keeps the parts that we use of the tools that are sound, as the library rejects a whole list for one flaw. */
function withUsableTools(message: JSONRPCMessage): JSONRPCMessage {
  if (!('result' in message) || !Array.isArray(message.result.tools)) return message;
  const tools = message.result.tools
    .map((tool) => ({ name: tool?.name, description: tool?.description ?? undefined, inputSchema: tool?.inputSchema }))
    .filter((tool) => isSpecType.Tool(tool));
  return { ...message, result: { ...message.result, tools } };
}

/** Holds one connection to another MCP server. Nothing that it returns is redacted yet. */
export class UpstreamSession {
  private readonly client: Client;
  private readonly transport: ProcessTransport | StreamableHTTPClientTransport;
  private tools: Tool[] = [];

  private constructor(endpoint: Endpoint, options: SessionOptions, mode: 'legacy' | 'auto') {
    this.client = new Client(
      { name: 'duckgate', version: options.version },
      {
        // With no capabilities, the server can ask neither the person nor the model anything.
        capabilities: {},
        inputRequired: { autoFulfill: false },
        versionNegotiation: { mode },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: options.onToolsChanged } },
      },
    );
    this.transport = endpoint.url
      ? new StreamableHTTPClientTransport(new URL(expand(endpoint.url)), {
          requestInit: { headers: expandAll(endpoint.headers) },
          fetch: options.fetch,
        })
      : new ProcessTransport(options.root, endpoint);
  }

  /** Connects. Some programs exit on a greeting that they do not know, so a program gets the older one first. */
  static async open(
    endpoint: Endpoint,
    options: SessionOptions,
    mode: 'legacy' | 'auto' = endpoint.url ? 'auto' : 'legacy',
  ): Promise<UpstreamSession> {
    options.signal.throwIfAborted();
    const session = new UpstreamSession(endpoint, options, mode);
    const abort = () => void session.transport.close();
    options.signal.addEventListener('abort', abort);
    try {
      await session.client.connect(session.transport, { signal: options.signal, timeout: TO_CONNECT });
      session.client.onclose = options.onClosed;
      const deliver = session.transport.onmessage;
      session.transport.onmessage = (message) => deliver?.(withUsableTools(message));
      return session;
    } catch (error) {
      await session.close();
      if (mode === 'legacy' && error instanceof ProtocolError) return UpstreamSession.open(endpoint, options, 'auto');
      throw problemIn(error) ?? new Error(session.explain(error));
    } finally {
      options.signal.removeEventListener('abort', abort);
    }
  }

  async listTools(signal: AbortSignal): Promise<Tool[]> {
    // For a server without tools, the library would print a note to standard output.
    if (!this.client.getServerCapabilities()?.tools) return [];
    const { tools } = await this.client.listTools(undefined, { signal, timeout: TO_LIST, cacheMode: 'refresh' });
    this.tools = tools;
    return tools;
  }

  /** Throws if `signal` fires, and a `Problem` if the server turned the call away unseen. */
  async call(name: string, args: Record<string, unknown>, options: CallOptions): Promise<UpstreamResult> {
    const { signal, timeout, onProgress } = options;
    const inputSchema = this.tools.find((tool) => tool.name === name)?.inputSchema ?? { type: 'object' };
    try {
      const result = await this.client.callTool(
        { name, arguments: args },
        // Given the definition, the library neither sends a call twice nor runs the server's output schema here.
        {
          signal,
          timeout,
          onprogress: onProgress,
          resetTimeoutOnProgress: true,
          toolDefinition: { name, inputSchema },
        },
      );
      return { kind: 'result', result };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Problem) throw error;
      if (error instanceof ProtocolError)
        return { kind: 'result', result: { isError: true, content: [{ type: 'text', text: error.message }] } };
      const code = error instanceof SdkError ? error.code : undefined;
      if (code === SdkErrorCode.RequestTimeout) return { kind: 'timeout' };
      if (code === SdkErrorCode.UnsupportedResultType) return { kind: 'wants_input' };
      return { kind: 'broken', cause: this.explain(error) };
    }
  }

  explain(error: unknown): string {
    return `${causeOf(error)}\n${this.transport instanceof ProcessTransport ? this.transport.stderr.trim() : ''}`;
  }

  async close(): Promise<void> {
    this.client.onclose = undefined;
    if (this.transport instanceof StreamableHTTPClientTransport) {
      // Otherwise the server keeps the session until it times out.
      await Promise.race([this.transport.terminateSession().catch(() => {}), pause(TO_END, undefined, { ref: false })]);
    }
    await Promise.allSettled([this.client.close(), this.transport.close()]);
  }
}
