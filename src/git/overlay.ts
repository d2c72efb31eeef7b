import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Changeset, Entry } from '../files/change.ts';
import { foldersAbove } from '../files/paths.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { readBlobs } from './blobs.ts';
import { changesBetween, treeOf } from './raw-diff.ts';
import { type Repository, readHead } from './repository.ts';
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

/** Reads those of `files` that `base` has otherwise than the person's `HEAD`. One that it lacks is empty. */
async function rulesOfBase(repository: Repository, base: string, files: readonly string[]) {
  const head = await treeOf(repository, (await readHead(repository)).commit);
  const changes = (await changesBetween(repository, head, base)).filter(({ fromTop }) => files.includes(fromTop));
  const blobs = await readBlobs(
    repository,
    changes.map(({ after }) => after),
  );
  return changes.map(({ fromTop, after }) => ({ fromTop, rules: blobs.get(after.id) ?? '' }));
}

/**
 * Gives `laid` a work tree that holds only the overlay, so that git converts its line endings as it would the real
 * files'. Returns the paths that git would not add: those of a nested repository, and those that the person's rules
 * ignore, or the rules of `base`, which may be another branch.
 */
export async function layOut(repository: Repository, base: string, overlay: Overlay, laid: Repository) {
  const { prefix, top } = laid;
  const nested = [...overlay.keys()].filter((path) => isInNestedRepository(repository, path));
  const files = [...overlay].flatMap(([path, entry]) => (entry && !nested.includes(path) ? { path, entry } : []));
  const folders = ['', ...new Set(files.flatMap(({ path }) => foldersAbove(prefix + path)))];
  const ruleFiles = folders
    .flatMap((folder) => [join(folder, '.gitignore'), join(folder, '.gitattributes')])
    .filter((fromTop) => !(fromTop.startsWith(prefix) && overlay.has(fromTop.slice(prefix.length))));
  for (const folder of folders) await mkdir(join(top, folder), { recursive: true });
  for (const fromTop of ruleFiles) {
    const rules = await readFile(join(repository.top, fromTop)).catch(() => undefined);
    if (rules) await writeFile(join(top, fromTop), rules);
  }
  for (const { path, entry } of files) {
    const place = join(top, prefix, path);
    if (entry.type === 'symlink') await symlink(entry.target, place);
    else await writeFile(place, entry.bytes, { flag: 'wx', mode: entry.mode | 0o400 });
  }

  async function ignored() {
    // This command refuses literal pathspecs. After `./`, no name is read as anything else.
    const start = `./${prefix}`;
    const { exitCode, stdout, stderr } = await tryGit(laid, ['check-ignore', '-z', '--stdin'], {
      env: { GIT_LITERAL_PATHSPECS: '0' },
      input: joinWithNul(files.map(({ path }) => start + path)),
    });
    if (exitCode !== 0 && exitCode !== 1) throw gitProblems.failed('check-ignore', stderr);
    return splitAtNul(stdout.toString()).map((path) => path.slice(start.length));
  }
  const [byPerson, others] = await Promise.all([ignored(), rulesOfBase(repository, base, ruleFiles)]);
  for (const { fromTop, rules } of others) {
    // Where case is ignored, a link of the overlay could stand here, and must not be written through.
    await rm(join(top, fromTop), { force: true });
    await writeFile(join(top, fromTop), rules);
  }
  return [...nested, ...byPerson, ...(others.length > 0 ? await ignored() : [])];
}
