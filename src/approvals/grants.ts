import { sha256 } from '../base/ids.ts';
import { isInside, parentOf } from '../files/paths.ts';
import { grantReaches } from '../messages/connections.ts';
import * as say from '../messages/outcomes.ts';
import { entryReach } from '../policy/command-terms.ts';
import type { EffectivePolicy } from '../policy/effective.ts';
import type { AuthContext, CommandEffect, Effect } from '../policy/effects.ts';
import { allowsAnyBash } from '../policy/judge-command.ts';
import { allGrants, deleteGrant, type Grant, type GrantPart, grantPartsOf } from '../store/grants.ts';
import { logEvent } from '../store/log.ts';
import type { Store, StoreReader } from '../store/store.ts';

// A grant only ever stands in for a question: `decide` has spoken before it is looked at.

// More folders would not fit the question, which must spell out all that it grants.
const MOST_FOLDERS = 4;

// Only a hash is kept, as a command line may hold a secret.
const commandScope = ({ line, cwd }: CommandEffect) => sha256(JSON.stringify([cwd.real, line.script]));
const folderOf = ({ real, isFolder }: { real: string | null; isFolder?: boolean }) =>
  isFolder ? (real ?? '') : parentOf(real ?? '');
const inFolder = (folder: string, other: string) => other === folder || (folder !== '' && isInside(folder, other));

type Reach = ReturnType<typeof entryReach>;

const reachScopes = ({ domains, localPorts, publishPorts }: Reach) => [
  ...domains.map((domain) => `domain ${domain}`),
  ...localPorts.map((port) => `local ${port}`),
  ...publishPorts.map((port) => `publish ${port}`),
];

/** Adds to a grant of commands their domains and ports. It covers none that the policy gains later. */
export function withReach(grant: Grant, policy: EffectivePolicy): Grant {
  const reach = entryReach(policy);
  const parts = reachScopes(reach).map((scope) => ({ kind: 'reach', scope }) as const);
  if (parts.length === 0) return grant;
  return { ...grant, label: grantReaches(grant.label, reach), parts: [...grant.parts, ...parts] };
}

/** Works out what `a` would grant for these effects. */
export function grantFor(auth: AuthContext, effects: readonly Effect[]): Grant | undefined {
  const task = auth.tasks[0]?.id ?? '';
  const command = effects.find((effect) => effect.kind === 'command');
  if (command) {
    const isAny = allowsAnyBash(auth.policy.accepted, command);
    const part: GrantPart = isAny ? { kind: 'confined', scope: '' } : { kind: 'command', scope: commandScope(command) };
    const label = isAny ? say.grantConfined : say.grantCommand(command.line.source);
    return withReach({ task, label, parts: [part] }, auth.policy);
  }
  const touched = [...new Set(effects.flatMap((effect) => (effect.kind === 'write' ? [folderOf(effect.place)] : [])))];
  const folders: string[] = [];
  // The shortest goes first, so that a folder comes before those inside it.
  for (const folder of touched.sort((a, b) => a.length - b.length)) {
    if (folders.length <= MOST_FOLDERS && !folders.some((other) => inFolder(other, folder))) folders.push(folder);
  }
  const [first] = folders;
  if (first === undefined || folders.length > MOST_FOLDERS) return undefined;
  const label = folders.length === 1 ? say.grantFolder(first) : say.grantFolders(folders);
  return { task, label, parts: folders.map((scope) => ({ kind: 'folder', scope })) };
}

function covers({ kind, scope }: GrantPart, effect: Effect): boolean {
  switch (effect.kind) {
    case 'write':
      return kind === 'writes' || (kind === 'folder' && inFolder(scope, folderOf(effect.place)));
    case 'command':
      return kind === 'command'
        ? scope === commandScope(effect)
        : kind === 'confined' && effect.confinement.state === 'confined';
    case 'handoff':
      return kind === 'subtasks';
    default:
      return false;
  }
}

export function isGranted(store: StoreReader, auth: AuthContext, effects: readonly Effect[]): boolean {
  const grants = auth.tasks.flatMap(({ id }) => grantPartsOf(store, id));
  const reached = effects.some(({ kind }) => kind === 'command') ? reachScopes(entryReach(auth.policy)) : [];
  if (!reached.every((wanted) => grants.some(({ kind, scope }) => kind === 'reach' && scope === wanted))) return false;
  // Reading what is moved is part of the move, and output is never asked about.
  const needing = effects.filter(({ kind }) => kind !== 'read' && kind !== 'spend' && kind !== 'output');
  return needing.length > 0 && needing.every((effect) => grants.some((grant) => covers(grant, effect)));
}

/** Ends a grant, and returns whether there was one. */
export function revokeGrant(store: Store, id: string): boolean {
  return store.transaction(() => {
    const about = allGrants(store).find((grant) => grant.id === id)?.label;
    if (!deleteGrant(store, id)) return false;
    logEvent(store, { tool: 'revoke', subject: id, about });
    return true;
  });
}
