import * as fs from 'node:fs';
import { join } from 'node:path';
import { newId } from '../../base/ids.ts';
import { holding } from '../../files/held.ts';
import { nameOf, parentOf } from '../../files/paths.ts';
import { clearTree, lookupIn, outlastTick, statsAt } from '../../files/walk.ts';
import { type Index, writeGitDirectory } from './object-pool.ts';

// Git renames each new file into place, which touches its folder. These cover all that changes a ref or the index.
const WATCHED = ['HEAD', 'index', 'config', 'refs', 'refs/heads', 'refs/tags', 'logs/refs/stash'];

/** Keeps the `.git` that commands get. They can change it at any instant, so the gate follows no link in it. */
export class GitDirectory {
  readonly folder: string;
  private inode: number | undefined;

  /** Takes a `home` that is for the gate alone, and holds the directory. */
  constructor(private readonly home: string) {
    this.folder = join(home, 'git');
  }

  /** Tests whether it is still the folder that was opened. A discard takes that away, and its undo brings one back. */
  get isOpen(): boolean {
    return this.inode !== undefined && statsAt(this.folder)?.ino === this.inode;
  }

  /** Returns whether there was one to open. */
  open(): boolean {
    this.inode = statsAt(this.folder)?.ino;
    return this.isOpen;
  }

  /** Changes whenever a command has used git to change something. */
  get stamp(): string {
    const all = [statsAt(this.folder), ...WATCHED.map(lookupIn(this.folder))];
    return all.map((stats) => `${stats?.ino} ${stats?.ctimeMs}`).join();
  }

  /** Waits until any further change is sure to give another stamp. */
  async outlastTick(): Promise<void> {
    await outlastTick(fs.statSync(this.folder));
  }

  has(path: string): boolean {
    return lookupIn(this.folder)(path) !== undefined;
  }

  /** Empties it. The folder itself stays, as a running job has it mounted. */
  async renew(): Promise<void> {
    const skeleton = join(this.home, newId());
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    fs.chmodSync(this.folder, 0o700);
    await writeGitDirectory(skeleton, {});
    for (const name of fs.readdirSync(this.folder)) await this.remove(name);
    for (const name of fs.readdirSync(skeleton)) fs.renameSync(join(skeleton, name), join(this.folder, name));
    fs.rmdirSync(skeleton);
    this.open();
  }

  /** Replaces a file, unless a command has put something in its way. */
  async put(
    path: string,
    content: string | Buffer | Index,
    { mode = 0o644, time }: { mode?: number; time?: Date } = {},
  ) {
    const staged = join(this.home, 'staged');
    if (typeof content === 'object' && 'file' in content) fs.copyFileSync(content.file, staged);
    else fs.writeFileSync(staged, content);
    fs.chmodSync(staged, mode);
    if (time) fs.utimesSync(staged, time, time);
    await holding(this.folder, parentOf(path), 'change', (held) => fs.renameSync(staged, join(held, nameOf(path))));
  }

  async remove(path: string): Promise<void> {
    const trash = join(this.home, 'trash');
    fs.mkdirSync(trash, { recursive: true });
    await holding(this.folder, parentOf(path), 'change', (held) =>
      fs.renameSync(join(held, nameOf(path)), join(trash, newId())),
    );
  }

  /** Clears away what was removed. Call it only while no command runs, as one could still be inside. */
  async emptyTrash(): Promise<void> {
    await clearTree(join(this.home, 'trash'));
  }
}
