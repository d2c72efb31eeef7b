import { randomUUID } from 'node:crypto';
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  type McpHttpHandler,
  type Server,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from '@modelcontextprotocol/server';
import type { Gate } from '../gate/gate.ts';
import { isRunning } from '../store/tasks.ts';
import { type Inside, mcpServerFor } from './server.ts';

const IDLE = 30 * 60_000;
const PATROL = 30_000;
// Clients rarely end their sessions, so the one unused for longest makes room.
const MOST_SESSIONS = 100;

export const rpcError = (status: number, message: string, code = -32000) =>
  Response.json({ jsonrpc: '2.0', id: null, error: { code, message } }, { status });

/** Serves Streamable HTTP for one token. All of its clients share one gate, and so one task. */
export class McpEndpoint {
  private gate: Gate;
  private readonly modern: McpHttpHandler;
  /** Keeps sessions for revision 2025-11-25, which can only be asked a question within one. */
  private readonly sessions = new Map<string, { server: Server; transport: SessionTransport }>();
  private readonly patrol: NodeJS.Timeout;
  private lastCall: number | undefined;

  constructor(
    private readonly makeGate: () => Gate,
    private readonly inside?: Inside,
  ) {
    this.modern = createMcpHandler(() => mcpServerFor(() => this.gate, 'modern', inside), { legacy: 'reject' });
    this.gate = this.openGate();
    this.patrol = setInterval(() => this.endIdleTask(), PATROL).unref();
  }

  /** Answers one request. The caller has checked the token and the size of the body. */
  async fetch(request: Request): Promise<Response> {
    let parsedBody: unknown;
    try {
      if (request.method === 'POST') parsedBody = await request.json();
    } catch {
      return rpcError(400, 'Parse error: the body is not valid JSON', -32700);
    }
    // Pings and listings go on while nobody works, so only calls keep a task alive.
    if ((parsedBody as { method?: unknown } | null)?.method === 'tools/call') this.lastCall = Date.now();
    if (!(await isLegacyRequest(request, parsedBody))) return this.modern.fetch(request, { parsedBody });

    const id = request.headers.get('mcp-session-id');
    if (id === null) {
      if (request.method !== 'POST') return new Response(null, { status: 405, headers: { allow: 'POST' } });
      if (!isInitializeRequest(parsedBody)) return rpcError(400, 'Send initialize first, then its Mcp-Session-Id');
      return (await this.openSession()).handleRequest(request, { parsedBody });
    }
    const session = this.sessions.get(id);
    if (!session) return rpcError(404, 'Session not found: send initialize again', -32001);
    this.sessions.delete(id);
    this.sessions.set(id, session);
    return session.transport.handleRequest(request, { parsedBody });
  }

  async close(): Promise<void> {
    clearInterval(this.patrol);
    await this.gate.close();
    await Promise.allSettled([this.modern.close(), ...[...this.sessions.values()].map(({ server }) => server.close())]);
  }

  private openGate(): Gate {
    const gate = this.makeGate();
    gate.onToolsChanged(() => {
      this.modern.notify.toolsChanged();
      for (const { server } of this.sessions.values()) server.sendToolListChanged().catch(() => {});
    });
    return gate;
  }

  private async openSession(): Promise<SessionTransport> {
    const server = mcpServerFor(() => this.gate, 'legacy', this.inside);
    const transport: SessionTransport = new SessionTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => {
        this.sessions.set(id, { server, transport });
        const [stalest] = this.sessions.values();
        if (this.sessions.size > MOST_SESSIONS) stalest?.server.close().catch(() => {});
      },
    });
    server.onclose = () => void this.sessions.delete(transport.sessionId ?? '');
    await server.connect(transport);
    return transport;
  }

  /** Ends an idle task by making a fresh gate. Sessions stay, so that no client has to connect again. */
  private endIdleTask(): void {
    if (this.gate.isBusy) this.lastCall = Date.now();
    if (this.lastCall === undefined || Date.now() - this.lastCall < IDLE) return;
    try {
      // Waiting must not free a worker from the limits of a task that was handed to it.
      if (isRunning(this.gate.session.chain()[0])) return;
    } catch {
      return;
    }
    this.lastCall = undefined;
    void this.gate.close();
    this.gate = this.openGate();
  }
}
