import { type Changeset, type FileChange, isFolder, sameEntry } from '../files/change.ts';
import { readEntry } from '../files/entries.ts';
import { sparingOccupiedFolders, statsInside } from '../files/freshness.ts';
import { tellingApart } from '../files/letter-case.ts';
import { entryIn } from '../files/tree.ts';
import { withFilesOf, withFoldersAbove } from '../git/checkout.ts';
import type { Repository } from '../git/repository.ts';
import type { GitOptions } from '../git/run.ts';
import type { WorkspaceReader } from '../workspace/workspace.ts';

/** What it takes to make `paths` in a draft as they are in `tree`. */
export function changesToMatch(
  workspace: WorkspaceReader,
  repository: Repository,
  wanted: { tree: string; paths: readonly string[]; options: GitOptions },
): Promise<Changeset> {
  return withFilesOf(repository, wanted, (source) => {
    const [view, written] = [tellingApart(workspace.beneath, wanted.paths), tellingApart(source, wanted.paths)];
    const changes = withFoldersAbove(wanted.paths)
      .sort()
      .flatMap((path): FileChange[] => {
        const before = statsInside(view, path) ? entryIn(view, path) : null;
        const after = statsInside(written, path) ? readEntry(source, path) : null;
        return sameEntry(before, after) || (isFolder(before) && isFolder(after)) ? [] : [{ path, before, after }];
      });
    return sparingOccupiedFolders(view, changes);
  });
}
