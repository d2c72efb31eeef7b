import type { LogRow } from '../store/log.ts';

// This file finds what calls did besides changing files.

/** Records a commit, a push or a pull request. */
export interface GitRecord {
  readonly id: string;
  /** Names it, as in `git commit main`. */
  readonly subject: string;
  readonly commit?: string;
  readonly url?: string;
}

export interface Hosts {
  /** Lists what was reached, each as `host:port`. */
  readonly reached: readonly string[];
  readonly refused: readonly string[];
  /** Lists what was allowed, where no connection came about. */
  readonly failed: readonly string[];
}

const stringOf = (value: unknown) => (typeof value === 'string' ? value : undefined);

/** Picks the commits, pushes and pull requests out of a task's calls. */
export function gitRecords(calls: readonly LogRow[]): GitRecord[] {
  return calls.flatMap(({ id, tool, status, subject = '', ...row }) => {
    const [commit, url] = [stringOf(row.commit), stringOf(row.url)];
    if (status !== 'done' || (commit ?? url) === undefined) return [];
    // A landing's subject is its files.
    return {
      id,
      subject: tool === 'submit' ? `git commit ${stringOf(row.branch) ?? ''}`.trim() : subject,
      commit,
      url,
    };
  });
}

export function hostsOf(calls: readonly LogRow[]): Hosts {
  // A connection that was allowed and then failed has two rows, of which the later counts.
  const attempts = [...new Map(calls.filter(({ tool }) => tool === 'connect').map((row) => [row.id, row])).values()];
  const ending = (wanted: LogRow['status']) => [
    ...new Set(attempts.flatMap(({ status, subject }) => (status === wanted && subject) || [])),
  ];
  // A forwarded port is logged when it is opened, whether or not anything uses it.
  const reached = ending('done').filter((subject) => !/^(published )?localhost:/.test(subject));
  return { reached, refused: ending('denied'), failed: ending('failed') };
}
