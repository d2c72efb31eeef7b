import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../../base/problem.ts';
import { lines, type Text, verbatim } from '../../base/text.ts';
import { baseChanges, latestOf } from '../../draft/base.ts';
import { changeDraft, meaningful } from '../../draft/records.ts';
import { type Entry, sameEntry } from '../../files/change.ts';
import { pairMoves } from '../../files/moves.ts';
import type { PrepareContext } from '../../gate/action.ts';
import type { Step } from '../../gate/tool.ts';
import { installedHooks } from '../../git/hooks.ts';
import type { ExportedCommit } from '../../git/private/export.ts';
import type { PrivateRepository } from '../../git/private/private-repository.ts';
import { ownCommits, type RepositoryState } from '../../git/private/state.ts';
import * as say from '../../messages/git-drafts.ts';
import {
  type DraftCommit,
  type DraftGit,
  draftCommits,
  draftGit,
  heldMessage,
  saveDraftGit,
} from '../../store/draft-git.ts';
import { type DraftEdit, draftEdit, pin, pinnedPaths } from '../../store/drafts.ts';
import type { WorkingCopy } from '../../working-copy/working-copy.ts';
import { bookkeeping } from '../bookkeeping.ts';
import { judgeEach, NEEDS_ANSWER, type SnapshotContext, type Terms } from './snapshot-step.ts';

// This file takes what the agent has done with git into its draft, before the snapshot of its files.

const MOST_COMMITS = 500;

interface Plan {
  readonly git: DraftGit;
  readonly commits: readonly DraftCommit[];
  /** Holds what lies beneath the draft now, where the real commits that it builds on have changed that. */
  readonly bases: ReadonlyMap<string, Entry | null>;
  readonly notes: readonly (Text | false)[];
}

const tipsOf = ({ head, merging }: RepositoryState) => [head.commit, merging ?? ''];

/** Works out what the draft records of the repository. Its `bases` may still hold some that a later one has. */
function recordOf(repository: PrivateRepository, state: RepositoryState, old: DraftGit): DraftGit {
  const { isReal, given, source } = repository;
  const { head, merging, unfinished, refs } = state;
  const stashes = state.stashes.map(({ subject }) => subject);
  const walk = (tips: readonly string[]) => ownCommits(state, tips, isReal);
  const stashed = walk(state.stashes.map(({ id }) => id)).bases;
  if (!repository.keepsCommits) return { ...old, stashes, anchors: [...new Set([...old.bases, ...stashed])] };

  const { own, bases } = walk(tipsOf(state));
  const others = [...refs].filter(([name, id]) => {
    if (name === head.branch || name === 'refs/stash' || given?.refs[name] === id) return false;
    return name.startsWith('refs/tags/') || !(isReal(id) || own.includes(id));
  });
  const kept = { moves: old.moves, drops: old.drops, stashes, otherRefs: others.map(([name]) => name) };
  const anchors = [...stashed, ...walk(others.map(([, id]) => id)).bases];
  const agrees = [source?.template.head, old.head ? undefined : given?.head].some((each) =>
    isDeepStrictEqual(each, head),
  );
  // After a discard of some files, it goes on holding the message and the branch of the rest.
  const { message, messagePaths } = old;
  if (agrees && !unfinished && message === undefined) return { ...kept, anchors, bases: [], starts: {} };
  const start = given?.head.branch === head.branch ? given.head.commit : given?.refs[head.branch];
  const starts = { ...(start && { [head.branch]: start }), ...old.starts };
  return { ...kept, head, merging, unfinished, message, messagePaths, bases, starts, anchors: [...bases, ...anchors] };
}

/** Takes out of a commit what may not land, and the other end of its move. */
function judged(context: PrepareContext, commit: ExportedCommit, terms: Terms): DraftCommit {
  const all = pairMoves(commit.changes);
  const { marks, refusalOf } = judgeEach(context, all, terms);
  // The review is the question that such a change needs.
  const refused = new Set(
    all.flatMap((change) => ((refusalOf(change, all) ?? NEEDS_ANSWER) === NEEDS_ANSWER ? [] : change.path)),
  );
  const staysOut = ({ path, movedFrom = path, movedTo = path }: (typeof all)[number]) =>
    [path, movedFrom, movedTo].some((each) => refused.has(each));
  const { role } = context.session;
  return {
    ...commit,
    changes: all.flatMap((change) => (staysOut(change) ? [] : { ...change, ...marks.get(change.path), role })),
    leftOut: [...commit.leftOut, ...all.filter(staysOut).map(({ path }) => path)],
  };
}

async function commitsOf(context: PrepareContext, repository: PrivateRepository, state: RepositoryState, terms: Terms) {
  const { own, isWhole } = ownCommits(state, tipsOf(state), repository.isReal);
  if (!isWhole || own.length > MOST_COMMITS) throw new Problem('git_failed', say.commitsUnusable(MOST_COMMITS));
  // What was left out of one may be allowed by the time of its review.
  const known = draftCommits(context.store, context.workspace.draft ?? '').filter(
    ({ leftOut }) => !terms.thorough || leftOut.length === 0,
  );
  const unknown = own.filter((id) => !known.some((commit) => commit.id === id));
  const exported = await repository.export(unknown.map((id) => ({ id, parents: state.parents.get(id) ?? [] })));
  await context.workspace.learnIgnored(exported.flatMap(({ changes }) => changes.map(({ path }) => path)));
  const fresh = exported.map((commit) => judged(context, commit, terms));
  return { fresh, all: own.flatMap((id) => [...known, ...fresh].find((commit) => commit.id === id) ?? []) };
}

/** Returns a path's edit once `base` lies beneath it. What the copy holds there is the next snapshot's to take. */
function rebased(copy: WorkingCopy, edit: DraftEdit | undefined, path: string, base: Entry | null): DraftEdit {
  if (!edit) return pin(path, base);
  const isIdle = sameEntry(edit.before, edit.after) || sameEntry(copy.read(path), base);
  return { ...edit, before: base, after: isIdle ? base : edit.after, origin: undefined, conflict: undefined };
}

/** Spells a record as it is stored, without its `bases`, which may still hold some that a later one has. */
const asStored = (git: DraftGit): unknown => JSON.parse(JSON.stringify({ ...git, bases: [] }));
const sameRecord = (one: DraftGit, other: DraftGit) => isDeepStrictEqual(asStored(one), asStored(other));

function recordStep(
  copy: WorkingCopy,
  repository: PrivateRepository,
  state: RepositoryState,
  terms: Terms,
): Step<Plan> {
  return {
    writes: true,
    async prepare(context) {
      const { store, workspace, auth } = context;
      const draft = workspace.draft ?? '';
      const old = draftGit(store, draft);
      const git = recordOf(repository, state, old);
      const plan = { git, commits: draftCommits(store, draft), bases: new Map(), notes: [] };
      if (!repository.keepsCommits) return bookkeeping('git', plan);
      const real = await workspace.repository();
      const { fresh, all: commits } = await commitsOf(context, repository, state, terms);
      const from = old.head ? old.bases : [repository.given?.head.commit ?? ''].filter(Boolean);
      const to = await latestOf(real, ownCommits(state, tipsOf(state), repository.isReal).bases);
      const bases = isDeepStrictEqual(from, to) ? plan.bases : await baseChanges(real, copy, from, to);
      const leftOut = [...new Set(fresh.flatMap((commit) => commit.leftOut))];
      const skipped = fresh.length > 0 && auth.policy.skipsHooks ? installedHooks(real, 'commit') : [];
      const notes = [
        leftOut.length > 0 && say.leftOutOfCommits(leftOut),
        skipped.length > 0 && say.hooksSkipped(skipped),
      ];
      return bookkeeping('git', { git: { ...git, bases: git.head ? to : [] }, commits, bases, notes });
    },

    async perform({ plan: { git, commits, bases, notes } }, { store, workspace }) {
      const draft = workspace.draft ?? '';
      const edits = [...bases].map(([path, base]) => rebased(copy, draftEdit(store, draft, path), path, base));
      const isNew = !sameRecord(git, draftGit(store, draft)) || !isDeepStrictEqual(commits, draftCommits(store, draft));
      // This comes first, so that following leaves those paths alone.
      await copy.rebase(new Map(edits.map(({ path, after }) => [path, after])));
      const record = () => {
        const settled = [...bases.keys(), ...(git.head ? [] : pinnedPaths(store, draft))];
        changeDraft(store, draft, { edits: meaningful(edits, git.head !== undefined), settled });
        saveDraftGit(store, draft, git, commits);
      };
      if (isNew || repository.standsStill !== Boolean(git.head)) await store.transactionWhenFree(record);
      if (!git.head && repository.keepsCommits) repository.resume(state.head);
      return { text: lines(...notes), logged: { commits: commits.length } };
    },
  };
}

/** Records the agent's commits, stashes and `HEAD`, if they have changed. Returns what it must be told. */
export async function recordGit(copy: WorkingCopy, terms: Terms, { store, workspace, follow }: SnapshotContext) {
  const { repository } = copy;
  await repository?.look(terms);
  const old = draftGit(store, workspace.draft ?? '');
  // After a landing or a discard, the repository is first to be put where the record says.
  if (!repository?.source || repository.given?.moves !== old.moves) return undefined;
  const { state } = repository;
  if (!state) return old.head || old.stashes.length > 0 ? say.repositoryUnreadable : undefined;
  const git = recordOf(repository, state, old);
  if (sameRecord(git, old) && repository.standsStill === Boolean(git.head) && !(terms.thorough && git.head))
    return undefined;
  const { status, code = 'git_failed', text, logged } = await follow(recordStep(copy, repository, state, terms));
  const reason = { en: String(logged?.reason ?? text), ja: String(logged?.reason_ja ?? text) };
  // The files are still taken, but no review may go by an old record.
  if (status !== 'done' && terms.thorough) throw new Problem(code, reason);
  if (status !== 'done') return reason;
  await workspace.catchUp();
  return text === '' ? undefined : verbatim(text);
}

/** Lets a held message go once its files have, and no stash can bring them back. The copy may then follow again. */
export async function releaseMessage(copy: WorkingCopy, context: SnapshotContext): Promise<void> {
  const { store } = context;
  const draft = context.workspace.draft ?? '';
  if (draftGit(store, draft).message === undefined) return;
  await store.transactionWhenFree(() => {
    const { message, messagePaths, ...git } = draftGit(store, draft);
    if (git.stashes.length === 0 && !heldMessage(store, draft))
      saveDraftGit(store, draft, git, draftCommits(store, draft));
  });
  await recordGit(copy, { mayAsk: false }, context);
}
