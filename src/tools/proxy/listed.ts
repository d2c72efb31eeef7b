import { remembered } from '../../base/remembered.ts';
import type { Permissions, Placed } from '../../policy/permissions.ts';
import { upstreamToolName } from '../../policy/upstream-names.ts';

/** Describes another server's tool, as the policy lists it for a role. */
export interface Listed {
  /** Says what the agent calls it. */
  readonly name: string;
  readonly server: string;
  readonly tool: string;
  readonly entries: Placed<'mcp'>[];
}

/** Returns a role's tools of other servers, by name. A policy in which two would share one does not parse. */
export const listedTools = remembered((permissions: Permissions): ReadonlyMap<string, Listed> => {
  const tools = new Map<string, Listed>();
  for (const entry of permissions.entries('mcp')) {
    for (const tool of entry.tools) {
      const name = upstreamToolName(entry.server, tool);
      const listed = tools.get(name) ?? { name, server: entry.server, tool, entries: [] };
      listed.entries.push(entry);
      tools.set(name, listed);
    }
  }
  return tools;
});
