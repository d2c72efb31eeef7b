import type { Store } from './store.ts';

export interface StageEntry {
  readonly stage: string;
  readonly time: number;
  /** Says that it was entered without the evidence that it asks for. */
  readonly anyway: boolean;
}

/** Returns each stage that a policy file has been at, oldest first. */
export function stageEntries(store: Store, file: string): StageEntry[] {
  const sql = 'SELECT stage, time, anyway FROM stage_entries WHERE file = ? ORDER BY rowid';
  return store.all<StageEntry>(sql, file).map((row) => ({ ...row, anyway: Boolean(row.anyway) }));
}

/** Starts the clock, unless the file is at that stage already. */
export function enterStage(store: Store, file: string, stage: string): void {
  if (stageEntries(store, file).at(-1)?.stage === stage) return;
  store.run('INSERT INTO stage_entries VALUES (?, ?, ?, 0)', file, stage, Date.now());
}

export function markEnteredAnyway(store: Store, file: string): void {
  const sql = 'UPDATE stage_entries SET anyway = 1 WHERE rowid = (SELECT max(rowid) FROM stage_entries WHERE file = ?)';
  store.run(sql, file);
}

export interface TestRun {
  /** Holds the policy's pattern, never the agent's own words. */
  readonly command: string;
  /** Holds a hash of the project's files when it started. */
  readonly files: string;
  readonly passed: boolean;
}

export function saveTestRun(store: Store, { command, files, passed }: TestRun): void {
  store.run('INSERT INTO test_runs VALUES (?, ?, ?, ?)', command, files, Number(passed), Date.now());
}

/**
 * Returns the latest runs since `time`, oldest first. Runs on the same files are one run: it keeps its first place,
 * and passes only if all did. So neither repeating a pass nor retrying a failure improves the record.
 */
export function testRunsSince(store: Store, command: string, time: number, most: number) {
  const sql = `SELECT min(time) AS time, min(passed) AS passed FROM test_runs WHERE command = ? AND time >= ?
               GROUP BY files ORDER BY min(rowid) DESC LIMIT ?`;
  const runs = store.all<{ time: number; passed: number }>(sql, command, time, most);
  return runs.map((run) => ({ time: run.time, passed: run.passed === 1 })).reverse();
}
