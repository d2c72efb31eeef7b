import * as say from '../../messages/lint.ts';
import { matchesPattern } from '../../shell/rules.ts';
import { gitRisk } from '../judge-services.ts';
import type { Rule } from '../parse.ts';
import { deepSampleOf, sampleOf } from '../patterns.ts';
import type { Ask, Permissions } from '../permissions.ts';
import { allEntries, type ToolEntry } from '../schema.ts';
import type { LintRule } from './rule.ts';

interface Asking {
  readonly rule: Rule;
  readonly ask?: Ask;
}

/** Yields each thing that is allowed, with all the rules that allow the same. */
function* overlaps({
  commands,
  entries,
  read,
  write,
}: Permissions): Iterable<{ own: Asking; others: readonly Asking[]; low?: boolean }> {
  for (const own of commands.filter(({ ask }) => ask === 'never')) {
    const covers = ({ pattern }: typeof own) =>
      matchesPattern(pattern, own.pattern.words) && (pattern.more || !own.pattern.more);
    yield { own, others: commands.filter(covers) };
  }
  for (const [name, rules] of [
    ['fs_read', read],
    ['fs_write', write],
  ] as const) {
    for (const own of entries(name)) {
      for (const pattern of own.paths ?? own.allow_paths ?? []) {
        const deep = new Set(rules.allow.matching(deepSampleOf(pattern)));
        const others = rules.allow.matching(sampleOf(pattern)).filter((other) => deep.has(other));
        yield { own, others, low: name === 'fs_read' };
      }
    }
  }
  for (const own of entries('git')) {
    for (const operation of own.allowed_operations ?? []) {
      const others = entries('git').filter((other) => other.allowed_operations?.includes(operation));
      yield { own, others, low: gitRisk(operation) === 'low' };
    }
  }
  for (const own of entries('pr_create')) yield { own, others: entries('pr_create') };
}

/** Flags a narrow `ask: never` under a wide rule that asks. The strictest rule wins, so it does nothing. */
export const shadowedNever: LintRule = function* ({ policy, everyone }) {
  const { mode } = policy.data;
  for (const { own, others, low } of everyone.flatMap((permissions) => [...overlaps(permissions)])) {
    if (own.ask !== 'never') continue;
    const asking = others.find(({ ask }) => ask === 'always' || (!ask && !low && mode === 'standard'));
    const text = mode === 'strict' ? say.neverInStrict : asking && say.neverShadowed(asking.rule.line);
    if (text) yield { code: 'ask_never_shadowed', line: own.rule.line, text };
  }
};

const ALLOWING_KEY = {
  fs_read: 'paths',
  fs_write: 'paths',
  shell_exec: 'allowed_commands',
  git: 'allowed_operations',
  mcp: 'tools',
};

function allowsSomething(entry: ToolEntry): boolean {
  if (entry.name === 'pr_create') return true;
  const keys = [ALLOWING_KEY[entry.name], 'allow_paths'];
  return Object.entries(entry).some(([key, value]) => keys.includes(key) && Array.isArray(value) && value.length > 0);
}

/** Flags an entry that holds only limits or settings, unless another entry of that tool gives them a use. */
export const emptyEntries: LintRule = function* ({ policy }) {
  const entries = allEntries(policy.data);
  for (const { at, entry } of entries) {
    if (entry.name === 'pr_create' || allowsSomething(entry)) continue;
    const key = ALLOWING_KEY[entry.name];
    const hasSettings =
      entry.name !== 'mcp' && Object.keys(entry).some((each) => !['name', 'ask', 'allow_paths', key].includes(each));
    if (hasSettings && entries.some((other) => other.entry.name === entry.name && allowsSomething(other.entry)))
      continue;
    yield { code: 'allows_nothing', line: policy.ruleAt(at).line, text: say.emptyEntry(entry.name, key) };
  }
};

/** Flags a git operation that one entry allows and another denies. */
export const deniedOperations: LintRule = function* ({ everyone }) {
  for (const { entries } of everyone) {
    for (const { allowed_operations = [], rule } of entries('git')) {
      for (const operation of allowed_operations) {
        const denying = entries('git').find(({ deny_operations }) => deny_operations?.includes(operation));
        if (denying)
          yield {
            code: 'allows_nothing',
            line: rule.line,
            text: say.takenBack(operation, operation, denying.rule.line),
          };
      }
    }
  }
};

export const plannersWithTools: LintRule = function* ({ policy }) {
  for (const { at, entry } of allEntries(policy.data)) {
    const role = at[0] === 'roles' ? at[1] : undefined;
    const onlyReads =
      entry.name === 'fs_read' ||
      (entry.name === 'git' && (entry.allowed_operations ?? []).every((operation) => gitRisk(operation) === 'low'));
    if (role !== 'root_planner' && (role !== 'sub_planner' || onlyReads)) continue;
    yield { code: 'planner_has_tools', line: policy.ruleAt(at).line, text: say.plannerHasTool(role, entry.name) };
  }
};

export const sandboxOff: LintRule = function* ({ policy }) {
  if (policy.data.sandbox === 'off')
    yield { code: 'sandbox_off', line: policy.ruleAt(['sandbox']).line, text: say.sandboxOff };
};
