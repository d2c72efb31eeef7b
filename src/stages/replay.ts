import { Problem } from '../base/problem.ts';
import { resolvePlace } from '../files/paths.ts';
import { check } from '../gate/check.ts';
import type { Targets } from '../gate/targets.ts';
import type { ToolSource } from '../gate/tool.ts';
import { decide } from '../policy/decide.ts';
import type { Effect, Verdict } from '../policy/effects.ts';
import { GIT_OPERATIONS } from '../policy/names.ts';
import type { Policy } from '../policy/parse.ts';
import type { Project } from '../project/project.ts';
import { type LogRow, readLog } from '../store/log.ts';
import { AgentSession } from '../tasks/agent-session.ts';

/** Calls of one kind that another stage would have judged otherwise. */
export interface Difference {
  readonly tool: string;
  readonly subject: string;
  readonly count: number;
  readonly was: Verdict['verdict'];
  readonly would: Verdict['verdict'];
}

type Logged = LogRow & { readonly targets?: Targets };

const MOST_ROWS = 5000;
const MOST_KINDS = 300;
const WRITING = ['fs_write', 'fs_edit', 'fs_move', 'fs_delete', 'fs_batch'];

/** What a logged call would do, as far as the log tells. Files and branches have moved on, so none is prepared again. */
function effectsOf(root: string, { tool, subject = '', targets = {} }: Logged): Effect[] {
  const places = () => (targets.paths ?? [subject]).map((path) => resolvePlace(root, path));
  if (WRITING.includes(tool)) return places().map((place) => ({ kind: 'write', place }));
  if (tool === 'fs_read') return places().map((place) => ({ kind: 'read', place }));
  if (tool === 'fs_list' || tool === 'fs_search') return places().map((place) => ({ kind: 'list', place }));
  if (tool === 'pr_create') return [{ kind: 'pull_request' }];
  const operation = tool === 'git' && GIT_OPERATIONS.find((known) => known === targets.operation);
  if (operation) {
    const branch = /^git (?:commit|push \S+) (\S+)$/.exec(subject)?.[1] ?? targets.branch;
    return [{ kind: 'git', operation, branch }];
  }
  const [, server, name] = /^(.+?)__(.+)$/.exec(tool) ?? [];
  return server && name ? [{ kind: 'upstream', server, tool: name, misfit: () => undefined }] : [];
}

async function verdictUnder(policy: Policy, row: Logged, project: Project, sources: readonly ToolSource[]) {
  const { tool, role, subject, targets } = row;
  if (tool === 'shell_exec') {
    return (await check(project, sources, { tool, role, policy, args: { command: subject, cwd: targets?.cwd } }))
      .verdict;
  }
  try {
    return decide(new AgentSession(project, { role }).imaginedAuth(policy), effectsOf(project.root, row)).verdict;
  } catch (error) {
    // A role that is gone, or a path that cannot be one.
    if (error instanceof Problem) return 'deny';
    throw error;
  }
}

/** The calls logged since `since` that `other` would have denied where `current` does not, or the reverse. */
export async function replay(
  project: Project,
  sources: readonly ToolSource[],
  { current, other, since }: { current: Policy; other: Policy; since: string },
): Promise<Difference[]> {
  const rows: Logged[] = readLog(project.store, { endings: true, limit: MOST_ROWS });
  const kinds = new Map<string, { row: Logged; count: number }>();
  for (const row of rows) {
    if (row.time < since || row.role === 'person' || row.code === 'invalid_arguments') continue;
    const key = JSON.stringify([row.role, row.tool, row.subject, row.targets, row.status === 'denied']);
    kinds.set(key, { row, count: (kinds.get(key)?.count ?? 0) + 1 });
  }
  // Denied calls first: they are few, and a promotion is about them.
  const rank = ({ row }: { row: Logged }) => Number(row.status !== 'denied');
  const chosen = [...kinds.values()].sort((a, b) => rank(a) - rank(b)).slice(0, MOST_KINDS);

  const differences: Difference[] = [];
  for (const { row, count } of chosen) {
    const was = await verdictUnder(current, row, project, sources);
    const would = await verdictUnder(other, row, project, sources);
    // A call that a task, a budget or an earlier policy stopped is not one that the stage decided.
    const isExplained = (was === 'deny') === (row.status === 'denied');
    const subject = row.targets?.paths?.join(', ') || (row.subject ?? '');
    if (isExplained && was !== would) differences.push({ tool: row.tool, subject, count, was, would });
  }
  return differences.sort((a, b) => b.count - a.count);
}
