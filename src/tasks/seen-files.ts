import { sha256 } from '../base/ids.ts';
import { bytesOf, type Changeset } from '../files/change.ts';

/** Remembers the files as an agent last had them, so that it does not replace a save that it has never seen. */
export class SeenFiles {
  /** Lists the paths at which it made something new. Git may ignore those, and they are still no secret from it. */
  readonly made = new Set<string>();
  private readonly hashes = new Map<string, readonly string[]>();

  note(path: string, ...versions: Buffer[]): void {
    this.hashes.set(path, versions.map(sha256));
  }

  /** Tells whether the agent has not seen this content. A file that it never had counts only with `mustHaveRead`. */
  isOutdated(path: string, bytes: Buffer, mustHaveRead = false): boolean {
    return !(this.hashes.get(path)?.includes(sha256(bytes)) ?? !mustHaveRead);
  }

  /** Notes the agent's own change. It stays as up to date as it was: an edit that went round a save has not seen it. */
  noteChanges(changes: Changeset, written: readonly string[] = [], inDraft = false): void {
    for (const { path, before, after } of changes) {
      const [old, next] = [bytesOf(before), bytesOf(after)];
      if (!after) this.made.delete(path);
      else if (!before && !inDraft) this.made.add(path);
      const known = this.hashes.get(path);
      if (!next) this.hashes.delete(path);
      // What it was allowed to replace unread, it may replace again.
      else if (written.includes(path) && old && known?.length !== 1) this.note(path, old, next);
      else if (written.includes(path) || (known && !(old && this.isOutdated(path, old)))) this.note(path, next);
    }
  }
}
