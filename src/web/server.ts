import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { sha256 } from '../base/ids.ts';
import { LIMITS } from '../base/limits.ts';
import { errorCode, errorMessage } from '../base/problem.ts';
import { cannotListen } from '../messages/up.ts';
import { BUILT_IN_ROLES, type Mode } from '../policy/names.ts';
import { InvalidPolicy } from '../policy/parse.ts';
import { roleNames } from '../policy/permissions.ts';
import type { Project } from '../project/project.ts';
import { claimPort } from '../store/own-ports.ts';
import { LiveFeed } from './api/live.ts';
import { apiRoutes } from './api/routes.ts';
import { assetRoutes } from './assets.ts';
import { noReuse, sameOriginOnly, strictHeaders } from './guard.ts';
import { bears, newKey, roleTokens } from './keys.ts';

const LOOPBACK = '127.0.0.1';

/** Serves MCP over HTTP. That is another face, so whoever starts this server hands it in. */
export interface McpFace {
  endpointFor(role: string): Endpoint;
  refusal(status: number, message: string): Response;
}

interface Endpoint {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

export interface WebOptions {
  /** Sets the port. 0 takes any free one. */
  readonly port?: number;
  readonly mode?: Mode;
  readonly newTokens?: boolean;
}

export interface WebServer {
  readonly mcpUrl: string;
  /** Gives the inbox's address, which holds the page's key. */
  readonly inboxUrl: string;
  readonly tokens: ReadonlyMap<string, string>;
  close(): Promise<void>;
}

/** Picks a port that is the same on every start, so that clients' settings hold, and rarely another project's. */
const portOf = ({ root }: Project) => 21_000 + (Number.parseInt(sha256(root).slice(0, 8), 16) % 4000);

/** Lists the roles that get a token. One that is not accepted yet does too, and its calls are denied until it is. */
function rolesOf(project: Project): string[] {
  const { policy } = project.policyFile.read();
  const policies = [project.accepted(policy), policy instanceof InvalidPolicy ? undefined : policy];
  return [...new Set([...BUILT_IN_ROLES, ...policies.flatMap((known) => (known ? roleNames(known.data) : []))])];
}

async function listen(port: number): Promise<Server> {
  const server = createServer().listen(port, LOOPBACK);
  await once(server, 'listening').catch((error) => {
    throw cannotListen(port, errorCode(error) === 'EADDRINUSE' ? undefined : errorMessage(error));
  });
  return server;
}

const DRAIN_MS = 3000;

/** Makes a real `Request`. The adapter's stand-in cannot be copied, as `bodyLimit` does when no length is given. */
function standardRequest({ url, method, headers, body, signal }: Request): Request {
  return new Request(url, { method, headers, body, signal, duplex: 'half' } as RequestInit);
}

function mcpRoutes(mcp: McpFace, tokens: WebServer['tokens'], endpointOf: (role: string) => Endpoint) {
  return new Hono<{ Variables: { role: string } }>().all(
    '/',
    async (context, next) => {
      const [role] = [...tokens].find(([, token]) => bears(context.req.header('authorization'), token)) ?? [];
      if (role !== undefined) {
        context.set('role', role);
        return next();
      }
      const refusal = mcp.refusal(401, 'Send the bearer token of a role. `duckgate up` prints them.');
      refusal.headers.set('www-authenticate', 'Bearer realm="duckgate"');
      return refusal;
    },
    bodyLimit({
      maxSize: LIMITS.messageBytes,
      async onError({ req }) {
        // A client that is cut off while it still sends may never read why.
        await Promise.race([
          req.raw.body?.pipeTo(new WritableStream()).catch(() => {}),
          pause(DRAIN_MS, undefined, { ref: false }),
        ]);
        return mcp.refusal(413, 'A message can hold 60 MB at most.');
      },
    }),
    (context) => endpointOf(context.get('role')).fetch(context.req.raw),
  );
}

/** Serves MCP over HTTP and the inbox page, on loopback. */
export async function startWebServer(project: Project, mcp: McpFace, options: WebOptions = {}): Promise<WebServer> {
  const roles = rolesOf(project);
  const server = await listen(options.port ?? portOf(project));
  const { port } = server.address() as AddressInfo;
  const endpoints = new Map<string, Endpoint>();
  const feed = new LiveFeed(project);

  function endpointOf(role: string): Endpoint {
    const endpoint = endpoints.get(role) ?? mcp.endpointFor(role);
    endpoints.set(role, endpoint);
    return endpoint;
  }

  async function close(): Promise<void> {
    server.close();
    feed.close();
    await Promise.all([...endpoints.values()].map((endpoint) => endpoint.close()));
    server.closeAllConnections();
  }

  try {
    const tokens = roleTokens(project.store, roles, { renew: options.newTokens });
    server.once('close', claimPort(project.store.folder, port));
    // The key is new on each start: an open page keeps sending it to this port, whoever listens there after us.
    const pageKey = newKey();
    const app = new Hono()
      .use(strictHeaders, noReuse, sameOriginOnly(port))
      .route('/mcp', mcpRoutes(mcp, tokens, endpointOf))
      .route('/api', apiRoutes(project, pageKey, feed, options.mode))
      .route('/', assetRoutes());
    const respond = (request: Request, bindings: object) => app.fetch(standardRequest(request), bindings);
    server.on('request', getRequestListener(respond, { overrideGlobalObjects: false }));
    // A gate watches the policy, so one that waits for acceptance is in the inbox before any agent connects.
    endpointOf('worker');
    const origin = `http://${LOOPBACK}:${port}`;
    return { mcpUrl: `${origin}/mcp`, inboxUrl: `${origin}/#key=${pageKey}`, tokens, close };
  } catch (error) {
    await close();
    throw error;
  }
}
