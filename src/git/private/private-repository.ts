import { mkdirSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { errorMessage } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import { Turns } from '../../base/turns.ts';
import { removeTree } from '../../files/walk.ts';
import * as say from '../../messages/private-git.ts';
import { GitDirectory, type Start, stashId } from './git-directory.ts';
import type { Index, Limits, Template } from './store.ts';
import { Templates } from './templates.ts';
import type { Shown } from './visibility.ts';

/** One command's repository. Without binds, it gets none. */
export interface CommandRepository {
  /** To be mounted after the project. The only writable one is `.git`. */
  readonly binds: readonly { source: string; target: string; writable: boolean }[];
  readonly environment: Readonly<Record<string, string>>;
  /** What this repository leaves out. */
  readonly notes: readonly Text[];
  /**
   * Lets later commands have the stash and the index that this one left. Call it once its changes are applied, or if
   * it made none: a `git stash pop` whose changes were refused must not use the stash up. Returns notes for the reply.
   */
  keep(): Promise<readonly Text[]>;
  /** Call it last, once every process of the command has ended. */
  release(): Promise<void>;
}

export interface GitWishes {
  readonly history: boolean;
  /** Gets no stash and no index from earlier commands, so that nothing they left can steer it. */
  readonly fresh?: boolean;
}

export interface GitSettings {
  /** False where the sandbox mounts nothing: commands find the objects at their own paths, and `.git` in the root. */
  readonly mounts?: boolean;
  readonly limits?: Partial<Limits>;
}

const LIMITS: Limits = { commits: 10_000, bytes: 512 * 2 ** 20, fileBytes: 32 * 2 ** 20 };
const MOUNTED_AT = '/run/duckgate/git';

function sameStart(one: Start, other: Start): boolean {
  return one.template === other.template && one.index === other.index && one.stash === other.stash;
}

/** The git repository that one task's commands get in place of the real one. */
export class PrivateRepository {
  private readonly folder: string;
  /** The objects that commands wrote. Later commands read them; the gate never does. */
  private readonly keptObjects: string;
  private readonly templates: Templates;
  private readonly inUse = new Set<GitDirectory>();
  /** A directory that its command did not touch, which spares the next one the making. */
  private idle: GitDirectory | undefined;
  /** Most commands change nothing, and hand back the directory that the one before them had. */
  private lastIdle: GitDirectory | undefined;
  private stash: readonly string[] = [];
  /** The index that a command left. It holds for as long as the template has the one that it grew from. */
  private staged: { readonly index: Index; readonly from: Index } | undefined;
  private readonly turns = new Turns();

  /** `root` is real and absolute. All is kept below `scratchFolder`, which the caller removes. */
  constructor(
    root: string,
    scratchFolder: string,
    private readonly settings: GitSettings = {},
  ) {
    this.folder = join(scratchFolder, 'git');
    this.keptObjects = join(this.folder, 'kept');
    this.templates = new Templates(root, this.folder, { ...LIMITS, ...settings.limits }, settings.mounts ?? true);
  }

  /** A stash may be the only copy of some work, and it goes with the scratch folder. */
  get stashes(): number {
    return this.stash.length;
  }

  prepare(view: Shown, { history, fresh = false }: GitWishes): Promise<CommandRepository> {
    return this.turns.run(async () => {
      mkdirSync(this.keptObjects, { recursive: true });
      const { repository, notes } = await this.templates.current(view, history);
      if (!repository) return { binds: [], environment: {}, notes, keep: async () => [], release: () => this.tidy() };

      const { template, excluded, top } = repository;
      const objects = [template.store.objects, ...(fresh ? [] : [this.keptObjects])].map((source, place) => {
        const target = this.settings.mounts === false ? source : `${MOUNTED_AT}/${place}`;
        return { source, target, writable: false };
      });
      const index = fresh ? template.index : this.indexFor(template);
      const alternates = objects.map(({ target }) => target);
      const directory = await this.directoryFor({
        template,
        excluded,
        index,
        stash: fresh ? [] : this.stash,
        alternates,
      });
      this.inUse.add(directory);
      return {
        binds: [...objects, { source: directory.folder, target: join(top, '.git'), writable: true }],
        // A project below the top of its repository is a mount of its own, at which git would stop looking.
        environment: (top === view.root ? {} : { GIT_DISCOVERY_ACROSS_FILESYSTEM: '1' }) as Record<string, string>,
        notes,
        keep: () => this.turns.run(() => this.keep(directory)),
        release: () => this.release(directory),
      };
    });
  }

  private indexFor({ index }: Template): Index {
    return this.staged?.from === index ? this.staged.index : index;
  }

  private async directoryFor(start: Start): Promise<GitDirectory> {
    const { idle } = this;
    if (!idle || !sameStart(idle.start, start)) return GitDirectory.create(this.folder, start);
    this.idle = undefined;
    return idle;
  }

  private async keep(directory: GitDirectory): Promise<Text[]> {
    const { stash: before, template } = directory.start;
    try {
      if (!this.inUse.has(directory) || directory.untouched) return [];
      await directory.moveObjects(this.keptObjects);
      const after = (await directory.stash()) ?? before;
      // Only the difference counts, as a parallel command may have changed the stash too.
      const lacking = (lines: readonly string[]) => (line: string) => !lines.map(stashId).includes(stashId(line));
      const added = after.filter(lacking(before));
      this.stash = [...this.stash.filter(lacking(before.filter(lacking(after)))), ...added];
      const index = await directory.index();
      // Two indexes cannot be merged without running git on them. Of parallel commands, the first to end wins.
      const isFirst = directory.start.index === this.indexFor(template);
      if (index && isFirst) this.staged = { index, from: template.index };
      return added.length > 0 ? [say.stashLastsForTask] : [];
    } catch (error) {
      // The command took our access away. Its changes have been applied, so this is no failure of the call.
      return [say.notKept(errorMessage(error))];
    }
  }

  private release(directory: GitDirectory): Promise<void> {
    const isReusable = this.inUse.delete(directory) && directory.untouched;
    const nothingToRemove = isReusable && !this.idle && this.lastIdle === directory;
    if (isReusable) this.idle = this.lastIdle = directory;
    return nothingToRemove ? Promise.resolve() : this.tidy();
  }

  /** Removes the directories and stores that no command has, or will get. */
  private tidy(): Promise<void> {
    return this.turns.run(async () => {
      const directories = [...this.inUse, ...(this.idle ? [this.idle] : [])];
      const stores = [...this.templates.stores, ...directories.map(({ start }) => start.template.store)];
      const needed = new Set([this.keptObjects, ...[...directories, ...stores].map(({ folder }) => folder)]);
      // The task may have ended, and its folder with it.
      for (const name of await readdir(this.folder).catch(() => [])) {
        const path = join(this.folder, name);
        // `rm` does not block, but gives up at a folder that a command has locked.
        if (!needed.has(path)) await rm(path, { recursive: true }).catch(() => removeTree(path));
      }
    });
  }
}
