import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { realOrNothing } from '../files/paths.ts';

interface Manifest {
  readonly version: string;
  readonly dependencies?: Record<string, string>;
  readonly optionalDependencies?: Record<string, string>;
}

const manifestIn = (folder: string): Manifest => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

function packageFolder(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  // `dist` has a package.json of its own, which only says how to load it.
  const isPackage = () => existsSync(join(folder, 'package.json')) && 'version' in manifestIn(folder);
  while (!isPackage() && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}

/** Names the folder where this Duckgate is installed. */
export const installation = packageFolder();
export const version = () => manifestIn(installation).version;

function addDependencies(folder: string, found: Set<string>): void {
  const { dependencies, optionalDependencies } = manifestIn(folder);
  const searched = createRequire(join(folder, 'package.json')).resolve;
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
    for (const candidate of (searched.paths(name) ?? []).map((modules) => join(modules, name))) {
      // A nearer folder of the same name would be loaded in its place, so those count too.
      found.add(candidate);
      const real = existsSync(join(candidate, 'package.json')) && realOrNothing(candidate);
      if (!real) continue;
      if (!found.has(join(real, 'package.json')))
        addDependencies(real, found.add(real).add(join(real, 'package.json')));
      break;
    }
  }
}

let code: string[] | undefined;

/** Returns every path whose content this program runs. A checkout's sources are not among them; its build is. */
export function ownCode(): string[] {
  if (code) return code;
  const found = new Set([join(installation, 'dist'), join(installation, 'package.json'), process.execPath]);
  if (!existsSync(join(installation, 'src'))) found.add(installation);
  found.add(join(dirname(installation), '.bin', 'duckgate'));
  addDependencies(installation, found);
  code = [...found];
  return code;
}
