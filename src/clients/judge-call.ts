import type { Text } from '../base/text.ts';
import * as say from '../messages/hook.ts';
import { type ClientName, SERVER_NAME } from './names.ts';
import { GATE_TOOLS, VOCABULARIES } from './tool-names.ts';

export interface ClientCall {
  tool: string;
  input: Record<string, unknown>;
  /** The MCP server that the tool belongs to, where the client says. */
  server: unknown;
}

/** What the accepted policy adds to the tools that always pass. */
export interface Extras {
  proxied: readonly string[];
  clientTools: readonly string[];
}

export const NO_EXTRAS: Extras = { proxied: [], clientTools: [] };

/** Why the call must not run, or `undefined` if it may. Most calls are settled without reading the policy. */
export async function objection(
  client: ClientName,
  { tool, input, server }: ClientCall,
  readExtras: () => Promise<Extras>,
): Promise<Text | undefined> {
  const { gateTool, harmless, reachesOut, replaced } = VOCABULARIES[client];
  // A server `duckgate_fs` with a tool `read` is spelled just like one of ours.
  const isOneOf = (tools: readonly string[]) =>
    (server ?? SERVER_NAME) === SERVER_NAME && tools.some((name) => gateTool(name) === tool);
  if (isOneOf(GATE_TOOLS)) return undefined;

  const reach = reachesOut?.(tool, input);
  if (reach) return say.reachesOut(tool, reach);
  if (harmless.includes(tool)) return undefined;

  const { proxied, clientTools } = await readExtras();
  if (isOneOf(proxied) || clientTools.includes(tool)) return undefined;
  const instead = Object.keys(replaced).find((name) => replaced[name]?.includes(tool));
  return instead ? say.useInstead(tool, gateTool(instead)) : say.notListed(tool, gateTool('task_status'));
}
