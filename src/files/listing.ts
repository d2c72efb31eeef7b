import type { Dirent, Stats } from 'node:fs';
import { childOf } from './paths.ts';
import { entriesIn, type Tree } from './tree.ts';

export interface Listed {
  readonly path: string;
  readonly type: 'file' | 'folder' | 'symlink';
}

const MOST_SURVEYED = 200;

const itemOf = (folder: string, [name, entry]: [string, Dirent | Stats]): Listed => ({
  path: childOf(folder, name),
  type: entry.isDirectory() ? 'folder' : entry.isSymbolicLink() ? 'symlink' : 'file',
});

/** Lists `folder` by name, down to `depth`. It enters only folders that are `visible`, and follows no symlink. */
export function* listFolder(
  tree: Tree,
  folder: string,
  depth: number,
  visible: (item: Listed) => boolean,
): Generator<Listed> {
  const entries = [...entriesIn(tree, folder)].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const entry of entries) {
    const item = itemOf(folder, entry);
    if (!visible(item)) continue;
    yield item;
    if (item.type !== 'folder' || depth === 1) continue;
    try {
      yield* listFolder(tree, item.path, depth - 1, visible);
    } catch {
      // A folder that cannot be opened is still listed, as empty.
    }
  }
}

/** Tells whether all in `folder`, at any depth, is known to be `visible`. A large tree is not walked to find out. */
export function isAllVisible(tree: Tree, folder: string, visible: (item: Listed) => boolean): boolean {
  const items: Listed[] = [];
  const folders = [folder];
  try {
    // Counting costs far less than judging, so it comes first.
    for (const each of folders) {
      const entries = [...entriesIn(tree, each)].filter(([name]) => name !== '.git');
      if (items.length + entries.length > MOST_SURVEYED) return false;
      for (const item of entries.map((entry) => itemOf(each, entry))) {
        items.push(item);
        if (item.type === 'folder') folders.push(item.path);
      }
    }
  } catch {
    return false;
  }
  return items.every(visible);
}
