import { newId, sha256 } from '../base/ids.ts';
import { maskedJson } from '../base/secrets.ts';
import type { Text } from '../base/text.ts';
import { isInside, parentOf } from '../files/paths.ts';
import * as say from '../messages/outcomes.ts';
import type { AuthContext, CommandEffect, Effect } from '../policy/effects.ts';
import { allowsAnyBash } from '../policy/judge-command.ts';
import { appendLog } from '../store/log.ts';
import type { Store } from '../store/store.ts';
import { findTask, isRunning } from '../store/tasks.ts';

/**
 * `writes` and `subtasks` come from a handoff, and reach as far as its task does.
 * A grant only ever stands in for a question: `decide` has spoken before it is looked at.
 */
interface Granted {
  readonly kind: 'command' | 'confined' | 'folder' | 'writes' | 'subtasks';
  readonly scope: string;
}

export interface Grant {
  readonly task: string;
  readonly label: Text;
  readonly parts: readonly Granted[];
}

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
    const exact: Granted = { kind: 'command', scope: commandScope(command) };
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

function covers({ kind, scope }: Granted, effect: Effect): boolean {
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

export function isGranted(store: Store, auth: AuthContext, effects: readonly Effect[]): boolean {
  const grants = auth.tasks.flatMap(({ id }) =>
    store.all<Granted>('SELECT kind, scope FROM grants WHERE task = ?', id),
  );
  // Reading what is moved is part of the move.
  const needing = effects.filter(({ kind }) => kind !== 'read' && kind !== 'spend');
  return needing.length > 0 && needing.every((effect) => grants.some((grant) => covers(grant, effect)));
}

export function saveGrant(store: Store, id: string, { task, label, parts }: Grant): void {
  for (const { kind, scope } of parts) {
    store.run('INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?)', id, task, kind, scope, maskedJson(label), Date.now());
  }
}

export function endConfinedGrants(store: Store, tasks: readonly string[]): void {
  for (const task of tasks) store.run("DELETE FROM grants WHERE task = ? AND kind = 'confined'", task);
}

export interface ActiveGrant {
  /** The id of the call that it was given with. */
  readonly id: string;
  readonly task: string;
  readonly label: Text;
  readonly created: number;
}

export function activeGrants(store: Store): ActiveGrant[] {
  return store
    .all<Omit<ActiveGrant, 'label'> & { label: string }>(
      'SELECT id, task, label, min(created) AS created FROM grants GROUP BY id, task, label ORDER BY created',
    )
    .filter(({ task }) => isRunning(findTask(store, task)))
    .map((row) => ({ ...row, label: JSON.parse(row.label) }));
}

/** False if there was no such grant. */
export function revokeGrant(store: Store, id: string): boolean {
  return store.transaction(() => {
    if (store.run('DELETE FROM grants WHERE id = ?', id).changes === 0) return false;
    appendLog(store, { id: newId(), role: 'person', tool: 'revoke', status: 'done', subject: id });
    return true;
  });
}
