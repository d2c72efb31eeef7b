import { writeFileSync } from 'node:fs';
import { bytesOf, type Entry } from '../files/change.ts';
import { PathMap } from '../files/path-map.ts';
import { statsOf } from '../files/tree.ts';
import { addPins, type DraftEdit, draftEdit, draftPaths, draftVersion } from '../store/drafts.ts';
import type { Store } from '../store/store.ts';
import type { DraftLayer } from '../working-copy/view.ts';

/** Returns what the agent sees at an edit's path. */
export const shownOf = ({ conflict, after }: DraftEdit) => (conflict ? conflict.marked : after);

/** Holds a draft and those beneath it in memory. The store is the draft; this is one process's view of it. */
export class StoredLayer implements DraftLayer {
  readonly paths: DraftLayer['paths'] = new PathMap();
  private versions = '';

  /** Takes a `stack` that has the lowest draft first. */
  constructor(
    private readonly store: Store,
    private readonly stack: readonly string[],
  ) {}

  read(path: string): Entry | null {
    return this.paths.get(path)?.entry ?? null;
  }

  save(path: string, place: string): void {
    writeFileSync(place, bytesOf(this.read(path)) ?? '');
  }

  async pin(entries: ReadonlyMap<string, Entry | null>): Promise<void> {
    await this.store.transactionWhenFree(() => addPins(this.store, this.stack.at(-1) ?? '', entries));
    this.load([...entries.keys()]);
  }

  /** Reads what has changed in the store, which is `only` these paths if the caller knows. Returns the paths that it read. */
  refresh(only?: readonly string[]): readonly string[] {
    const { store, stack } = this;
    const versions = stack.map((draft) => draftVersion(store, draft)).join();
    if (versions === this.versions) return [];
    const paths = only ?? [
      ...new Set([
        ...this.paths.entries().map(([path]) => path),
        ...stack.flatMap((draft) => draftPaths(store, draft)),
      ]),
    ];
    this.load(paths);
    this.versions = versions;
    return paths;
  }

  private load(paths: readonly string[]): void {
    for (const path of paths) {
      const edits = this.stack.flatMap((draft) => draftEdit(this.store, draft, path) ?? []);
      const [lowest, top] = [edits[0], edits.at(-1)];
      const entry = top && shownOf(top);
      if (entry === undefined) this.paths.delete(path);
      else this.paths.set(path, { entry, stats: entry && statsOf(entry), isNew: !lowest?.before && !top?.conflict });
    }
  }
}
