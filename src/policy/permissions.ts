import { Problem } from '../base/problem.ts';
import { remembered } from '../base/remembered.ts';
import { unknownRole } from '../messages/policy.ts';
import { programName } from '../shell/options.ts';
import {
  type CommandPattern,
  type DeniedCommand,
  matchesDenied,
  matchesPattern,
  parseCommandPattern,
  parseDeniedCommand,
} from '../shell/rules.ts';
import { invocations } from '../shell/wrappers.ts';
import { hostsOf, openingsOf } from './env-files.ts';
import { BUILT_IN_ROLES } from './names.ts';
import type { Policy, Rule } from './parse.ts';
import { PatternIndex, type PatternSet, patternSet } from './patterns.ts';
import type { KeyPath, PolicyData, ToolEntry } from './schema.ts';

export type Ask = 'always' | 'never' | undefined;
export type EntryName = ToolEntry['name'];

/** Adds to an entry where it stands. `layer` is 0 outside the stages, and counts them from 1. */
export type Placed<Name extends EntryName = EntryName> = Extract<ToolEntry, { name: Name }> & {
  readonly at: KeyPath;
  readonly rule: Rule;
  readonly layer: number;
};

interface AllowedPath {
  readonly rule: Rule;
  readonly pattern: string;
  readonly ask: Ask;
}

export interface PathRules {
  readonly allow: PatternIndex<AllowedPath>;
  readonly deny: PatternIndex<{ rule: Rule; pattern: string; except?: PatternSet; isEnvFile?: true }>;
  /** Keeps what `allow` and `deny` were built from. */
  readonly allowed: readonly AllowedPath[];
  readonly denied: readonly { pattern: string; except: readonly string[] }[];
  readonly allowedPatterns: readonly string[];
  readonly deniedPatterns: readonly string[];
}

interface Limit {
  readonly most: number;
  readonly rule: Rule;
}

export interface CommandRule {
  readonly source: string;
  readonly pattern: CommandPattern;
  readonly rule: Rule;
  readonly ask: Ask;
  readonly network: boolean;
  readonly domains: readonly string[];
  readonly writePaths: readonly string[];
  readonly outputPaths: readonly string[];
  /** Says that it has `network`, `domains`, `write_paths` or `output_paths` of its own, so no grant covers it. */
  readonly hasExtras: boolean;
}

interface CommandDenial {
  readonly source: string;
  readonly denied: DeniedCommand;
  readonly rule: Rule;
}

/** Says where the repository's commit hooks run, if they do. */
type Hooks = 'skip' | 'confined' | 'run';

/** Says what one policy lets one role do at its current stage. */
export interface Permissions {
  readonly policy: Policy;
  readonly role: string;
  entries<Name extends EntryName>(name: Name): readonly Placed<Name>[];
  readonly read: PathRules;
  readonly write: PathRules;
  readonly maxFiles: Limit | undefined;
  readonly maxLines: Limit | undefined;
  readonly commands: readonly CommandRule[];
  readonly commandSources: readonly string[];
  /** Lists the rules that name these words. Those that allow any bash are not among them. */
  rulesNaming(words: readonly string[]): CommandRule[];
  readonly anyBash: readonly CommandRule[];
  /** Finds the first of `deniedCommands` that stops these words. */
  denialOf(words: readonly string[]): CommandDenial | undefined;
  readonly deniedCommands: readonly CommandDenial[];
  readonly sandbox: Readonly<ReturnType<typeof sandboxShape>>;
  /** Says what git does with the repository's hooks. An entry's `skip` wins over another's `run`. */
  readonly hooks: Hooks;
}

const DEFAULT_TIMEOUT = 10 * 60_000;

export function roleNames(data: PolicyData): string[] {
  return [...new Set([...BUILT_IN_ROLES, ...Object.keys(data.roles ?? {})])];
}

export function stageIndex(data: PolicyData): number {
  return Math.max(0, data.stages?.findIndex(({ name }) => name === data.stage) ?? 0);
}

function entriesOf(policy: Policy, role: string): Placed[] {
  const { data } = policy;
  const place = (entries: readonly ToolEntry[] | undefined, owner: KeyPath, layer = 0) =>
    (entries ?? []).map((entry, index) => {
      const at = [...owner, 'allowed_tools', index];
      return { ...entry, at, rule: policy.ruleAt(at), layer };
    });

  const own = Object.hasOwn(data.roles ?? {}, role) ? data.roles?.[role]?.allowed_tools : undefined;
  const listed = own && place(own, ['roles', role]);
  if (role === 'sub_planner') return listed ?? entriesOf(policy, 'worker').filter(({ name }) => name === 'fs_read');
  if (role !== 'worker') return listed ?? [];

  const shorthand: Placed[] = data.allow_paths
    ? [{ name: 'fs_read', allow_paths: data.allow_paths, at: [], rule: policy.ruleAt(['allow_paths']), layer: 0 }]
    : [];
  const unlocked = (data.stages ?? []).slice(0, stageIndex(data) + 1);
  return [
    ...(listed ?? [...shorthand, ...place(data.allowed_tools, [])]),
    ...unlocked.flatMap((stage, index) => place(stage.allowed_tools, ['stages', index], index + 1)),
  ];
}

type PathEntry = Placed<'fs_read' | 'fs_write'>;

function pathRules(
  policy: Policy,
  allowing: readonly PathEntry[],
  denying: readonly PathEntry[],
  shells: readonly Placed<'shell_exec'>[],
): PathRules {
  const allowed = allowing.flatMap(({ at, ask, paths, allow_paths = [] }) =>
    (paths ?? allow_paths).map((pattern, index) => ({
      rule: policy.ruleAt([...at, paths ? 'paths' : 'allow_paths', index]),
      pattern,
      ask,
    })),
  );
  const deny: PathRules['deny'] = new PatternIndex('deny');
  const denied: PathRules['denied'][number][] = [];
  const denials = [{ at: [], deny_paths: policy.data.deny_paths, except_paths: undefined }, ...denying];
  for (const { at, deny_paths, except_paths } of denials) {
    // An exception is written like the denial that it amends, so `.env.example` holds at any depth.
    const except = except_paths && patternSet('deny', except_paths);
    for (const [index, pattern] of (deny_paths ?? []).entries()) {
      const denial = { rule: policy.ruleAt([...at, 'deny_paths', index]), pattern, except };
      for (const spelling of [pattern, ...(policy.fromRoot?.get(pattern) ?? [])]) {
        deny.add(spelling, denial);
        denied.push({ pattern: spelling, except: except_paths ?? [] });
      }
    }
  }
  // No tool gets the real file behind a generated one, whatever else the policy says.
  for (const { at, env_files = [] } of shells) {
    for (const [index, { path }] of env_files.entries()) {
      deny.add(`/${path}`, { rule: policy.ruleAt([...at, 'env_files', index]), pattern: `/${path}`, isEnvFile: true });
      denied.push({ pattern: `/${path}`, except: [] });
    }
  }
  return {
    allow: allowed.reduce((index, each) => index.add(each.pattern, each), new PatternIndex<AllowedPath>('allow')),
    deny,
    allowed,
    denied,
    allowedPatterns: [...new Set(allowed.map(({ pattern }) => pattern))],
    deniedPatterns: [...new Set(denials.flatMap((entry) => entry.deny_paths ?? []))],
  };
}

/** Picks a budget. The latest stage that sets the budget decides; within it, the smallest holds. */
function budget(policy: Policy, entries: readonly Placed<'fs_write'>[], key: 'max_files' | 'max_lines_per_file') {
  const [chosen] = entries
    .flatMap(({ at, layer, [key]: most }) => (most === undefined ? [] : [{ at, layer, most }]))
    .sort((a, b) => b.layer - a.layer || a.most - b.most);
  return chosen && { most: chosen.most, rule: policy.ruleAt([...chosen.at, key]) };
}

function commandRules(policy: Policy, entries: readonly Placed<'shell_exec'>[]): CommandRule[] {
  return entries.flatMap((entry) =>
    (entry.allowed_commands ?? []).map((listed, index) => ({
      source: listed.command,
      pattern: parseCommandPattern(listed.command),
      rule: policy.ruleAt([...entry.at, 'allowed_commands', index]),
      ask: listed.ask ?? entry.ask,
      network: listed.network ?? false,
      domains: listed.domains ?? [],
      writePaths: listed.write_paths ?? [],
      outputPaths: listed.output_paths ?? [],
      hasExtras: Boolean(
        listed.network || listed.domains?.length || listed.write_paths?.length || listed.output_paths?.length,
      ),
    })),
  );
}

/** Lists an entry's domains, with each host that a key is sent to. */
export const domainsOf = ({ domains = [], env_files }: Placed<'shell_exec'>) => [...domains, ...hostsOf(env_files)];

/** Gathers the keys that hold for all of a role's commands, whichever entry has them. */
function sandboxShape(entries: readonly Placed<'shell_exec'>[]) {
  const all = (key: 'read_paths' | 'except_paths' | 'output_paths' | 'toolchain_paths' | 'env') =>
    entries.flatMap((entry) => entry[key] ?? []);
  const smallest = (key: 'timeout' | 'max_processes' | 'max_memory') => {
    const limits = entries.flatMap((entry) => entry[key] ?? []);
    return limits.length > 0 ? Math.min(...limits) : undefined;
  };
  return {
    readProject: entries.some((entry) => entry.read_project),
    readPaths: all('read_paths'),
    exceptPaths: all('except_paths'),
    outputPaths: all('output_paths'),
    toolchainPaths: all('toolchain_paths'),
    env: all('env'),
    envFiles: entries.flatMap((entry) => openingsOf(entry.env_files)),
    registryLogins: entries.some((entry) => entry.registry_logins),
    timeout: smallest('timeout') ?? DEFAULT_TIMEOUT,
    gitHistory: entries.some((entry) => entry.git_history),
    domains: entries.flatMap(domainsOf),
    localPorts: entries.flatMap((entry) => entry.local_ports ?? []),
    publishPorts: entries.flatMap((entry) => entry.publish_ports ?? []),
    maxProcesses: smallest('max_processes'),
    /** Limits a command's memory, in bytes. */
    maxMemory: smallest('max_memory'),
  };
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}

/** Indexes rules by their words. A rule only matches if those start the command, so few are compared. */
function namingLookup(rules: readonly CommandRule[]): Permissions['rulesNaming'] {
  const byWords = groupBy(rules, ({ pattern }) => pattern.words.join(' '));
  const lengths = [...new Set(rules.map(({ pattern }) => pattern.words.length))];
  return (words) =>
    lengths
      .flatMap((length) => (length > words.length ? [] : (byWords.get(words.slice(0, length).join(' ')) ?? [])))
      .filter(({ pattern }) => matchesPattern(pattern, words));
}

function denialLookup(denials: readonly CommandDenial[]): Permissions['denialOf'] {
  const byProgram = groupBy(denials, ({ denied }) => denied.program);
  return (words) =>
    invocations(words)
      .flatMap(([program]) => byProgram.get(programName(program)) ?? [])
      .find(({ denied }) => matchesDenied(denied, words));
}

function compile(policy: Policy, role: string): Permissions {
  const byName = groupBy(entriesOf(policy, role), ({ name }) => name);
  const entries = <Name extends EntryName>(name: Name) => (byName.get(name) ?? []) as Placed<Name>[];
  const [reads, writes, shells] = [entries('fs_read'), entries('fs_write'), entries('shell_exec')];
  const commands = commandRules(policy, shells);
  const hooks = entries('git').map((entry) => entry.hooks);
  const deniedCommands = shells.flatMap((entry) =>
    (entry.deny_commands ?? []).map((source, index) => ({
      source,
      denied: parseDeniedCommand(source),
      rule: policy.ruleAt([...entry.at, 'deny_commands', index]),
    })),
  );
  return {
    policy,
    role,
    entries,
    read: pathRules(policy, reads, reads, shells),
    write: pathRules(policy, writes, [...reads, ...writes], shells),
    maxFiles: budget(policy, writes, 'max_files'),
    maxLines: budget(policy, writes, 'max_lines_per_file'),
    commands,
    commandSources: commands.map(({ source }) => source),
    rulesNaming: namingLookup(commands.filter(({ pattern }) => !pattern.any)),
    anyBash: commands.filter(({ pattern }) => pattern.any),
    deniedCommands,
    denialOf: denialLookup(deniedCommands),
    sandbox: sandboxShape(shells),
    hooks: hooks.includes('skip') ? 'skip' : hooks.includes('run') ? 'run' : 'confined',
  };
}

const compiledFrom = remembered((_: Policy) => new Map<string, Permissions>());

/** Compiles what a policy lets one role do at its current stage, for quick lookups, and remembers it. */
export function permissionsOf(policy: Policy, role: string): Permissions {
  const known = compiledFrom(policy).get(role);
  if (known) return known;
  const roles = roleNames(policy.data);
  if (!roles.includes(role)) throw new Problem('unknown_role', unknownRole(role, roles));
  const permissions = compile(policy, role);
  compiledFrom(policy).set(role, permissions);
  return permissions;
}
