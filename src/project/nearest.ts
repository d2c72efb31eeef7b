import { POLICY_FILE } from '../policy/names.ts';

// The hook loads this. An `import` of `node:fs` would also load its streams and promises.
const { existsSync } = process.getBuiltinModule('node:fs');
const { dirname, join } = process.getBuiltinModule('node:path');

/** Returns the nearest folder upward that holds the policy file, or else `start`. */
export function nearestProject(start: string): string {
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(join(folder, POLICY_FILE))) return folder;
    if (dirname(folder) === folder) return start;
  }
}
