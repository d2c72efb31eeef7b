import { Problem } from '../base/problem.ts';
import { unlistedTool } from '../messages/verdicts.ts';
import { isPlanner } from '../policy/names.ts';
import { parsePolicy } from '../policy/parse.ts';
import { type Permissions, permissionsOf } from '../policy/permissions.ts';
import type { ToolDescription } from './outcome.ts';
import type { SourceContext, Tool, ToolSource } from './tool.ts';

/** Describes `wait`. It performs nothing, so the gate answers it itself. */
export const WAIT: ToolDescription = {
  name: 'wait',
  description: 'Waits for the outcome of a call that returned "pending". Call it again while it stays pending.',
  inputSchema: {
    type: 'object',
    properties: {
      id: { type: 'string', description: "The pending call's id." },
      stop: { type: 'boolean', description: 'Ends the call, and gives what a command has printed.' },
      offset: { type: 'integer', minimum: 0, description: 'Reads on in output that was cut, from where it says.' },
    },
    required: ['id'],
  },
  // `stop` only cancels the agent's own call. Without this hint, a client may ask the person about every wait.
  readOnly: true,
};

/** Returns all the tools that a role could come to have, for listing them while no policy can be read. */
function widest(role: string): Permissions {
  const policy = parsePolicy('allowed_tools: [fs_read, fs_write, shell_exec, git, pr_create]', '');
  return permissionsOf(policy, isPlanner(role) ? role : 'worker');
}

const isOffered = (tool: Tool, { session }: SourceContext, permissions: Permissions) =>
  tool.offeredTo(permissions) && (!tool.needsDraft || session.mode === 'draft');

export async function offeredTools(
  sources: readonly ToolSource[],
  context: SourceContext,
  permissions = widest(context.session.role),
): Promise<Tool[]> {
  const lists = await Promise.all(sources.map((source) => source.list(context)));
  return lists.flat().filter((tool) => isOffered(tool, context, permissions));
}

/** Finds a tool. A tool that the role was not shown does not exist for it, even by name. */
export async function findTool(
  sources: readonly ToolSource[],
  context: SourceContext,
  permissions: Permissions,
  name: string,
): Promise<Tool> {
  for (const source of sources) {
    const tool = await source.find(name, context);
    if (tool && isOffered(tool, context, permissions)) return tool;
  }
  const names = (await offeredTools(sources, context, permissions)).map((tool) => tool.name);
  throw new Problem('not_allowed', unlistedTool(name.slice(0, 80), names));
}
