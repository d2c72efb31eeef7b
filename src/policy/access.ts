import { type EnvFile, type Opening, openingsOf } from './env-files.ts';
import { type AccessKind, isPlanner } from './names.ts';
import type { Policy } from './parse.ts';
import { type Permissions, type Placed, permissionsOf } from './permissions.ts';
import type { KeyPath } from './schema.ts';

// Access is what a person gives a task beyond the policy. It becomes more entries of that policy, which only ever
// allow. So `decide` needs no rule for it, and every denial and protection holds as before.

export interface Access {
  readonly read_paths?: readonly string[];
  readonly write_paths?: readonly string[];
  readonly commands?: readonly string[];
  readonly domains?: readonly string[];
  /** Lists services on the person's loopback. */
  readonly ports?: readonly number[];
  readonly publish_ports?: readonly number[];
  readonly env_files?: readonly EnvFile[];
  readonly toolchain_paths?: readonly string[];
}

export type AccessKey = keyof Access;
type Item = string | number | EnvFile;
type ToolName = 'fs_read' | 'fs_write' | 'shell_exec';

/** Gives, for each key, its word in `may_request` and the policy's key in each tool that could take it. */
const KEYS: Record<AccessKey, { kind: AccessKind; in: Partial<Record<ToolName, string>> }> = {
  read_paths: { kind: 'paths', in: { fs_read: 'paths', shell_exec: 'read_paths' } },
  write_paths: { kind: 'paths', in: { fs_write: 'paths' } },
  commands: { kind: 'commands', in: { shell_exec: 'allowed_commands' } },
  domains: { kind: 'domains', in: { shell_exec: 'domains' } },
  ports: { kind: 'ports', in: { shell_exec: 'local_ports' } },
  publish_ports: { kind: 'ports', in: { shell_exec: 'publish_ports' } },
  env_files: { kind: 'secrets', in: { shell_exec: 'env_files' } },
  toolchain_paths: { kind: 'toolchains', in: { shell_exec: 'toolchain_paths' } },
};
const ACCESS_KEYS = Object.keys(KEYS) as AccessKey[];

/** Lists the keys that have items, always in the same order. */
export function itemsOf(access: Access): [AccessKey, readonly Item[]][] {
  return ACCESS_KEYS.flatMap((key): [AccessKey, readonly Item[]][] =>
    access[key]?.length ? [[key, access[key]]] : [],
  );
}

/** Lists the items for showing and comparing: an item of `env_files` becomes each thing that it opens. */
export const partsOf = (access: Access): [AccessKey, readonly (string | number | Opening)[]][] =>
  itemsOf(access).map(([key, items]) => [key, key === 'env_files' ? openingsOf(access.env_files) : items]);

export const spell = (item: string | number | Opening) =>
  typeof item === 'object' ? Object.values(item).join(' ') : String(item);

export function joinAccess(all: readonly Access[]): Access {
  const allOf = (key: AccessKey) => [...new Set(all.flatMap((access): readonly Item[] => access[key] ?? []))];
  return Object.fromEntries(itemsOf(Object.fromEntries(ACCESS_KEYS.map((key) => [key, allOf(key)]))));
}

interface Target {
  readonly name: ToolName;
  readonly key: string;
  readonly ask?: 'always';
  /** Lists the role's entries of that tool. */
  readonly entries: readonly Placed<ToolName>[];
  /** Says where a new entry goes: beside the last one, so that going back a stage takes both away. */
  readonly list: KeyPath;
}

/** Finds where items of `key` would go. It finds nothing unless the role has a tool for them at this stage. */
export function targetOf(permissions: Permissions, accessKey: AccessKey): Target | undefined {
  for (const [name, key] of Object.entries(KEYS[accessKey].in) as [ToolName, string][]) {
    const entries = permissions.entries(name);
    const last = entries.at(-1);
    if (!last) continue;
    // A tool that always asks goes on doing so. `ask: never` is not passed on.
    const ask = entries.every((entry) => entry.ask === 'always') ? 'always' : undefined;
    return { name, key, ask, entries, list: last.at.length > 0 ? last.at.slice(0, -1) : ['allowed_tools'] };
  }
  return undefined;
}

export function requestableKeys(permissions: Permissions): AccessKey[] {
  const kinds = permissions.policy.data.may_request;
  if (!kinds || isPlanner(permissions.role)) return [];
  return ACCESS_KEYS.filter((key) => kinds.includes(KEYS[key].kind) && targetOf(permissions, key));
}

/** Returns a copy of plain data, with `items` added to the list at `path`. */
export function appended<Data>(data: Data, [key, ...rest]: KeyPath, items: readonly unknown[]): Data {
  if (key === undefined) return [data ?? [], items].flat() as Data;
  const copy = Array.isArray(data) ? [...data] : { ...data };
  Reflect.set(copy as object, key, appended(Reflect.get(copy as object, key), rest, items));
  return copy as Data;
}

/** Adds `access` to the policy for one role. What that role may not request, or no longer may, is left out. */
export function withAccess(policy: Policy, role: string, access: Access): Policy {
  const permissions = permissionsOf(policy, role);
  const requestable = requestableKeys(permissions);
  let { data } = policy;
  const added: KeyPath[] = [];
  for (const [accessKey, items] of itemsOf(access)) {
    const target = requestable.includes(accessKey) && targetOf(permissions, accessKey);
    if (!target) continue;
    const { name, key, ask, list } = target;
    const listed = accessKey === 'commands' ? items.map((command) => ({ command })) : items;
    data = appended(data, list, [{ name, [key]: listed, ask }]);
    const entries = list.reduce<object>((owner, step) => Reflect.get(owner, step), data) as unknown[];
    added.push([...list, entries.length - 1]);
  }
  if (added.length === 0) return policy;
  const isAdded = (keys: KeyPath) => added.some((at) => at.every((step, index) => step === keys[index]));
  return { ...policy, data, ruleAt: (keys) => policy.ruleAt(isAdded(keys) ? ['may_request'] : keys) };
}
