import { closeSync, constants, openSync } from 'node:fs';
import { rmdir, unlink } from 'node:fs/promises';
import { errorCode } from '../base/problem.ts';
import { statsAt } from './walk.ts';

const { O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = constants;
// What a call gives when something else has been put in its way.
const OUT_OF_REACH = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ENOTEMPTY', 'ELOOP', 'EACCES', 'ENXIO'];

/**
 * Opens `path` below `root` one name at a time, following no link, and gives `use` a path to the open descriptor.
 * That path leads to the same place whatever is renamed or swapped for a link meanwhile. Linux only.
 * Returns nothing if the way is closed.
 */
export async function holding<Result>(
  root: string,
  path: string,
  kind: 'file' | 'folder',
  use: (held: string) => Result | Promise<Result>,
): Promise<Result | undefined> {
  const descriptors: number[] = [];
  const names = path === '' ? [] : path.split('/');
  try {
    let held = root;
    for (const [index, name] of ['.', ...names].entries()) {
      // A file may have become a FIFO, which would wait for a writer.
      const last = index === names.length && kind === 'file';
      descriptors.push(openSync(`${held}/${name}`, O_RDONLY | O_NOFOLLOW | (last ? O_NONBLOCK : O_DIRECTORY)));
      held = `/proc/self/fd/${descriptors.at(-1)}`;
    }
    return await use(held);
  } catch (error) {
    if (OUT_OF_REACH.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  } finally {
    for (const descriptor of descriptors) closeSync(descriptor);
  }
}

/** Removes a file, a link or an empty folder from a held folder. Returns whether the name is free now. */
export function removeIn(folder: string, name: string): Promise<boolean> {
  const place = `${folder}/${name}`;
  return (statsAt(place)?.isDirectory() ? rmdir : unlink)(place).then(
    () => true,
    (error) => errorCode(error) === 'ENOENT',
  );
}
