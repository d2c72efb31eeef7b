import { DEFAULT_PROCESSES } from '../../base/command-limits.ts';
import { checksChange } from '../../messages/checks.ts';
import { mayNow, usesLogins } from '../../messages/secrets.ts';
import * as say from '../../messages/widening.ts';
import type { Policy } from '../parse.ts';
import type { EntryName, Permissions } from '../permissions.ts';
import type { PolicyData, ToolEntry } from '../schema.ts';
import { allOf, type Compare, compareKeys, flag, limitIf, list, neutral, onlyIf, partOf } from './compare.ts';
import * as rules from './rules.ts';
import { ALLOW_PATTERNS, DOMAINS } from './sets.ts';
import * as settings from './settings.ts';

type EntryNamed<Name> = Extract<ToolEntry, { name: Name }>;
type Table<Keys, Subject> = { readonly [Key in keyof Required<Keys>]: Compare<Subject> };

interface Keys {
  readonly entries: { readonly [Name in EntryName]: Table<Omit<EntryNamed<Name>, 'name'>, Permissions> };
  /** Covers the keys of one item of `allowed_commands`. */
  readonly command: Table<NonNullable<EntryNamed<'shell_exec'>['allowed_commands']>[number], Permissions>;
  readonly settings: Table<PolicyData, Policy>;
}

// A limit that goes together with all that it limited widens nothing.
const runs = ({ commands }: Permissions) => commands.length > 0;
const writes = ({ write, commands }: Permissions) =>
  write.allowed.length > 0 || commands.some(({ writePaths }) => writePaths.length > 0);
const touches = (access: 'read' | 'write') => (p: Permissions) => p[access].allowed.length > 0 || runs(p);

const APPROVAL: Table<PolicyData['approval'], Policy> = {
  wait: neutral(({ data }) => data.approval.wait, say.waitChanges),
  expire: neutral(({ data }) => data.approval.expire, say.expiryChanges),
  remember_denials: settings.memoryOfNoes,
  channels: settings.channels,
  notify: settings.notify,
};

/**
 * Says how a change to each key of the policy is told. A key that is missing here is a type error. Tools are compared
 * as they are compiled, so a change is found whichever entry, stage or default brings it.
 */
export const KEYS: Keys = {
  entries: {
    fs_read: {
      paths: rules.allowedPaths('read'),
      allow_paths: partOf('paths'),
      deny_paths: onlyIf(touches('read'), rules.deniedPaths('read')),
      except_paths: partOf('deny_paths'),
      ask: rules.alwaysAskedReads,
    },
    fs_write: {
      paths: rules.allowedPaths('write'),
      allow_paths: partOf('paths'),
      deny_paths: onlyIf(touches('write'), rules.deniedPaths('write')),
      except_paths: partOf('deny_paths'),
      ask: rules.alwaysAskedWrites,
      max_files: limitIf(writes, (p) => p.maxFiles?.most),
      max_lines_per_file: limitIf(writes, (p) => p.maxLines?.most),
    },
    shell_exec: {
      allowed_commands: rules.allowedCommands,
      deny_commands: onlyIf(runs, rules.deniedCommands),
      read_project: flag((p) => p.sandbox.readProject),
      read_paths: list((p) => p.sandbox.readPaths, ALLOW_PATTERNS),
      except_paths: allOf(rules.exceptions, rules.newlyShown),
      output_paths: list((p) => p.sandbox.outputPaths, ALLOW_PATTERNS),
      toolchain_paths: list((p) => p.sandbox.toolchainPaths),
      env: allOf(
        list((p) => p.sandbox.env),
        rules.extrasLost,
      ),
      env_files: rules.envFiles,
      registry_logins: flag(
        (p) => p.sandbox.registryLogins,
        (key) => mayNow(key.split(':')[0] ?? '', usesLogins),
      ),
      git_history: flag((p) => p.sandbox.gitHistory, say.historyShown),
      domains: list((p) => p.sandbox.domains, DOMAINS),
      local_ports: list((p) => p.sandbox.localPorts),
      publish_ports: list((p) => p.sandbox.publishPorts),
      max_processes: limitIf(runs, (p) => p.sandbox.maxProcesses ?? DEFAULT_PROCESSES),
      max_memory: limitIf(runs, (p) => p.sandbox.maxMemory, say.memory),
      timeout: limitIf(runs, (p) => p.sandbox.timeout, say.duration),
      ask: partOf('allowed_commands'),
    },
    git: {
      allowed_operations: rules.gitOperations,
      deny_operations: partOf('allowed_operations'),
      protected_branches: rules.protectedBranches,
      hooks: flag((p) => p.hooks === 'run', say.hooksRun),
      ask: partOf('allowed_operations'),
    },
    pr_create: { ask: rules.pullRequests },
    mcp: {
      tools: rules.upstreamTools,
      server: partOf('tools'),
      risk: partOf('tools'),
      arguments: partOf('tools'),
      ask: partOf('tools'),
    },
  },
  command: {
    command: partOf('allowed_commands'),
    ask: partOf('allowed_commands'),
    network: rules.ofEachCommand((rule) => (rule.network ? [''] : [])),
    domains: rules.ofEachCommand((rule) => rule.domains, DOMAINS),
    write_paths: allOf(
      rules.ofEachCommand((rule) => rule.writePaths, ALLOW_PATTERNS),
      rules.unclaimed,
    ),
    output_paths: rules.ofEachCommand((rule) => rule.outputPaths, ALLOW_PATTERNS),
  },
  settings: {
    mode: settings.mode,
    sandbox: settings.sandbox,
    require_handoff: settings.handoff,
    servers: settings.servers,
    model_tools: list(({ data }) => data.model_tools ?? []),
    client_tools: list(({ data }) => data.client_tools ?? []),
    may_request: settings.mayRequest,
    approval: compareKeys(APPROVAL, ({ data }) => [data.approval], 'approval.'),
    language: neutral(({ data }) => data.language, say.languageChanges),
    checks: neutral(({ data }) => data.checks?.join(', '), checksChange),
    stage: settings.stage,
    deny_paths: partOf('entries'),
    allow_paths: partOf('entries'),
    allowed_tools: partOf('entries'),
    roles: partOf('entries'),
    stages: partOf('entries'),
    // Only `policy test` reads the tests.
    tests: () => [],
  },
};
