import { McpEndpoint, rpcError } from '../mcp/http.ts';
import type { Project } from '../project/project.ts';
import { gateFor } from '../tools/index.ts';
import { startWebServer as startPage, type WebOptions, type WebServer } from '../web/server.ts';

/** The inbox page and MCP over HTTP, on one port. */
export function startWebServer(project: Project, options: WebOptions = {}): Promise<WebServer> {
  const endpointFor = (role: string) => new McpEndpoint(() => gateFor(project, { role, mode: options.mode }));
  return startPage(project, { endpointFor, refusal: rpcError }, options);
}
