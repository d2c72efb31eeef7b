import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, Server, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';

export async function onLoopback(listener?) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

/**
 * A hosted MCP server, with sessions unless it is `modern`. `seen` has each request's method.
 * `state.interrupt(method, request)` answers in its place when it returns something.
 */
export async function hostedServer({ modern = false } = {}) {
  const state = {
    description: 'Says who calls.',
    others: [],
    content: undefined,
    interrupt: (_method, _request) => undefined,
  };
  const seen = [];
  const sessions = new Map();

  function makeServer() {
    const server = new Server({ name: 'hosted', version: '1.0.0' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({
      tools: [{ name: 'whoami', description: state.description, inputSchema: { type: 'object' } }],
    }));
    server.setRequestHandler('tools/call', (_request, { http }) => ({
      content: state.content ?? [{ type: 'text', text: `you sent ${http.req.headers.get('authorization')}` }],
    }));
    return server;
  }

  async function withSession(request) {
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: true,
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
    });
    await makeServer().connect(transport);
    return transport.handleRequest(request);
  }

  const answer = modern ? createMcpHandler(makeServer).fetch : withSession;
  const listener = getRequestListener(
    async (request) => {
      const method = request.method === 'POST' ? (await request.clone().json()).method : request.method;
      seen.push(method);
      const interruption = await state.interrupt(method, request);
      if (interruption) return interruption;
      const response = await answer(request);
      if (method !== 'tools/list' || !response.ok) return response;
      // Added here, since the library would not send a malformed tool.
      const body = await response.json();
      body.result.tools.push(...state.others);
      return Response.json(body);
    },
    { overrideGlobalObjects: false },
  );
  const { origin } = await onLoopback(listener);
  const count = (method) => seen.filter((each) => each === method).length;
  return { origin, settings: { url: `${origin}/mcp` }, state, seen, count, sessions };
}
