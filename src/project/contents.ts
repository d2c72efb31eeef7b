import { ProjectTree } from '../git/project-tree.ts';
import { readJson } from '../toolchains/row.ts';
import type { Contents } from './lint.ts';
import type { Project } from './project.ts';

/** Returns what lint needs to know of the project's files. It takes a walk of the tree. */
export async function contentsOf({ root }: Project): Promise<Contents> {
  const tree = await ProjectTree.read(root);
  const listed = (paths: readonly string[], isFolder: boolean, ignored: boolean) =>
    paths.map((path) => ({ path, isFolder, ignored }));
  const scripts = Object.entries(readJson(tree, 'package.json').scripts ?? {});
  return {
    paths: [
      ...listed(tree.folders.slice(1), true, false),
      ...tree.insideIgnored().map((entry) => ({ ...entry, ignored: true })),
      ...listed(tree.files, false, false),
      ...listed(tree.ignoredFiles, false, true),
    ],
    scripts: new Map(scripts.map(([name, body]) => [name, String(body)])),
  };
}
