import { childOf } from './paths.ts';
import { entriesIn, type Tree } from './tree.ts';

export interface Listed {
  readonly path: string;
  readonly type: 'file' | 'folder' | 'symlink';
}

/** What is in `folder`, by name, down to `depth`. It enters only folders that are `visible`, and follows no symlink. */
export function* listFolder(
  tree: Tree,
  folder: string,
  depth: number,
  visible: (item: Listed) => boolean,
): Generator<Listed> {
  const entries = entriesIn(tree, folder).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries) {
    const type = entry.isDirectory() ? 'folder' : entry.isSymbolicLink() ? 'symlink' : 'file';
    const item = { path: childOf(folder, entry.name), type } as const;
    if (!visible(item)) continue;
    yield item;
    if (type !== 'folder' || depth === 1) continue;
    try {
      yield* listFolder(tree, item.path, depth - 1, visible);
    } catch {
      // A folder that cannot be opened is still listed, as empty.
    }
  }
}
