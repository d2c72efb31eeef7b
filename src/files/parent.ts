/** Returns the folder that holds `path`. Both are from the root, which is ''. */
export const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')));
