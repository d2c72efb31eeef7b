import { type AuthContext, type Finding, isDenial, type Place } from './effects.ts';
import { judgeList, judgeRead, judgeWrite } from './judge-paths.ts';
import { patternSet } from './patterns.ts';
import type { CommandRule, Permissions } from './permissions.ts';

// These tests leave things out of lists, searches and diffs. Paths are real ones, from the root.

type Judge = (auth: AuthContext, permissions: Permissions, place: Place) => Finding[];

function findingsOn(judge: Judge, auth: AuthContext, path: string, isFolder: boolean, own?: Place['own']): Finding[] {
  const place = { real: path, label: path, isFolder, own };
  const { versions, accepted } = auth.policy;
  return versions.length === 1 ? judge(auth, accepted, place) : versions.flatMap((each) => judge(auth, each, place));
}

export const mayRead = (auth: AuthContext, path: string, own?: Place['own']) =>
  !findingsOn(judgeRead, auth, path, false, own).some(isDenial);

export const mayList = (auth: AuthContext, folder: string, own?: Place['own']) =>
  !findingsOn(judgeList, auth, folder, true, own).some(isDenial);

export const mayWrite = (auth: AuthContext, path: string) => !findingsOn(judgeWrite, auth, path, false).some(isDenial);

/** Returns the words of a command whose rule's own `write_paths` cover `path`. */
export function commandWriting({ policy }: AuthContext, path: string): readonly string[] | undefined {
  const covers = ({ writePaths }: CommandRule) => writePaths.length > 0 && patternSet('allow', writePaths).covers(path);
  return policy.allAllow(({ commands }) => commands.some(covers))
    ? policy.accepted.commands.find(covers)?.pattern.words
    : undefined;
}

/** Tests whether some command may write the file. Such a command sees it, so its name is no secret. */
export const someCommandMayWrite = (auth: AuthContext, path: string) => commandWriting(auth, path) !== undefined;

/** Tests whether the agent could come to see the file, through a file tool or the command that may change it. */
export const maySee = (auth: AuthContext, path: string) => mayRead(auth, path) || someCommandMayWrite(auth, path);

/** Tests whether a reply may show the file's text, though the agent has not asked to read it. */
export const mayQuote = (auth: AuthContext, path: string) => mayRead(auth, path) && !readingIsAlwaysAsked(auth, path);

/** Tests whether an entry asks before each read of `path`. A search must not show its text unasked. */
export const readingIsAlwaysAsked = (auth: AuthContext, path: string, isFolder = false) =>
  findingsOn(judgeRead, auth, path, isFolder).some((finding) => !isDenial(finding) && finding.ask === 'always');
