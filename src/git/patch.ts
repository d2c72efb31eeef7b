import { devNull } from 'node:os';
import type { Changeset } from '../files/change.ts';
import { inScratch } from '../files/scratch.ts';
import { fileCommand } from './fast-import.ts';
import { gitBytes } from './run.ts';

/** Writes one side of the changes as a commit on a branch of that name, in the language of `git fast-import`. */
function commitOf(changes: Changeset, side: 'before' | 'after'): Buffer[] {
  const files = changes.flatMap(({ path, [side]: entry }) =>
    entry && entry.type !== 'folder' ? fileCommand(path, entry) : [],
  );
  return [Buffer.from(`commit refs/heads/${side}\ncommitter <> 0 +0000\ndata 0\n`), ...files];
}

/** Makes a patch for `git apply`. Git writes it, in a scratch repository that no setting or attribute reaches. */
export function patchOf(root: string, changes: Changeset): Promise<Buffer> {
  const options = {
    env: { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' },
    settings: [`core.attributesFile=${devNull}`, 'core.ignoreCase=false'],
  };
  return inScratch(async (top) => {
    const place = { root, top };
    await gitBytes(place, ['init', '--quiet', '--template='], options);
    const input = Buffer.concat([...commitOf(changes, 'before'), ...commitOf(changes, 'after')]);
    await gitBytes(place, ['fast-import', '--quiet'], { ...options, input });
    return gitBytes(place, ['diff-tree', '--patch', '--binary', '--find-renames', 'before', 'after'], options);
  });
}
