import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { lookupIn, permissions, removeTree } from '../files/walk.ts';

// Installers write absolute paths into what they install. A copy that is seen at another path needs them changed.

const LARGEST_BYTES = 2 ** 20;
const EDITABLE_INSTALL = /\.(pth|egg-link)$|^__editable__.*\.py$/;

/** Finds the files of a virtual environment that may name the project's root: scripts, and editable installs. */
export function filesNamingRoot(files: string, environment: string): string[] {
  const lookup = lookupIn(files);
  const pathsIn = (folder: string) =>
    lookup(folder)?.isDirectory() ? readdirSync(join(files, folder)).map((name) => `${folder}/${name}`) : [];
  const packages = pathsIn(`${environment}/lib`).flatMap((python) => pathsIn(`${python}/site-packages`));
  return [...pathsIn(`${environment}/bin`), ...packages.filter((path) => EDITABLE_INSTALL.test(basename(path)))];
}

/** Replaces a folder's path where it stands whole, not where it is part of another. */
export function replacePath(content: string, from: string, to: string): string {
  const pattern = new RegExp(`(?<![\\w.-])${from.replace(/[^\w/]/g, '\\$&')}(?![\\w.-])`, 'g');
  return content.replace(pattern, () => to);
}

/** Makes those of `paths` below `files` that name `from` name `to`. No command may be running there. */
export function relocate(files: string, paths: readonly string[], from: string, to: string): void {
  const lookup = lookupIn(files);
  for (const path of paths) {
    const [place, stats] = [join(files, path), lookup(path)];
    const bytes = stats?.isFile() && stats.size <= LARGEST_BYTES ? readFileSync(place) : undefined;
    if (!stats || !bytes || !isUtf8(bytes) || !bytes.includes(from)) continue;
    // It may be read-only, or share its content with another name.
    removeTree(place);
    writeFileSync(place, replacePath(bytes.toString(), from, to), { flag: 'wx', mode: permissions(stats) });
  }
}
