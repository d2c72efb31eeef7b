import { fingerprint } from '../approvals/refusals.ts';
import type { Preview } from '../base/question.ts';
import { holdsSecret } from '../base/secrets.ts';
import { verbatim } from '../base/text.ts';
import { contentOf } from '../draft/persons-work.ts';
import { type Changeset, changedFiles, type Entry, type FileChange, plainChange } from '../files/change.ts';
import { previewsOf } from '../files/diff.ts';
import { pairMoves } from '../files/moves.ts';
import { installedHooks } from '../git/hooks.ts';
import { riskSecret } from '../messages/changes.ts';
import * as gitSay from '../messages/git.ts';
import * as say from '../messages/git-drafts.ts';
import { riskLeftAlone } from '../messages/git-merge.ts';
import { riskStandIn } from '../messages/secrets.ts';
import { filesAddingSecrets, filesAddingStandIns } from '../steps/describe-changes.ts';
import { commitsBrought } from '../steps/git/incoming.ts';
import { type DraftCommit, holdsMerge } from '../store/draft-git.ts';
import type { CommitWish } from '../store/reviews.ts';
import { type CommitPlan, type PlanContext, seriesFiles } from './commit-plan.ts';

// This file describes a draft's commits. Nothing may enter the history that the person was not shown.

// A merge's changes start from git's own result, whose markers name commits that are made anew each time.
const isChange = (line: string) => /^[+-].*\S/.test(line) && !/^-([<=>|])\1{6}/.test(line);
const changedLines = ({ body }: Preview) => body.split(/\r?\n/).filter(isChange);
const isExecutableInGit = (entry: Entry | null) => entry?.type === 'file' && (entry.mode & 0o100) !== 0;
const diffsOf = (changes: Changeset) => previewsOf(pairMoves(changes.map(plainChange)));

/** Finds, for each step in turn, what it changes that the draft's own diff does not show. */
function beyondDiff(edits: Changeset, steps: readonly Changeset[]): Preview[] {
  const shown = new Map(diffsOf(edits).map((preview) => [preview.title, new Set(changedLines(preview))]));
  const drafted = new Map(edits.map((edit) => [edit.path, edit]));
  return steps.flatMap((changes) =>
    diffsOf(changes).flatMap((preview) => {
      const { title } = preview;
      const seen = shown.get(title) ?? new Set();
      const lines = changedLines(preview).filter((line) => !seen.has(line));
      // A line that was shown coming needs no showing when it goes again.
      shown.set(title, new Set([...seen, ...lines, ...lines.map((line) => line.replace(/^\+/, '-'))]));
      const [change, edit] = [changes.find(({ path }) => path === title), drafted.get(title)];
      const isAlike = (a: Entry | null, b: Entry | null) =>
        a?.type === b?.type &&
        isExecutableInGit(a) === isExecutableInGit(b) &&
        (preview.body !== '' || contentOf(a) === contentOf(b));
      const isShown = lines.length === 0 && edit && change && isAlike(change.after, edit.after);
      return isShown ? [] : { ...preview, body: lines.join('\n'), folded: undefined };
    }),
  );
}

/** Sums up the changes from what the first commit found to what the last one left. */
function netChanges(commits: readonly DraftCommit[]): FileChange[] {
  const net = new Map<string, FileChange>();
  for (const { path, before, after } of commits.flatMap(({ changes }) => changes))
    net.set(path, { path, before: net.has(path) ? (net.get(path)?.before ?? null) : before, after });
  return [...net.values()].filter(({ before, after }) => contentOf(before) !== contentOf(after));
}

/** Finds what the commits change that the draft's own diff does not show. */
export const unshown = ({ commits }: CommitPlan, edits: Changeset) =>
  beyondDiff(
    edits,
    commits.map(({ changes }) => changes),
  );

/** Lists what a review says of the commits beyond the draft. A yes holds for commits that need no more than this. */
export const factsOf = (plan: CommitPlan, beyond: readonly Preview[]): string[] => [
  `from ${plan.head.branch ?? plan.head.commit}`,
  ...plan.bases.flatMap((base) => (plan.tip && base !== plan.tip ? `brings ${base} to ${plan.tip}` : [])),
  ...beyond.flatMap(({ title, body, note }) => body.split('\n').map((line) => fingerprint([title, line || note]))),
];

function previewOf(
  { message, author, changes, parents }: DraftCommit,
  index: number,
  all: readonly DraftCommit[],
): Preview {
  const files = changedFiles(pairMoves(changes)).map(({ path }) => path);
  const note = say.noteCommit(files, author?.name && `${author.name} <${author.email}>`, parents.length > 1);
  return { kind: 'text', title: `git commit ${index + 1}/${all.length}`, note, body: message.trim() };
}

/** Shows a draft's commits in its review: their messages, their destination, and all they hold beyond the diff. */
export async function describeCommits(context: PlanContext, plan: CommitPlan, wish: CommitWish, edits: Changeset) {
  const { head, branch, tip, commits, rewrites, uncommitted, leftOut, incoming, leftAlone } = plan;
  const isCurrent = branch === head.branch;
  const beyond = unshown(plan, edits);
  const secrets = await filesAddingSecrets(beyond);
  const standIns = filesAddingStandIns(beyond);
  const lasting = beyondDiff(edits, [netChanges(commits)]).map(({ title }) => title);
  const hooks = wish.hooksPassed || commits.length === 0 ? [] : installedHooks(context.repository, 'commit');
  const pathsOf = (changes: Changeset) => changedFiles(changes).map(({ path }) => path);
  const whole = holdsMerge(context.store, context.draft) ? [] : seriesFiles(context);
  const risks = [
    secrets.length > 0 && riskSecret(secrets),
    standIns.length > 0 && riskStandIn(standIns),
    (await holdsSecret(commits.map(({ message }) => message).join('\n'))) && gitSay.riskSecretInText,
    lasting.length > 0 && say.riskBeyondDiff(lasting),
    rewrites && say.rewritten(rewrites, branch),
    say.riskCommitsGo(commits.length, branch, isCurrent ? 'current' : tip ? 'other' : 'new'),
    whole.length > 0 && say.riskLandsWhole(whole),
    uncommitted.length > 0 && say.riskUncommitted(pathsOf(uncommitted), isCurrent),
    incoming.length > 0 && say.riskIncoming(pathsOf(incoming)),
    leftAlone.length > 0 && riskLeftAlone(leftAlone),
    leftOut.length > 0 && say.leftOutOfCommits(leftOut),
    hooks.length > 0 && gitSay.riskHooks(hooks, false),
  ];
  const previews = [
    ...(await commitsBrought(context.repository, 'git log', plan.bases, tip ?? head.commit)),
    ...commits.map(previewOf),
    // These get a title of their own, as they are no part of the draft that can be answered.
    ...beyond.map(
      ({ title, body, note }): Preview => ({
        kind: 'text',
        title: `git commit: ${title}`,
        note: say.noteBeyondDiff(body === '' ? (note ?? verbatim('')) : undefined),
        body,
      }),
    ),
  ];
  return { risks: risks.flatMap((risk) => risk || []), previews, facts: factsOf(plan, beyond) };
}
