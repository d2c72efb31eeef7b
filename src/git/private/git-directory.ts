import type { Stats } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { lookupIn, statsAt } from '../../files/walk.ts';
import { asLines, linesOf } from './run.ts';
import { type Index, type Template, writeGitDirectory } from './store.ts';

/** All that one command's git directory starts with. */
export interface Start {
  readonly template: Template;
  readonly excluded: readonly string[];
  readonly index: Index;
  /** The lines of the stash's log, oldest first. */
  readonly stash: readonly string[];
  /** Where the command finds the objects. */
  readonly alternates: readonly string[];
}

const STASH_LOG = 'logs/refs/stash';
const STASH_LINE = /^[0-9a-f]{40,64} [0-9a-f]{40,64} /;
const OBJECT_FOLDER = /^([0-9a-f]{2}|pack)$/;
const OBJECT_FILE = /^([0-9a-f]{38,62}|pack-[0-9a-f]+\.(pack|idx))$/;
const MOST_READ_BYTES = 2 ** 27;

/** The commit of a line of the stash's log. */
export const stashId = (line: string): string => line.split(' ')[1] ?? '';

/** Each line also names the commit before it, which git may go by. Parallel commands leave that out of step. */
function chained(stash: readonly string[]): string[] {
  return stash.map((line, place) => {
    const previous = stashId(stash[place - 1] ?? '') || '0'.repeat(stashId(line).length);
    return previous + line.slice(line.indexOf(' '));
  });
}

const stampOf = (stats: Stats | undefined) => stats && `${stats.ino} ${stats.ctimeMs} ${stats.mtimeMs} ${stats.size}`;

function filesOf({ template, excluded, index, stash, alternates }: Start): Record<string, string | Buffer> {
  const { head, refs, shallow, store } = template;
  const newest = stash.at(-1);
  return {
    HEAD: asLines([head.branch ? `ref: ${head.branch}` : head.commit]),
    config: store.config,
    index: index.bytes,
    'packed-refs': asLines(refs.map(({ id, name }) => `${id} ${name}`)),
    'info/exclude': asLines(excluded),
    'objects/info/alternates': asLines(alternates),
    ...(shallow.length > 0 && { shallow: asLines(shallow) }),
    ...(newest && { 'refs/stash': asLines([stashId(newest)]), [STASH_LOG]: asLines(chained(stash)) }),
  };
}

/**
 * The small `.git` that one command may write to. Git is never run in it, and it is read only once every process of
 * the command has ended, without following a link.
 */
export class GitDirectory {
  private constructor(
    readonly folder: string,
    readonly start: Start,
    private readonly stamps: ReadonlyMap<string, string | undefined>,
  ) {}

  static async create(parent: string, start: Start): Promise<GitDirectory> {
    const folder = await mkdtemp(join(parent, 'command-'));
    const paths = await writeGitDirectory(folder, filesOf(start));
    await utimes(join(folder, 'index'), start.index.writtenAt, start.index.writtenAt);
    // Dated back, so that a write shows even within the same tick of the file system's clock.
    await Promise.all(paths.filter((path) => path !== join(folder, 'index')).map((path) => utimes(path, 1, 1)));
    return new GitDirectory(folder, start, new Map(paths.map((path) => [path, stampOf(statsAt(path))])));
  }

  /** Folders come before their contents, so the check ends before it would pass through a link. */
  get untouched(): boolean {
    return [...this.stamps].every(([path, stamp]) => stampOf(statsAt(path)) === stamp);
  }

  /** The stash that the command left. Nothing if it wrecked the directory, which is no reason to forget a stash. */
  async stash(): Promise<string[] | undefined> {
    if (!lookupIn(this.folder)(dirname(STASH_LOG))?.isDirectory()) return undefined;
    const log = await this.read(STASH_LOG);
    return linesOf(log?.bytes.toString() ?? '').filter((line) => STASH_LINE.test(line));
  }

  /** The index that the command left, if it wrote one that stands by itself. */
  async index(): Promise<Index | undefined> {
    const index = await this.read('index');
    const isSplit = (await readdir(this.folder)).some((name) => name.startsWith('sharedindex.'));
    const isNew = index?.bytes.toString('latin1', 0, 4) === 'DIRC' && !index.bytes.equals(this.start.index.bytes);
    return isNew && !isSplit ? index : undefined;
  }

  /** Moves the objects that the command wrote into `objects`, which no command can write to. */
  async moveObjects(objects: string): Promise<void> {
    const lookup = lookupIn(this.folder);
    const namesIn = async (folder: string, pattern: RegExp) =>
      lookup(folder)?.isDirectory() ? (await readdir(join(this.folder, folder))).filter((at) => pattern.test(at)) : [];
    for (const folder of await namesIn('objects', OBJECT_FOLDER)) {
      await mkdir(join(objects, folder), { recursive: true });
      for (const name of await namesIn(`objects/${folder}`, OBJECT_FILE)) {
        const path = `objects/${folder}/${name}`;
        if (lookup(path)?.isFile()) await rename(join(this.folder, path), join(objects, folder, name));
      }
    }
  }

  private async read(path: string): Promise<Index | undefined> {
    const stats = lookupIn(this.folder)(path);
    if (!stats?.isFile() || stats.size > MOST_READ_BYTES) return undefined;
    return { bytes: await readFile(join(this.folder, path)), writtenAt: stats.mtime };
  }
}
