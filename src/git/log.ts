import type { Reading } from './diff.ts';
import { requireCommit } from './names.ts';
import { parseRaw, RAW_FORMAT, type RawChange } from './raw-diff.ts';
import { findCommit, isAmong, pathspecs, projectPath, type Repository } from './repository.ts';
import { git } from './run.ts';

export interface Commit {
  readonly id: string;
  readonly author: string;
  readonly date: string;
  readonly message: string;
  readonly changes: readonly RawChange[];
}

export interface LoggedCommit extends Omit<Commit, 'changes'> {
  readonly files: readonly { readonly letter: string; readonly path: string }[];
}

// No field can hold a NUL, so no message or file name can pass for another record.
const RECORD = /([0-9a-f]{40,64})\0([^\0]*)\0([^\0]*)\0([^\0]*)\0((?:\n?:[^\0]*\0[^\0]*\0)*)/g;
const MOST_COMMITS_SEARCHED = 500;

export async function listCommits(repository: Repository, selection: readonly string[]): Promise<Commit[]> {
  const format = ['--format=%H%x00%an%x00%as%x00%B', '--encoding=UTF-8', '--root', ...RAW_FORMAT];
  const output = await git(repository, ['log', ...format, ...selection]);
  return [...output.matchAll(RECORD)].map(([, id = '', author = '', date = '', message = '', raw = '']) => ({
    id,
    author,
    date,
    message: message.trim(),
    changes: parseRaw(raw),
  }));
}

/** Reads recent history. A commit that touched only unreadable files is left out: its message tells of them. */
export async function readLog(repository: Repository, reading: Reading, count: number): Promise<LoggedCommit[]> {
  const { ref, paths, mayRead } = reading;
  const start = ref === undefined ? await findCommit(repository, 'HEAD') : await requireCommit(repository, ref);
  if (!start) return [];
  const narrowed = paths.length > 0 || repository.prefix !== '';
  const where = narrowed ? pathspecs(repository, paths) : [];
  const logged: LoggedCommit[] = [];
  for (let skip = 0; skip < MOST_COMMITS_SEARCHED && logged.length < count; skip += count * 2) {
    const page = [`--skip=${skip}`, `--max-count=${count * 2}`];
    const commits = await listCommits(repository, [...page, start, '--', ...where]);
    for (const { changes, ...commit } of commits) {
      const files = changes.flatMap(({ letter, fromTop }) => {
        const path = projectPath(repository, fromTop);
        return path && isAmong(path, paths) && mayRead(path) ? [{ letter, path }] : [];
      });
      if (files.length > 0 || (changes.length === 0 && !narrowed)) logged.push({ ...commit, files });
    }
    if (commits.length < count * 2) break;
  }
  return logged.slice(0, count);
}
