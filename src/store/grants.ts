import { maskedJson } from '../base/secrets.ts';
import type { Text } from '../base/text.ts';
import type { Store, StoreReader } from './store.ts';

/** Names one thing granted. `writes` and `subtasks` reach as far as a handoff's task; `reach` is a domain or port. */
export interface GrantPart {
  readonly kind: 'command' | 'confined' | 'reach' | 'folder' | 'writes' | 'subtasks';
  readonly scope: string;
}

/** Records a yes that also allows the like, for the rest of a task. */
export interface Grant {
  readonly task: string;
  readonly label: Text;
  readonly parts: readonly GrantPart[];
}

export interface StoredGrant {
  /** Holds the id of the call that it was given with. */
  readonly id: string;
  readonly task: string;
  readonly label: Text;
  readonly created: number;
  /** Says that it came by `request_access`: it widens the policy, and spares no question. */
  readonly isAccess: boolean;
}

export function grantPartsOf(store: StoreReader, task: string): GrantPart[] {
  return store.all('SELECT kind, scope FROM grants WHERE task = ?', task);
}

export function partsOfGrant(store: StoreReader, id: string): GrantPart[] {
  return store.all('SELECT kind, scope FROM grants WHERE id = ?', id);
}

/** Lists every grant and all access that has not lapsed, oldest first. */
export function allGrants(store: StoreReader): StoredGrant[] {
  const sql = `SELECT id, task, label, min(created) AS created, min(kind = 'access') AS isAccess FROM grants
               WHERE kind != 'lapsed' GROUP BY id, task, label ORDER BY created`;
  return store
    .all<Omit<StoredGrant, 'label'> & { label: string }>(sql)
    .map((row) => ({ ...row, label: JSON.parse(row.label), isAccess: Boolean(row.isAccess) }));
}

export function saveGrant(store: Store, id: string, { task, label, parts }: Grant): void {
  for (const { kind, scope } of parts) {
    store.run('INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?)', id, task, kind, scope, maskedJson(label), Date.now());
  }
}

/** Deletes the grants that stand in for questions. Access stays. */
export function deleteQuestionGrants(store: Store, task: string): void {
  store.run("DELETE FROM grants WHERE task = ? AND kind NOT IN ('access', 'lapsed')", task);
}

export function deleteConfinedGrants(store: Store, task: string): void {
  store.run("DELETE FROM grants WHERE task = ? AND kind = 'confined'", task);
}

/** Deletes a grant, and returns whether there was one. */
export const deleteGrant = (store: Store, id: string) => store.run('DELETE FROM grants WHERE id = ?', id).changes > 0;
