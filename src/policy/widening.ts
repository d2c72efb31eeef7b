import type { Text } from '../base/text.ts';
import * as say from '../messages/policy.ts';
import type { Policy } from './parse.ts';
import { permissionsOf, roleNames } from './permissions.ts';
import { policySchema, type ToolEntry } from './schema.ts';

const ENTRY_NAMES = ['fs_read', 'fs_write', 'shell_exec', 'git', 'pr_create', 'mcp'] as const;
const PLACEMENT = ['name', 'at', 'rule', 'layer'];
const LIMITING = [
  'deny_paths',
  'deny_commands',
  'deny_operations',
  'protected_branches',
  'max_files',
  'max_lines_per_file',
  'timeout',
];
/** These change what an entry's other keys mean, so they are part of each fact. */
const QUALIFYING = ['ask', 'risk', 'server', 'arguments'];
const SETTINGS = [
  'mode',
  'language',
  'sandbox',
  'require_handoff',
  'approval',
  'servers',
  'client_tools',
  'stage',
] as const;

interface Facts {
  readonly allows: Set<string>;
  readonly limits: Set<string>;
}

function spell(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value);
  return Object.keys(value).join() === 'command' ? spell(Object.values(value)[0]) : JSON.stringify(value);
}

const ALWAYS_ASKS = /ask"?: ?"?always/;
const SKIPS_ASKING = /ask"?: ?"?never|risk"?: ?"?low/;

/** `lenient`: another entry of this tool skips the question, so this one may be all that brings it back. */
function addFacts(facts: Facts, role: string, entry: ToolEntry, lenient: boolean): void {
  const pairs = Object.entries(entry).filter(([key, value]) => !PLACEMENT.includes(key) && value !== undefined);
  const qualifiers = pairs
    .filter(([key]) => QUALIFYING.includes(key))
    .map(([key, value]) => ` (${key}: ${spell(value)})`);
  const allow = (what: string) => {
    const fact = what + qualifiers.join('');
    facts.allows.add(fact);
    if (ALWAYS_ASKS.test(fact) || (lenient && !SKIPS_ASKING.test(fact))) facts.limits.add(`${fact}, by asking`);
  };
  // An exception binds its own entry alone, so the same denial can be weaker in another.
  const exceptions = 'except_paths' in entry ? (entry.except_paths ?? []).join(', ') : '';
  if (entry.name === 'pr_create') allow(`${role}: pr_create`);
  for (const [key, value] of pairs.filter(([key]) => !QUALIFYING.includes(key))) {
    for (const item of [value].flat()) {
      const fact = `${role}: ${entry.name} ${key} ${spell(item)}`;
      if (key === 'deny_paths' && exceptions) facts.limits.add(`${fact} (except ${exceptions})`);
      else if (LIMITING.includes(key)) facts.limits.add(fact);
      else allow(fact);
      // Naming branches replaces the default ones, and a new budget may replace a smaller one.
      if (key === 'protected_branches' || key.startsWith('max_')) facts.allows.add(fact);
    }
  }
}

function factsOf(policy: Policy | undefined): Facts {
  const facts: Facts = { allows: new Set(), limits: new Set() };
  if (!policy) return facts;
  for (const pattern of policy.data.deny_paths ?? []) facts.limits.add(`deny_paths ${pattern}`);
  for (const role of roleNames(policy.data)) {
    // By default the sub planner reads what the worker does, which is listed already.
    if (role === 'sub_planner' && !policy.data.roles?.sub_planner) continue;
    const permissions = permissionsOf(policy, role);
    for (const entries of ENTRY_NAMES.map((name) => permissions.entries(name))) {
      const lenient = SKIPS_ASKING.test(JSON.stringify(entries));
      for (const entry of entries) addFacts(facts, role, entry, lenient);
    }
  }
  return facts;
}

/** What `next` allows or sets that `previous` did not. It errs toward listing; the person sees the diff as well. */
export function widenings(previous: Policy | undefined, next: Policy): Text[] {
  const [before, after] = [factsOf(previous), factsOf(next)];
  const old = previous?.data ?? policySchema.parse({});
  const settings = SETTINGS.flatMap((key) => {
    const [from, to] = [spell(old[key] ?? '-'), spell(next.data[key] ?? '-')];
    return from === to ? [] : [`${key}: ${from} → ${to}`];
  });
  return [
    ...settings.map(say.settingChanges),
    ...[...after.allows].filter((fact) => !before.allows.has(fact)).map(say.nowAllows),
    ...[...before.limits].filter((fact) => !after.limits.has(fact)).map(say.noLongerLimits),
  ];
}
