import { Problem } from '../../base/problem.ts';
import type { Preview } from '../../base/question.ts';
import type { Text } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import { previewsOf } from '../../files/diff.ts';
import type { Checkout } from '../../git/checkout.ts';
import { listCommits } from '../../git/log.ts';
import type { PathTest, Repository } from '../../git/repository.ts';
import { riskActsLater } from '../../messages/changes.ts';
import * as say from '../../messages/git-merge.ts';
import { FileProblem } from '../../messages/git-problems.ts';
import { decide } from '../../policy/decide.ts';
import type { AuthContext } from '../../policy/effects.ts';
import { actsLater, isProtected, protectedThrough } from '../../policy/protected.ts';
import { mayRead, maySee } from '../../policy/visibility.ts';
import { shortId } from './common.ts';

// This file judges the files that a switch or merge brings in. Their commits exist, so they need no write rule.

const COMMITS_LISTED = 50;

/** Tests that a path is no protected file, nor a link that could supply one, nor a file that configures git. */
export const mayTouch =
  ({ protectedPlaces }: AuthContext, { includedConfig }: Repository): PathTest =>
  (path) =>
    !isProtected(protectedPlaces, 'write', path) &&
    protectedThrough(path).length === 0 &&
    !includedConfig.includes(path);

const isDenied = (auth: AuthContext, path: string) =>
  !maySee(auth, path) && decide(auth, [{ kind: 'read', place: { real: path, label: path } }]).code === 'denied_path';

export const bringsDenied = (auth: AuthContext, { changes }: Checkout) =>
  changes.some(({ path }) => isDenied(auth, path));

/** Throws a refusal again, without its files' names unless the agent may see them all. */
export const withoutHiddenNames = (auth: AuthContext) => (error: unknown) => {
  const namesHidden = error instanceof FileProblem && !error.paths.every((path) => maySee(auth, path));
  throw namesHidden ? new Problem(error.code, say.hiddenFileInTheWay) : error;
};

/** Describes the files for a question. Only the person sees it, so it names all; denied content is left out. */
export function describeIncoming(auth: AuthContext, { changes, leftAlone }: Checkout) {
  const paths = changes.map(({ path }) => path);
  const denied = new Set(paths.filter((path) => isDenied(auth, path)));
  const actingLater = paths.filter(actsLater);
  const named =
    (note: Text) =>
    (title: string): Preview => ({ kind: 'text', title, note, body: '' });
  return {
    risks: [
      ...(leftAlone.length > 0 ? [say.riskLeftAlone(leftAlone)] : []),
      ...(denied.size > 0 ? [say.riskDeniedFiles([...denied])] : []),
      ...(actingLater.length > 0 ? [riskActsLater(actingLater)] : []),
    ],
    previews: [
      ...leftAlone.map(named(say.noteLeftAlone)),
      ...[...denied].map(named(say.noteDenied)),
      ...previewsOf(changes.filter(({ path }) => !denied.has(path))),
    ],
  };
}

export const leftAloneNotice = (auth: AuthContext, { leftAlone }: Checkout): Text | undefined =>
  leftAlone.length > 0
    ? say.leftAlone(
        leftAlone.length,
        leftAlone.filter((path) => mayRead(auth, path)),
      )
    : undefined;

/** Lists the commits that `tips` have and `known` lacks. */
export async function commitsBrought(
  repository: Repository,
  title: string,
  tips: readonly string[],
  known?: string,
): Promise<Preview[]> {
  const range = [`--max-count=${COMMITS_LISTED + 1}`, ...tips, ...(known ? [`^${known}`] : []), '--'];
  const commits = tips.every((tip) => tip === known) ? [] : await listCommits(repository, range);
  const listed = commits.map(({ id, author, message }, index) =>
    index < COMMITS_LISTED ? visibleLine(`${shortId(id)} ${author}: ${message.split('\n', 1)[0]}`) : '…',
  );
  return listed.length > 0 ? [{ kind: 'text', title, note: say.noteCommits, body: listed.join('\n') }] : [];
}
