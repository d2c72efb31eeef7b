import { sha256 } from '../../base/ids.ts';
import { bytesOf, type Changeset, type Entry } from '../../files/change.ts';
import { editsOf } from '../../store/changesets.ts';
import type { StoreReader } from '../../store/store.ts';

export type Author = 'agent' | 'both' | 'other';

/** The names that the journal could know this content by. Git may store with LF what is CRLF on disk. */
function namesOf(entry: Entry | null): string[] {
  const bytes = bytesOf(entry);
  if (!bytes) return [entry?.type === 'symlink' ? `link ${entry.target}` : 'none'];
  return [sha256(bytes), sha256(Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n'), 'latin1'))];
}

/** Who made each change. It is the agent's alone if its edits in the journal lead from the old content to the new. */
export function authorsOf(store: StoreReader, changes: Changeset): Map<string, Author> {
  const edits = editsOf(
    store,
    changes.map(({ path }) => path),
  );
  return new Map(
    changes.map(({ path, before, after }) => {
      const own = edits.filter((edit) => edit.path === path);
      const [old, now] = [namesOf(before), namesOf(after)];
      const reached = new Set(old);
      for (const edit of own) if (reached.has(edit.before)) reached.add(edit.after);
      if (own.length > 0 && now.some((name) => reached.has(name))) return [path, 'agent'];
      const tookPart = own.some((edit) => old.includes(edit.before) || now.includes(edit.after));
      return [path, tookPart ? 'both' : 'other'];
    }),
  );
}
