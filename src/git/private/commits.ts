import { inSlices } from '../../base/pacing.ts';
import { SUBMODULE_MODE } from '../raw-diff.ts';
import { asLines, linesOf } from '../run.ts';
import type { Git } from './run.ts';

export interface Commit {
  readonly tree: string;
  readonly parents: readonly string[];
}

const TREE_MODE = '040000';
const NO_MODE = '000000';
// This keeps each answer of git small enough to take apart in one turn of the event loop.
const COMMITS_PER_CALL = 500;

/** Copies a piece of git's answer, which would otherwise keep all of that in memory. */
const copyOf = (piece: string) => Buffer.from(piece).toString();

/** Reads the newest commits that lead to `tips`, by id. */
export async function newestCommits(reader: Git, tips: readonly string[], most: number): Promise<Map<string, Commit>> {
  const commits = new Map<string, Commit>();
  if (tips.length === 0) return commits;
  const listed = await reader(
    ['rev-list', `--max-count=${most}`, '--format=%H %T %P', '--ignore-missing', '--stdin'],
    asLines(tips),
  );
  await inSlices(linesOf(listed), (line) => {
    const [id = '', tree = '', ...parents] = line.trim().split(' ');
    // Each commit also gets a heading.
    if (id !== 'commit') commits.set(id, { tree, parents });
  });
  return commits;
}

/** Gathers all that some commits hold, with every path at which each blob has stood in them. */
export class Contents {
  /** Holds each path, as git spells it, with the blobs that have stood there, parted by spaces to save memory. */
  readonly versions = new Map<string, string>();
  /** Holds the ids of commits and trees. */
  readonly structure = new Set<string>();

  /** Adds commits. Each holds what its first parent does, and the difference; that is as true of a merge. */
  async add(reader: Git, commits: ReadonlyMap<string, Commit>): Promise<void> {
    const fresh = [...commits].filter(([id]) => !this.structure.has(id));
    if (fresh.length === 0) return;
    const emptyTree = (await reader(['hash-object', '-t', 'tree', '--stdin'])).trim();
    const pairs = fresh.map(([, { tree, parents }]) => `${commits.get(parents[0] ?? '')?.tree ?? emptyTree} ${tree}`);
    for (let start = 0; start < pairs.length; start += COMMITS_PER_CALL) {
      const input = asLines(pairs.slice(start, start + COMMITS_PER_CALL));
      const changes = await reader(['diff-tree', '--stdin', '-r', '-t', '--raw', '--no-abbrev', '--no-renames'], input);
      await inSlices(changes.matchAll(/^:\d+ (\d+) \w+ (\w+) \w\t(.*)$/gm), ([, mode, id = '', path = '']) => {
        if (mode === NO_MODE || mode === SUBMODULE_MODE) return;
        const earlier = this.versions.get(path);
        if (mode === TREE_MODE) this.structure.add(copyOf(id));
        else this.versions.set(copyOf(path), earlier ? `${earlier} ${id}` : copyOf(id));
      });
    }
    for (const [id, { tree }] of fresh) this.structure.add(id).add(tree);
  }
}
