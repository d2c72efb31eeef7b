import { sha256 } from '../base/ids.ts';
import { bytesOf, type Changeset } from '../files/change.ts';

/** The files as an agent last had them, so that it does not replace a save that it has never seen. */
export class SeenFiles {
  private readonly hashes = new Map<string, string>();

  note(path: string, bytes: Buffer): void {
    this.hashes.set(path, sha256(bytes));
  }

  isOutdated(path: string, bytes: Buffer): boolean {
    return this.hashes.has(path) && this.hashes.get(path) !== sha256(bytes);
  }

  /** Its own change leaves it as up to date as it was: an edit that went round a save has not seen that. */
  noteChanges(changes: Changeset, written: readonly string[] = []): void {
    for (const { path, before, after } of changes) {
      const [old, next] = [bytesOf(before), bytesOf(after)];
      if (!next) this.hashes.delete(path);
      else if (written.includes(path) || (this.hashes.has(path) && !(old && this.isOutdated(path, old))))
        this.note(path, next);
    }
  }
}
