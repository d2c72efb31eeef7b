import { createHash } from 'node:crypto';
import { readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { statsAt } from '../files/walk.ts';
import { ProjectTree } from './project-tree.ts';

// Beyond these, size and time stand in for the content, so that a huge project does not hold up its tests.
const LARGEST_READ = 2 ** 20;
const MOST_READ = 20_000;

const hashes = new Map<string, { stamp: string; hash: string }>();

const stampOf = ({ size, mtimeMs }: Stats) => `${size}:${mtimeMs}`;

function contentHash(path: string, stats: Stats): string {
  const stamp = `${stampOf(stats)}:${stats.ctimeMs}:${stats.ino}`;
  const known = hashes.get(path);
  if (known?.stamp === stamp) return known.hash;
  try {
    const hash = createHash('sha256').update(readFileSync(path)).digest('base64');
    hashes.set(path, { stamp, hash });
    return hash;
  } catch {
    return stampOf(stats);
  }
}

/** Hashes all that git does not ignore. A save, a commit or an edit that is taken back leaves the hash the same. */
export async function projectFingerprint(root: string, leftOut: readonly string[]): Promise<string> {
  const whole = createHash('sha256');
  const files = (await ProjectTree.read(root)).files.filter((file) => !leftOut.includes(file));
  for (const [index, file] of files.entries()) {
    const path = join(root, file);
    const stats = statsAt(path);
    if (!stats?.isFile()) continue;
    const isRead = index < MOST_READ && stats.size <= LARGEST_READ;
    whole.update(`${file}\0${isRead ? contentHash(path, stats) : stampOf(stats)}\0`);
  }
  return whole.digest('hex');
}
