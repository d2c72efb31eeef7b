/** Lists every folder that the shell may be in at a point of a line. `''` is the start; none means we lost track. */
export type Folders = readonly string[];

export const START: Folders = [''];
export const LOST: Folders = [];

const MAX_FOLDERS = 32;
const MAX_PATH_LENGTH = 4096;

export function either(some: Folders, others: Folders): Folders {
  return some === others ? some : [...new Set([...some, ...others])];
}

/** Lists each spelling of `path` from the start of the line. */
export function pathsFrom(folders: Folders, path: string): Folders {
  if (path.startsWith('/')) return [path];
  return folders.map((folder) => (folder === '' || folder.endsWith('/') ? folder + path : `${folder}/${path}`));
}

/** Tests whether there is too much to follow. Each `cd a;` doubles the possible folders, as it may fail. */
export function tooMany(folders: Folders): boolean {
  return folders.length > MAX_FOLDERS || folders.some((folder) => folder.length > MAX_PATH_LENGTH);
}
