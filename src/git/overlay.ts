import { existsSync } from 'node:fs';
import { mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Changeset, Entry } from '../files/change.ts';
import { foldersAbove } from '../files/paths.ts';
import { gitProblems } from '../messages/git-problems.ts';
import type { Repository } from './repository.ts';
import { joinWithNul, splitAtNul, tryGit } from './run.ts';

/** Holds files that git is to take in place of those on disk, as a draft has them. `null` is no file. */
export type Overlay = ReadonlyMap<string, Exclude<Entry, { type: 'folder' }> | null>;

/** Takes one side of `changes`, less folders, which git does not know. Of two changes to a path, the later counts. */
export function overlayOf(changes: Changeset, side: 'before' | 'after' = 'after'): Overlay {
  const asFile = (entry: Entry | null) => (entry?.type === 'folder' ? null : entry);
  return new Map(
    changes.flatMap((change) =>
      asFile(change.before) || asFile(change.after) ? [[change.path, asFile(change[side])] as const] : [],
    ),
  );
}

export const isInNestedRepository = ({ root }: Repository, path: string) =>
  foldersAbove(path).some((folder) => existsSync(join(root, folder, '.git')));

/**
 * Gives `laid` a work tree that holds only the overlay, so that git converts its line endings as it would the real
 * files'. Returns the paths that git would not add: ignored ones, and those of a nested repository.
 */
export async function layOut(repository: Repository, overlay: Overlay, laid: Repository) {
  const { prefix, top } = laid;
  const nested = [...overlay.keys()].filter((path) => isInNestedRepository(repository, path));
  const files = [...overlay].flatMap(([path, entry]) => (entry && !nested.includes(path) ? { path, entry } : []));
  const folders = new Set(files.flatMap(({ path }) => foldersAbove(prefix + path)));
  for (const folder of ['', ...folders]) {
    await mkdir(join(top, folder), { recursive: true });
    for (const name of ['.gitignore', '.gitattributes']) {
      const fromTop = join(folder, name);
      if (fromTop.startsWith(prefix) && overlay.has(fromTop.slice(prefix.length))) continue;
      const rules = await readFile(join(repository.top, fromTop)).catch(() => undefined);
      if (rules) await writeFile(join(top, fromTop), rules);
    }
  }
  for (const { path, entry } of files) {
    const place = join(top, prefix, path);
    if (entry.type === 'symlink') await symlink(entry.target, place);
    else await writeFile(place, entry.bytes, { flag: 'wx', mode: entry.mode | 0o400 });
  }

  // This command refuses literal pathspecs. After `./`, no name is read as anything else.
  const start = `./${prefix}`;
  const { exitCode, stdout, stderr } = await tryGit(laid, ['check-ignore', '-z', '--stdin'], {
    env: { GIT_LITERAL_PATHSPECS: '0' },
    input: joinWithNul(files.map(({ path }) => start + path)),
  });
  if (exitCode !== 0 && exitCode !== 1) throw gitProblems.failed('check-ignore', stderr);
  return [...nested, ...splitAtNul(stdout.toString()).map((path) => path.slice(start.length))];
}
