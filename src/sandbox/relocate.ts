import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync, type Stats, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lookupIn, permissions, removeTree } from '../files/walk.ts';

// Installers write absolute paths into what they install. A copy that is seen at another path needs them changed.

const LARGEST_BYTES = 2 ** 20;
const IN_VIRTUAL_ENVIRONMENT =
  /(^|\/)\.venv\/(bin\/[^/]+|lib\/[^/]+\/site-packages\/([^/]+\.(pth|egg-link)|__editable__[^/]*\.py))$/;

/** Whether the file may name the project's root: a script's interpreter, or the place of an editable install. */
export const mayNameRoot = (path: string) => IN_VIRTUAL_ENVIRONMENT.test(path);

/** Replaces a folder's path where it stands whole, not where it is part of another. */
export function replacePath(content: string, from: string, to: string): string {
  const pattern = new RegExp(`(?<![\\w.-])${from.replace(/[^\w/]/g, '\\$&')}(?![\\w.-])`, 'g');
  return content.replace(pattern, () => to);
}

/** Makes those of `paths` below `files` that name `from` name `to`. Returns them, with their new stats. */
export function relocate(files: string, paths: readonly string[], from: string, to: string): [string, Stats][] {
  const lookup = lookupIn(files);
  return paths.flatMap((path): [string, Stats][] => {
    const [place, stats] = [join(files, path), lookup(path)];
    const bytes = stats?.isFile() && stats.size <= LARGEST_BYTES ? readFileSync(place) : undefined;
    if (!stats || !bytes || !isUtf8(bytes) || !bytes.includes(from)) return [];
    // It may be read-only, or share its content with another name.
    removeTree(place);
    writeFileSync(place, replacePath(bytes.toString(), from, to), { flag: 'wx', mode: permissions(stats) });
    return [[path, lstatSync(place)]];
  });
}
