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

const known = new WeakMap<Permissions, Map<string, Listed>>();

/** Returns a role's tools of other servers, by name. A policy in which two would share one does not parse. */
export function listedTools(permissions: Permissions): ReadonlyMap<string, Listed> {
  const cached = known.get(permissions);
  if (cached) return cached;
  const tools = new Map<string, Listed>();
  for (const entry of permissions.entries('mcp')) {
    for (const tool of entry.tools) {
      const name = upstreamToolName(entry.server, tool);
      const listed = tools.get(name) ?? { name, server: entry.server, tool, entries: [] };
      listed.entries.push(entry);
      tools.set(name, listed);
    }
  }
  known.set(permissions, tools);
  return tools;
}
