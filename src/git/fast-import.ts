import type { Changeset, Entry } from '../files/change.ts';
import type { Repository } from './repository.ts';
import { git, linesOf } from './run.ts';

const SCRATCH_REF = 'refs/duckgate/scratch';

const quoted = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** Tells `git fast-import` to put a file or a link at a path from the top, or to remove what is there. */
export function fileCommand(fromTop: string, entry: Entry | null): Buffer[] {
  if (!entry || entry.type === 'folder') return [Buffer.from(`D ${quoted(fromTop)}\n`)];
  const [mode, bytes] =
    entry.type === 'symlink'
      ? ['120000', Buffer.from(entry.target)]
      : [entry.mode & 0o100 ? '100755' : '100644', entry.bytes];
  return [Buffer.from(`M ${mode} inline ${quoted(fromTop)}\ndata ${bytes.length}\n`), bytes, Buffer.from('\n')];
}

/** Applies each step to `tree` in turn, and returns the tree after each. It leaves a stray commit, so use a quarantine. */
export async function treesAfter(repository: Repository, tree: string, steps: readonly Changeset[]): Promise<string[]> {
  const commands = steps.flatMap((changes) => [
    // Removals come first, as a file may take the place of a folder.
    ...changes
      .toSorted((a, b) => Number(a.after !== null) - Number(b.after !== null))
      .flatMap(({ path, after }) => fileCommand(repository.prefix + path, after)),
    Buffer.from('ls ""\n'),
  ]);
  const input = Buffer.concat([
    Buffer.from(`commit ${SCRATCH_REF}\ncommitter <> 0 +0000\ndata 0\nM 040000 ${tree} ""\n`),
    ...commands,
    // This keeps the ref from being written.
    Buffer.from(`\nreset ${SCRATCH_REF}\n`),
  ]);
  const listed = await git(repository, ['fast-import', '--quiet'], { input, settings: ['core.ignoreCase=false'] });
  return linesOf(listed).map((line) => line.split(/\s/)[2] ?? '');
}
