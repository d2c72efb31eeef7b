import { sha256 } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import type { Changeset, Entry } from './change.ts';
import { readEntry } from './entries.ts';
import { isReachable } from './freshness.ts';

/** Records what some changes expect at each path, without its content. It is for warnings: `checkFresh` decides. */
export type Fingerprints = readonly (readonly [path: string, fingerprint: string])[];

const fingerprintOf = (entry: Entry | null) =>
  entry?.type === 'file' ? `${entry.mode} ${sha256(entry.bytes)}` : JSON.stringify(entry);

export const fingerprintsOf = (changes: Changeset): Fingerprints =>
  changes.map(({ path, before }) => [path, fingerprintOf(before)]);

/** Returns the paths that now hold something else. One that cannot be read is left out. */
export function changedPaths(root: string, fingerprints: Fingerprints): string[] {
  return fingerprints.flatMap(([path, fingerprint]) => {
    try {
      return fingerprintOf(isReachable({ root }, path) ? readEntry(root, path) : null) === fingerprint ? [] : path;
    } catch (error) {
      if (error instanceof Problem) return [];
      throw error;
    }
  });
}
