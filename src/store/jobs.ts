import { maskSecrets } from '../base/secrets.ts';
import { logEvent } from './log.ts';
import type { Store, StoreReader } from './store.ts';

export interface RunningJob {
  readonly id: string;
  readonly task: string;
  readonly role: string;
  readonly command: string;
  /** Lists the ports that the person can open. */
  readonly ports: readonly number[];
  readonly started: number;
}

type Stored = Omit<RunningJob, 'ports'> & { owner: string; ports: string };

/** Returns the jobs of every server of the project, oldest first. */
export function runningJobs(store: StoreReader): RunningJob[] {
  return store
    .all<Stored>('SELECT id, task, role, owner, command, ports, started FROM jobs ORDER BY rowid')
    .flatMap(({ owner, ...job }) => (store.presence.isAlive(owner) ? { ...job, ports: JSON.parse(job.ports) } : []));
}

export function insertJob(store: Store, { id, task, role, command, ports }: Omit<RunningJob, 'started'>): void {
  const alive = JSON.stringify(runningJobs(store).map((job) => job.id));
  store.run('DELETE FROM jobs WHERE id NOT IN (SELECT value FROM json_each(?))', alive);
  const values = [id, task, role, store.presence.owner, maskSecrets(command), JSON.stringify(ports), Date.now()];
  store.run("INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, 0, '')", ...values);
  store.announce();
}

export function deleteJob(store: Store, id: string): void {
  store.run('DELETE FROM jobs WHERE id = ?', id);
  store.announce();
}

/** Saves the end of a job's output, which must be masked already. */
export function saveJobOutput(store: Store, id: string, output: string): void {
  store.run('UPDATE jobs SET output = ? WHERE id = ?', output, id);
}

export function jobOutput(store: StoreReader, id: string): string {
  return store.get<{ output: string }>('SELECT output FROM jobs WHERE id = ?', id)?.output ?? '';
}

/** Notes the person's wish, which the job's server sees and carries out. Returns whether such a job runs. */
export function askJobToStop(store: Store, id: string): boolean {
  return store.transaction(() => {
    const job = runningJobs(store).find((each) => each.id === id);
    if (!job) return false;
    store.run('UPDATE jobs SET stopping = 1 WHERE id = ?', id);
    logEvent(store, { task: job.task, tool: 'job_stop', subject: id });
    return true;
  });
}

export function isAskedToStop(store: StoreReader, id: string): boolean {
  return store.get('SELECT 1 FROM jobs WHERE id = ? AND stopping', id) !== undefined;
}
