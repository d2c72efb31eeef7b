import { mkdtemp, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Changeset } from '../files/change.ts';
import { gitBytes } from './run.ts';

const quoted = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** One side of the changes as a commit on a branch of that name, in the language of `git fast-import`. */
function commitOf(changes: Changeset, side: 'before' | 'after'): Buffer[] {
  const files = changes.flatMap(({ path, [side]: entry }) => {
    if (!entry || entry.type === 'folder') return [];
    const [mode, bytes] =
      entry.type === 'symlink'
        ? ['120000', Buffer.from(entry.target)]
        : [entry.mode & 0o100 ? '100755' : '100644', entry.bytes];
    return [Buffer.from(`M ${mode} inline ${quoted(path)}\ndata ${bytes.length}\n`), bytes];
  });
  return [Buffer.from(`commit refs/heads/${side}\ncommitter <> 0 +0000\ndata 0\n`), ...files];
}

/** A patch that `git apply` takes. Git writes it, in a scratch repository that no setting or attribute reaches. */
export async function patchOf(root: string, changes: Changeset): Promise<Buffer> {
  const scratch = await mkdtemp(join(tmpdir(), 'duckgate-patch-'));
  const place = { root, top: scratch, filtersOff: [], hooksOff: [] };
  const options = {
    env: { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' },
    settings: [`core.attributesFile=${devNull}`, 'core.ignoreCase=false'],
  };
  try {
    await gitBytes(place, ['init', '--quiet', '--template='], options);
    const input = Buffer.concat([...commitOf(changes, 'before'), ...commitOf(changes, 'after')]);
    await gitBytes(place, ['fast-import', '--quiet'], { ...options, input });
    return await gitBytes(place, ['diff-tree', '--patch', '--binary', '--find-renames', 'before', 'after'], options);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
