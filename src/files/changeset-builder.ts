import { LIMITS } from '../base/limits.ts';
import * as say from '../messages/files.ts';
import { changesetTooLarge, fileTooLarge } from '../messages/limits.ts';
import { type Changeset, type Entry, sameEntry } from './change.ts';
import { contentFor, type Replacement, replaceIn, type Written } from './edit.ts';
import { defaultMode } from './entries.ts';
import { childOf, isInside, parentOf } from './paths.ts';

interface Slot {
  readonly before: Entry | null;
  after: Entry | null;
  /** Says where its content stood before the builder began, if it was moved here. */
  origin?: string;
  written?: Written;
  /** Lists the paths directly below it that have a slot. */
  readonly children: string[];
}

/** Works changes out in memory. Each step sees those before it, and the disk is only read. Paths are real ones. */
export class ChangesetBuilder {
  private readonly slots = new Map<string, Slot>();
  private bytesHeld = 0;

  /** Takes `labelOf`, by which errors call a path. */
  constructor(
    private readonly files: { read(path: string, label: string): Entry | null; namesIn(folder: string): string[] },
    private readonly labelOf: (path: string) => string,
  ) {}

  write(path: string, content: string, encoding?: string): void {
    const file = this.fileAt(path);
    this.put(path, contentFor(path, file?.bytes, content, encoding), file?.mode);
  }

  /** Replaces text in a file. `mayQuote` is asked about the path that the content came from. */
  edit(path: string, replacement: Replacement, mayQuote: (path: string) => boolean): void {
    const file = this.fileAt(path);
    if (!file) throw say.notFound(path);
    const { origin = path } = this.slot(path);
    const written = replaceIn(path, file.bytes, replacement, () => mayQuote(origin));
    this.put(path, written, file.mode);
  }

  /** Returns each file that was written in a guessed encoding, with the guess. */
  guesses(): [path: string, encoding: string][] {
    return [...this.slots].flatMap(([path, { written }]) => (written?.guessed ? [[path, written.encoding]] : []));
  }

  delete(path: string): void {
    for (const inner of this.tree(path)) this.slot(inner).after = null;
  }

  move(from: string, to: string): void {
    const paths = this.tree(from);
    if (isInside(from, to)) throw say.intoItself(from);
    if (this.slot(to).after) throw say.alreadyExists(to);
    this.makeRoomFor(to);
    for (const path of paths) {
      const source = this.slot(path);
      const target = this.slot(to + path.slice(from.length));
      target.after = source.after;
      target.origin = source.origin ?? path;
      source.after = null;
      source.origin = undefined;
    }
  }

  /** Lists `path` and all below it, as the builder has them now. */
  tree(path: string): string[] {
    if (!this.slot(path).after) throw say.notFound(path);
    this.load(path);
    const below = (inner: string): string[] =>
      this.slot(inner).after ? [inner, ...this.slot(inner).children.flatMap(below)] : [];
    return below(path);
  }

  /** Returns each path whose content was moved away, even if something else has taken its place since. */
  movedAway(): string[] {
    return [...this.slots.values()].flatMap(({ origin }) =>
      origin !== undefined && this.slot(origin).before && this.slot(origin).before?.type !== 'folder' ? [origin] : [],
    );
  }

  changes(): Changeset {
    const changed = [...this.slots].filter(([, { before, after }]) => !sameEntry(before, after));
    const destinations = new Map<string, string>();
    for (const [path, { before, after, origin }] of changed) {
      const source = origin === undefined ? undefined : this.slots.get(origin);
      if (origin !== undefined && after && !before && source?.before && !source.after) destinations.set(origin, path);
    }
    return changed.map(([path, { before, after, origin, written }]) => ({
      path,
      before,
      after,
      movedFrom: origin !== undefined && destinations.get(origin) === path ? origin : undefined,
      movedTo: destinations.get(path),
      ...(written && written.encoding !== 'UTF-8' && { encoding: written.encoding }),
    }));
  }

  private slot(path: string): Slot {
    let slot = this.slots.get(path);
    if (slot) return slot;
    // A symlink or file that the builder turns into a folder has nothing below it on disk.
    const parent = path === '' ? undefined : this.slot(parentOf(path));
    const before = !parent || parent.before?.type === 'folder' ? this.files.read(path, this.labelOf(path)) : null;
    slot = { before, after: before, children: [] };
    parent?.children.push(path);
    this.slots.set(path, slot);
    this.hold(before?.type === 'file' ? before.bytes.length : 0);
    return slot;
  }

  private hold(bytes: number): void {
    this.bytesHeld += bytes;
    // A move needs a slot at each end, and folders need theirs.
    if (this.slots.size > 4 * LIMITS.changesetFiles || this.bytesHeld > LIMITS.changesetBytes)
      throw changesetTooLarge();
  }

  private load(path: string): void {
    if (this.slot(path).before?.type !== 'folder') return;
    for (const name of this.files.namesIn(path)) this.load(childOf(path, name));
  }

  private fileAt(path: string) {
    const entry = this.slot(path).after;
    if (entry?.type === 'folder') throw say.isFolder(path);
    if (entry?.type === 'symlink') throw say.notRegular(path);
    return entry ?? undefined;
  }

  private makeRoomFor(path: string): void {
    for (let folder = parentOf(path); folder !== ''; folder = parentOf(folder)) {
      const slot = this.slot(folder);
      if (slot.after && slot.after.type !== 'folder') throw say.notFolder(folder);
      // Folders that never existed are made when the changeset is applied.
      if (!slot.after && slot.before) {
        slot.after = slot.before.type === 'folder' ? slot.before : { type: 'folder', mode: defaultMode('folder') };
      }
    }
  }

  private put(path: string, written: Written, mode = defaultMode('file')): void {
    const { bytes } = written;
    if (bytes.length > LIMITS.fileBytes) throw fileTooLarge(path);
    this.makeRoomFor(path);
    this.hold(bytes.length);
    this.slot(path).after = { type: 'file', bytes, mode };
    this.slot(path).written = written;
  }
}
