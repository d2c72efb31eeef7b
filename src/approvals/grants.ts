import { newId, sha256 } from '../base/ids.ts';
import { isInside, parentOf } from '../files/paths.ts';
import * as say from '../messages/outcomes.ts';
import type { AuthContext, CommandEffect, Effect } from '../policy/effects.ts';
import { allowsAnyBash } from '../policy/judge-command.ts';
import { allGrants, deleteGrant, type Grant, type GrantPart, grantPartsOf, type StoredGrant } from '../store/grants.ts';
import { appendLog } from '../store/log.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { findTask, isRunning } from '../store/tasks.ts';

// A grant only ever stands in for a question: `decide` has spoken before it is looked at.

// More would not fit the question, which must spell out all that it grants.
const MOST_FOLDERS = 4;

// Only a hash is kept, as a command line may hold a secret.
const commandScope = ({ line, cwd }: CommandEffect) => sha256(JSON.stringify([cwd.real, line.script]));
const folderOf = ({ real, isFolder }: { real: string | null; isFolder?: boolean }) =>
  isFolder ? (real ?? '') : parentOf(real ?? '');
const inFolder = (folder: string, other: string) => other === folder || (folder !== '' && isInside(folder, other));

/** What `a` would grant for these effects. */
export function grantFor(auth: AuthContext, effects: readonly Effect[]): Grant | undefined {
  const task = auth.tasks[0]?.id ?? '';
  const command = effects.find((effect) => effect.kind === 'command');
  if (command) {
    const exact: GrantPart = { kind: 'command', scope: commandScope(command) };
    if (allowsAnyBash(auth.policy.accepted, command))
      return { task, label: say.grantConfined, parts: [{ kind: 'confined', scope: '' }] };
    return { task, label: say.grantCommand(command.line.source), parts: [exact] };
  }
  const touched = [...new Set(effects.flatMap((effect) => (effect.kind === 'write' ? [folderOf(effect.place)] : [])))];
  const folders: string[] = [];
  // Shortest first, so that a folder comes before those inside it.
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
  // Reading what is moved is part of the move, and output is never asked about.
  const needing = effects.filter(({ kind }) => kind !== 'read' && kind !== 'spend' && kind !== 'output');
  return needing.length > 0 && needing.every((effect) => grants.some((grant) => covers(grant, effect)));
}

export function activeGrants(store: StoreReader): StoredGrant[] {
  return allGrants(store).filter(({ task }) => isRunning(findTask(store, task)));
}

/** False if there was no such grant. */
export function revokeGrant(store: Store, id: string): boolean {
  return store.transaction(() => {
    if (!deleteGrant(store, id)) return false;
    appendLog(store, { id: newId(), role: 'person', tool: 'revoke', status: 'done', subject: id });
    return true;
  });
}
