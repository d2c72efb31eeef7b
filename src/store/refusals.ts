import type { Store, StoreReader } from './store.ts';

/** Records a no or an undo, so that the same thing is not done unasked. */
export interface Refusal {
  /** Holds the id of the call that was declined or undone. */
  readonly id: string;
  readonly task: string | null;
  readonly label: string;
  readonly comment: string | null;
  readonly created: number;
  readonly until: number;
}

export function insertRefusal(store: Store, refusal: Refusal, subject: string, effects: readonly string[]): void {
  const { id, task, label, comment, created, until } = refusal;
  const values = [id, task, subject, JSON.stringify(effects), label, comment, created, until];
  store.run('INSERT INTO refusals VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...values);
}

export function refusalsAbout(store: StoreReader, subject: string): (Refusal & { effects: string[] })[] {
  return store
    .all<Refusal & { effects: string }>('SELECT * FROM refusals WHERE subject = ?', subject)
    .map((row) => ({ ...row, effects: JSON.parse(row.effects) }));
}

/** Returns one no for each call that was declined, newest first. */
export function latestRefusals(store: StoreReader): Refusal[] {
  return store.all(
    `SELECT id, task, group_concat(DISTINCT label) AS label, comment, created, until FROM refusals
     WHERE effects != '[]' GROUP BY id ORDER BY created DESC LIMIT 500`,
  );
}

/** Deletes a no, and returns whether there was one. */
export function deleteRefusal(store: Store, id: string): boolean {
  return store.run('DELETE FROM refusals WHERE id = ?', id).changes > 0;
}
