import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import type { Text } from '../../base/text.ts';
import { asLines } from '../run.ts';
import type { HeadRef, RealRepository, Ref } from './real-repository.ts';
import { type Git, gitAt } from './run.ts';

/** Names the file of a pool's index, as it stands until the pool's next update. */
export interface Index {
  readonly file: string;
}

/** Holds what a command's git directory is made from. */
export interface Template {
  readonly pool: ObjectPool;
  readonly head: HeadRef;
  readonly refs: readonly Ref[];
  readonly shallow: readonly string[];
  /** Stays the same object for as long as it lists the same files. */
  readonly index: Index;
  readonly notes: readonly Text[];
  /** Is set only with the real history. Without it, no commit that a command makes could land. */
  readonly history?: {
    has(id: string): boolean;
    isPlaceholder(id: string): boolean;
    /** Lists the files that git must pass over, as it could not compare them inside, in git's spelling. */
    readonly skipped: readonly string[];
  };
}

export interface Limits {
  readonly commits: number;
  readonly bytes: number;
  /** Limits one file of the single commit. */
  readonly fileBytes: number;
}

const AUTHOR = { NAME: 'Duckgate', EMAIL: 'duckgate@localhost' };
const ENVIRONMENT = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: devNull,
  GIT_ATTR_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: AUTHOR.NAME,
  GIT_AUTHOR_EMAIL: AUTHOR.EMAIL,
  GIT_COMMITTER_NAME: AUTHOR.NAME,
  GIT_COMMITTER_EMAIL: AUTHOR.EMAIL,
};

const QUICK_WRITES = '[core]\ncompression = 1\nsafecrlf = false\nfsync = none\n';
/** Streams each added file into one pack, which is several times quicker. It makes comparing files far slower. */
export const STREAMING = 'bigFileThreshold = 1\n';

function configFor(objectFormat: string, fileSettings: readonly string[]): string {
  const isUsual = objectFormat === 'sha1';
  return asLines([
    '[core]',
    `repositoryformatversion = ${isUsual ? 0 : 1}`,
    // In a copy, a file keeps only its size and its time of last write.
    'checkStat = minimal',
    'trustctime = false',
    ...fileSettings,
    ...['[gc]', 'auto = 0', '[maintenance]', 'auto = false'],
    ...(isUsual ? [] : ['[extensions]', `objectformat = ${objectFormat}`]),
  ]);
}

/** Writes the files of a git directory into `folder`, with the folders that git needs. */
export async function writeGitDirectory(folder: string, files: Record<string, string>): Promise<void> {
  for (const name of ['hooks', 'info', 'objects/info', 'objects/pack', 'refs/heads', 'refs/tags'])
    await mkdir(join(folder, name), { recursive: true });
  for (const [name, content] of Object.entries({ HEAD: 'ref: refs/heads/main\n', ...files }))
    await writeFile(join(folder, name), content);
}

/** Keeps a git directory that only the gate writes to. Commands borrow its `objects`, and can only read them. */
export class ObjectPool {
  readonly objects: string;
  /** Runs git on the real work tree, with none of the person's configuration. */
  readonly git: Git;

  private constructor(
    readonly folder: string,
    readonly config: string,
    private readonly real: RealRepository,
  ) {
    this.objects = join(folder, 'objects');
    this.git = gitAt(real.root, real.top, { ...ENVIRONMENT, GIT_DIR: folder, GIT_WORK_TREE: real.top });
  }

  static async create(parent: string, real: RealRepository, coreSettings = ''): Promise<ObjectPool> {
    const config = configFor(real.objectFormat, await real.fileSettings());
    const pool = new ObjectPool(await mkdtemp(join(parent, 'store-')), config, real);
    await writeGitDirectory(pool.folder, { config: config + QUICK_WRITES + coreSettings });
    await pool.git(['read-tree', '--empty']);
    return pool;
  }

  /** Makes a second git directory, which reads the real objects with none of the real configuration. */
  async reader(shallow: readonly string[]): Promise<Git> {
    const folder = join(this.folder, 'reader');
    await writeGitDirectory(folder, {
      config: this.config,
      shallow: asLines(shallow),
      'objects/info/alternates': asLines([join(this.real.commonDir, 'objects')]),
    });
    return gitAt(this.real.root, folder, { ...ENVIRONMENT, GIT_DIR: folder });
  }

  /** Runs `git update-index` on the files, which are spelled as git does. */
  async updateIndex(options: readonly string[], files: readonly string[]): Promise<void> {
    if (files.length > 0) await this.git(['update-index', ...options, '--stdin'], asLines(files));
  }

  index(): Index {
    return { file: join(this.folder, 'index') };
  }
}
