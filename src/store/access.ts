import { maskedJson } from '../base/secrets.ts';
import type { Text } from '../base/text.ts';
import type { Access } from '../policy/access.ts';
import type { Store, StoreReader } from './store.ts';

// Access is kept among the grants, so that it is listed and revoked with them. It stands in for no question.

export interface GivenAccess {
  /** Holds the id of the call that asked for it. */
  readonly id: string;
  readonly task: string;
  readonly role: string;
  readonly access: Access;
  readonly label: Text;
}

export function saveAccess(store: Store, { id, task, role, access, label }: GivenAccess): void {
  const sql = "INSERT INTO grants VALUES (?, ?, 'access', ?, ?, ?)";
  store.run(sql, id, task, JSON.stringify({ role, access }), maskedJson(label), Date.now());
}

/** Returns what was given to this very task, oldest first. */
export function accessGivenTo(store: StoreReader, task: string, { lapsed = false } = {}): GivenAccess[] {
  const sql = `SELECT id, scope, label FROM grants WHERE task = ? AND (kind = 'access' OR kind = 'lapsed' AND ?)
               ORDER BY rowid`;
  return store
    .all<{ id: string; scope: string; label: string }>(sql, task, Number(lapsed))
    .map(({ id, scope, label }) => ({ id, task, ...JSON.parse(scope), label: JSON.parse(label) }));
}

/** Takes a task's access from every agent. What was drafted with it can still land. */
export function lapseAccess(store: Store, task: string): void {
  store.run("UPDATE grants SET kind = 'lapsed' WHERE task = ? AND kind = 'access'", task);
}

export function deleteAccess(store: Store, task: string): void {
  store.run("DELETE FROM grants WHERE task = ? AND kind IN ('access', 'lapsed')", task);
}
