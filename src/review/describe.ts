import { fileKeys, recall } from '../approvals/refusals.ts';
import { attempt } from '../base/problem.ts';
import type { Question } from '../base/question.ts';
import type { Text } from '../base/text.ts';
import { mergeOnto } from '../draft/merge.ts';
import { undoneBy } from '../draft/undoing.ts';
import { changedFiles, isExecutable, kindOf, sameEntry } from '../files/change.ts';
import { previewsOf } from '../files/diff.ts';
import { holds } from '../files/freshness.ts';
import { hunksOf } from '../files/hunks.ts';
import { pairEditedMoves } from '../files/moves.ts';
import { inReadingOrder } from '../files/reading-order.ts';
import { standingOf } from '../git/standing.ts';
import { flagOffered, riskOffered } from '../messages/access.ts';
import { riskActsLater, riskDeletes, riskExecutable, riskSecret } from '../messages/changes.ts';
import { riskFailedChecks, riskNoChecks, riskNotRun, riskPatched } from '../messages/checks.ts';
import { riskConflicts } from '../messages/draft-commands.ts';
import { riskCommitsStay, riskUnfinished, staysBehind } from '../messages/git-drafts.ts';
import * as say from '../messages/reviews.ts';
import { flagStandIn, riskStandIn } from '../messages/secrets.ts';
import { riskInstallsOutside } from '../messages/toolchains.ts';
import { riskIgnoredByDraft, riskOverBudget, riskRefused, riskReverts } from '../messages/working-copy.ts';
import { actsLater } from '../policy/protected.ts';
import type { Project } from '../project/project.ts';
import { deletedFiles, filesAddingSecrets, filesAddingStandIns, unscanned } from '../steps/describe-changes.ts';
import { draftCommits, draftGit } from '../store/draft-git.ts';
import { draftEdits, draftNotes, draftVersion, idleEdits } from '../store/drafts.ts';
import { readLog } from '../store/log.ts';
import { requestRow } from '../store/requests.ts';
import { lastAnsweredReview, type ReviewTerms } from '../store/reviews.ts';
import type { StoreReader } from '../store/store.ts';
import { findTask } from '../store/tasks.ts';
import { installsFor } from '../workspace/installs.ts';
import { treeOf } from '../workspace/parts.ts';
import type { describeWish } from './commit.ts';
import { sinceLastLook } from './last-look.ts';
import { learnRevealed } from './revealed.ts';
import { whatTheGateSaw } from './seen.ts';

/** Finds when the draft's present work began. */
function startOf(store: StoreReader, draft: string): number {
  const last = lastAnsweredReview(store, draft);
  const landed = last?.outcome?.status === 'done' ? requestRow(store, last.serial) : undefined;
  if (!landed) return findTask(store, draft)?.created ?? Date.now();
  // After a landing that left nothing, that is the agent's next call.
  const [end] = readLog(store, { id: landed.id, limit: 1 });
  const next = end?.left === 0 && readLog(store, { task: draft, after: end.seq, limit: 20 }).find(({ agent }) => agent);
  return next ? Date.parse(next.time) : landed.created;
}

/** Draws up a draft's review, and the terms that an answer to it refers to. It changes nothing. */
export async function describeDraft(
  project: Project,
  draft: string,
  commits?: Awaited<ReturnType<typeof describeWish>>,
): Promise<{ question: Omit<Question, 'purpose'>; terms: ReviewTerms }> {
  const { root, store } = project;
  const branch = commits?.wish.branch;
  const version = draftVersion(store, draft);
  const edits = draftEdits(store, draft);
  const merged = new Set(edits.filter((edit) => edit.merged).map(({ path }) => path));
  const offered = new Set(edits.filter((edit) => edit.offered).map(({ path }) => path));
  const changes = pairEditedMoves(edits);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const previews = previewsOf(changes);
  const shown = previews.flatMap(({ title, body }) => {
    const change = byPath.get(title);
    return change
      ? { ...change, before: byPath.get(change.movedFrom ?? title)?.before ?? null, hunks: hunksOf(change, body) }
      : [];
  });
  const { edits: landing, conflicts } =
    branch === undefined ? await mergeOnto(treeOf(root), edits) : { edits, conflicts: [] };
  const [{ head }, undone] = await Promise.all([
    standingOf(root),
    undoneBy(root, branch === undefined ? landing : [], startOf(store, draft)),
  ]);
  const differs = new Set([...landing, ...conflicts].map(({ path }) => path));
  const written = branch === undefined ? [...landing, ...(commits?.incoming ?? [])] : [];
  const installs = installsFor(root, written, { inProject: true });
  const ownInstalls = installsFor(root, written).filter((each) => !installs.includes(each));
  const { refused = [], ignoredByDraft = [], patched = [], overBudget } = draftNotes(store, draft);
  const reverted = changedFiles(
    idleEdits(store, draft).flatMap(({ reverted: before, ...edit }) =>
      before === undefined ? [] : { ...edit, before },
    ),
  );
  // A check has not seen what a landing would still have to merge in.
  const isMerged =
    conflicts.length === 0 && landing.every(({ path, after }) => sameEntry(after, byPath.get(path)?.after ?? null));
  // Nor has a check seen the person's later work, where the working copy stands still or has reverted that.
  const lagsBehind =
    branch === undefined &&
    idleEdits(store, draft).some(({ path, after }) => !attempt(() => holds(treeOf(root), path, after)));
  const seen = await whatTheGateSaw(project, draft);
  const checks = seen.checks.map((check) => ({ ...check, current: check.current && isMerged && !lagsBehind }));
  const earlier = await sinceLastLook(project, draft, changes);

  learnRevealed(project, draft);
  // A move takes a file away from its old place too.
  const paths = shown.flatMap(({ path, movedFrom }) => [movedFrom ?? [], path].flat());
  const flagged: [string[], Text, ((paths: string[]) => Text)?][] = [
    ...[...undone].map(([path, lines]): [string[], Text] => [[path], say.flagUndoes(lines)]),
    [await filesAddingSecrets(previews), say.FLAGS.secret, riskSecret],
    [
      shown.filter((file) => recall(store, fileKeys([file])).related.length > 0).map(({ path }) => path),
      say.FLAGS.refusedBefore,
      say.riskRefusedBefore,
    ],
    [filesAddingStandIns(previews), flagStandIn, riskStandIn],
    [paths.filter((path) => offered.has(path)), flagOffered, riskOffered],
    [paths.filter(actsLater), say.FLAGS.actsLater, riskActsLater],
    [
      shown.filter((file) => isExecutable(file.after) && !isExecutable(file.before)).map(({ path }) => path),
      say.FLAGS.executable,
      riskExecutable,
    ],
    [[...merged], say.FLAGS.merged],
    [paths.filter((path) => !differs.has(path)), say.FLAGS.present],
    [
      changedFiles(edits.filter(({ inherited }) => inherited)).map(({ path }) => path),
      say.FLAGS.inherited,
      say.riskInherited,
    ],
  ];
  const current = checks.filter((check) => check.current);
  // A draft can be read while no policy is accepted.
  const listed = attempt(() => project.policies().accepted.data.checks) ?? [];
  const notRun = listed.filter((line) => !current.some(({ command }) => command === line));
  const git = draftGit(store, draft);
  const unlanded = draftCommits(store, draft).length;
  const deleted = deletedFiles(previews);
  const risks = [
    riskFailedChecks(checks),
    conflicts.length > 0 && riskConflicts(conflicts.map(({ path }) => path)),
    undone.size > 0 && say.riskUndoes([...undone.keys()]),
    ...previews.map(({ title, folded }) => folded && say.riskPackages(title, folded.warnings)),
    ...(commits?.risks ?? []),
    ...flagged.map(([some, , risk]) => some.length > 0 && risk?.(some)),
    deleted.length > 0 && riskDeletes(deleted),
    notRun.length > 0 && riskNotRun(notRun),
    listed.length + current.length === 0 && riskNoChecks,
    installs.length > 0 && say.riskInstalls(installs),
    ownInstalls.length > 0 && riskInstallsOutside(ownInstalls),
    !commits && unlanded > 0 && riskCommitsStay(unlanded),
    !commits && git.unfinished && riskUnfinished(git.unfinished),
    staysBehind(git),
    overBudget && riskOverBudget(overBudget),
    refused.length > 0 && riskRefused(refused),
    patched.length > 0 && riskPatched(patched),
    ignoredByDraft.length > 0 && riskIgnoredByDraft(ignoredByDraft),
    reverted.length > 0 && riskReverts(reverted.map(({ path }) => path)),
    ...unscanned(previews),
    seen.hosts.length > 0 && say.riskReached(seen.hosts),
  ];
  const files = shown.map((file) => ({
    path: file.path,
    kind: kindOf(file),
    flags: flagged.flatMap(([some, flag]) =>
      some.includes(file.path) || some.includes(file.movedFrom ?? file.path) ? flag : [],
    ),
    hunks: file.hunks.length,
  }));
  const total = (key: 'added' | 'removed') => previews.reduce((sum, preview) => sum + (preview[key] ?? 0), 0);
  const round = lastAnsweredReview(store, draft)?.serial;
  return {
    question: {
      summary: say.askReview(files.length, total('added'), total('removed')),
      risk: 'high',
      risks: risks.flatMap((risk) => risk || []),
      scope: say.reviewScope(draft, branch),
      previews: [...(commits?.previews ?? []), ...previews],
      review: { draft, round, files: inReadingOrder(files, previews), ...seen, checks, sinceLastLook: earlier },
    },
    terms: {
      ...commits?.wish,
      commitFacts: commits?.facts,
      version,
      head,
      installs,
      files: shown.map(({ path, movedFrom, before, after, hunks }) => ({ path, movedFrom, before, after, hunks })),
    },
  };
}
