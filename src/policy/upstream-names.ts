import { createHash } from 'node:crypto';

// Models take 64 characters, and a client puts up to `mcp__duckgate__` in front.
const LONGEST = 64 - 'mcp__duckgate__'.length;

/** Makes the agent's name for another server's tool. The name is only ever compared, never split. */
export function upstreamToolName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (name.length <= LONGEST && /^[\w-]+$/.test(name)) return name;
  // The ending keeps `a.b` apart from `a_b`, and two long names apart from each other.
  const ending = `_${createHash('sha256').update(`${server}/${tool}`).digest('hex').slice(0, 6)}`;
  return name.replace(/[^\w-]/g, '_').slice(0, LONGEST - ending.length) + ending;
}
