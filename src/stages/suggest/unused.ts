import { attempt } from '../../base/problem.ts';
import type { Targets } from '../../gate/targets.ts';
import { parseDestination } from '../../network/destination.ts';
import { matchDomain } from '../../policy/domains.ts';
import type { Policy, Rule } from '../../policy/parse.ts';
import { patternSet } from '../../policy/patterns.ts';
import { type Permissions, permissionsOf, roleNames } from '../../policy/permissions.ts';
import { upstreamToolName } from '../../policy/upstream-names.ts';
import { layersOf } from '../../shell/harmless.ts';
import { commandsIn } from '../../shell/parse.ts';
import type { LogRow } from '../../store/log.ts';

/** One item of an allowing list. */
export interface Allowed {
  readonly rule: Rule;
  readonly tool: string;
  readonly item: string;
}

type Logged = LogRow & { readonly targets?: Targets };

// The log names only one rule of a call, and by a line that edits move. So the calls are matched again.
function* itemsOf(permissions: Permissions, calls: readonly Logged[]): Iterable<Allowed & { isUsed: boolean }> {
  const { policy, entries } = permissions;
  const subjectsOf = (...tools: string[]) => [
    ...new Set(calls.flatMap(({ tool, subject }) => (tools.includes(tool) && subject) || [])),
  ];
  const paths = {
    fs_read: subjectsOf('fs_read', 'fs_list', 'fs_search'),
    fs_write: [...subjectsOf('fs_write', 'fs_edit', 'fs_delete'), ...calls.flatMap(({ changed = [] }) => changed)],
  };
  for (const entry of [...entries('fs_read'), ...entries('fs_write')]) {
    const key = entry.paths ? 'paths' : 'allow_paths';
    for (const [index, item] of (entry[key] ?? []).entries()) {
      const pattern = patternSet('allow', [item]);
      const isUsed = paths[entry.name].some((path) => pattern.covers(path, true));
      yield { rule: policy.ruleAt([...entry.at, key, index]), tool: entry.name, item, isUsed };
    }
  }

  const commands = subjectsOf('shell_exec').flatMap((line) => attempt(() => commandsIn(line)) ?? []);
  const naming = new Set(commands.flatMap(layersOf).flatMap(({ words }) => permissions.rulesNaming(words)));
  for (const command of permissions.commands) {
    const isUsed = command.pattern.any ? commands.length > 0 : naming.has(command);
    yield { rule: command.rule, tool: 'shell_exec', item: command.source, isUsed };
  }
  const reached = subjectsOf('connect').flatMap((subject) => parseDestination(subject, 443) ?? []);
  for (const { at, domains = [] } of entries('shell_exec')) {
    for (const [index, item] of domains.entries()) {
      const isUsed = reached.some(({ host, port }) => matchDomain([item], host, port));
      yield { rule: policy.ruleAt([...at, 'domains', index]), tool: 'shell_exec', item, isUsed };
    }
  }

  // A review can commit, and make a branch.
  const operations = new Set(
    calls.flatMap((call) => [
      call.targets?.operation,
      call.commit && 'commit',
      call.commit && call.targets?.branch && 'branch',
    ]),
  );
  const tools = new Set(calls.map(({ tool }) => tool));
  for (const { rule, allowed_operations = [] } of entries('git')) {
    for (const item of allowed_operations) yield { rule, tool: 'git', item, isUsed: operations.has(item) };
  }
  for (const { rule } of entries('pr_create'))
    yield { rule, tool: 'pr_create', item: 'pr_create', isUsed: tools.has('pr_create') };
  for (const { rule, server, tools: listed } of entries('mcp')) {
    for (const item of listed) yield { rule, tool: server, item, isUsed: tools.has(upstreamToolName(server, item)) };
  }
}

/** What the policy allows at this stage, and none of `endings` needed. */
export function unusedRules(policy: Policy, endings: readonly Logged[]): Allowed[] {
  const calls = endings.filter(({ status }) => status === 'done' || status === 'failed');
  // A rule that two roles share is used if either used it.
  const items = roleNames(policy.data).flatMap((role) => [
    ...itemsOf(
      permissionsOf(policy, role),
      calls.filter((call) => call.role === role),
    ),
  ]);
  const keyOf = ({ rule, tool, item }: Allowed) => JSON.stringify([rule.line, tool, item]);
  const used = new Set(items.filter(({ isUsed }) => isUsed).map(keyOf));
  const unused = new Map(items.map(({ isUsed: _, ...allowed }) => [keyOf(allowed), allowed]));
  return [...unused]
    .flatMap(([key, allowed]) => (used.has(key) ? [] : allowed))
    .sort((a, b) => a.rule.line - b.rule.line);
}
