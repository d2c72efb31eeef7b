import { type Finding, isDenial, type Place, type Standing } from './effects.ts';
import { judgeList, judgeRead, judgeWrite } from './judge-paths.ts';
import { patternSet } from './patterns.ts';
import type { Permissions } from './permissions.ts';

// For leaving things out of lists, searches and diffs. Paths are real ones, from the root.

type Judge = (standing: Standing, permissions: Permissions, place: Place) => Finding[];

function findingsOn(judge: Judge, standing: Standing, path: string, isFolder: boolean): Finding[] {
  const place = { real: path, label: path, isFolder };
  const findings = judge(standing, standing.permissions, place);
  return standing.edited ? [...findings, ...judge(standing, standing.edited, place)] : findings;
}

export const mayRead = (standing: Standing, path: string) =>
  !findingsOn(judgeRead, standing, path, false).some(isDenial);

export const mayList = (standing: Standing, folder: string) =>
  !findingsOn(judgeList, standing, folder, true).some(isDenial);

export const mayWrite = (standing: Standing, path: string) =>
  !findingsOn(judgeWrite, standing, path, false).some(isDenial);

/** Whether some command's own `write_paths` cover `path`. Such a command sees the file, so its name is no secret. */
export const someCommandMayWrite = ({ permissions }: Standing, path: string) =>
  permissions.commands.some(({ writePaths }) => writePaths.length > 0 && patternSet('allow', writePaths).covers(path));

/** Whether an entry wants a question before each read of `path`. A search must not show its text unasked. */
export const readingIsAlwaysAsked = (standing: Standing, path: string, isFolder = false) =>
  findingsOn(judgeRead, standing, path, isFolder).some((finding) => !isDenial(finding) && finding.ask === 'always');
