import { sha256 } from '../base/ids.ts';
import { type FileChange, sameEntry } from '../files/change.ts';
import { linesOf, pairEditedMoves } from '../files/moves.ts';
import type { ExportedCommit } from '../git/private/export.ts';
import type { Position } from '../git/private/terms.ts';
import { parseWithBlobs, stringifyWithBlobs } from './blobs.ts';
import { type DraftEdit, draftEdits, draftedFiles } from './drafts.ts';
import type { Store, StoreReader } from './store.ts';

/** Holds a commit of the agent's, less what may not land. */
export interface DraftCommit extends ExportedCommit {
  readonly changes: readonly DraftEdit[];
}

/** Records what the agent has done with git in a draft, apart from the commits that lead to its `HEAD`. */
export interface DraftGit extends Position {
  /** Says where each real branch stood when the agent came to it. */
  readonly starts: Readonly<Record<string, string>>;
  /** Names the operation that is in progress. */
  readonly unfinished?: string;
  /** Holds the messages of commits that a drop or a discard has undone. Read it by `heldMessage`. */
  readonly message?: string;
  /** Lists the files that are left of those commits. */
  readonly messagePaths?: readonly string[];
  /** In the bin of a partial discard, names what that left of the draft. The commits fit only that. */
  readonly fits?: string;
}

export const NO_GIT: DraftGit = { moves: 0, anchors: [], bases: [], starts: {}, stashes: [], otherRefs: [] };

export function draftGit(store: StoreReader, draft: string): DraftGit {
  const row = store.get<{ state: string }>('SELECT state FROM draft_git WHERE draft = ?', draft);
  return { ...NO_GIT, ...(row && JSON.parse(row.state)) };
}

const commitsAsStored = (store: StoreReader, draft: string) =>
  store.get<{ commits: string }>('SELECT commits FROM draft_git WHERE draft = ?', draft)?.commits ?? '[]';

/** Lists a draft's commits, oldest first. */
export const draftCommits = (store: StoreReader, draft: string) =>
  parseWithBlobs<DraftCommit[]>(store, commitsAsStored(store, draft));

/** Names the commits and where they are to go, once the agent has a `HEAD` of its own. */
export function draftGitDigest(store: StoreReader, draft: string): string | undefined {
  const { head, merging } = draftGit(store, draft);
  return head && sha256(JSON.stringify([head, merging, commitsAsStored(store, draft)]));
}

/** Tells whether the agent has a `HEAD`, a stash or a ref of its own. */
export const usesGit = ({ head, stashes, otherRefs }: DraftGit) =>
  head !== undefined || stashes.length + otherRefs.length > 0;

/** Tells whether the agent has brought a real branch forward, as a merge by fast-forward does. */
export const hasAdvanced = ({ head, starts }: DraftGit) =>
  head !== undefined && (starts[head.branch] ?? head.commit) !== head.commit;

/** Stores a draft's commits and its state in git. Call it in a transaction. */
export function saveDraftGit(store: Store, draft: string, state: DraftGit, commits: readonly DraftCommit[]): void {
  const branches = state.otherRefs.filter((name) => !name.startsWith('refs/tags/'));
  const holdsWork =
    commits.length + state.stashes.length + branches.length > 0 || state.unfinished || hasAdvanced(state);
  const values = [draft, JSON.stringify(state), stringifyWithBlobs(store, commits), holdsWork ? 1 : 0];
  store.run('INSERT OR REPLACE INTO draft_git VALUES (?, ?, ?, ?)', ...values);
}

/** Returns the branch that the agent is on, if it has a `HEAD` of its own. That is empty on no branch. */
export const agentsBranch = ({ head }: DraftGit) => head?.branch.replace('refs/heads/', '');

/** Returns the paths that its commits change, without reading them. */
export function committedPaths(store: StoreReader, draft: string): string[] {
  const sql = "SELECT DISTINCT atom FROM draft_git, json_tree(commits) WHERE draft = ? AND key = 'path'";
  return store.all<{ atom: string }>(sql, draft).map(({ atom }) => atom);
}

/** Lists the files that are left of undone commits, and are still uncommitted work. */
export function owedPaths(store: StoreReader, draft: string): string[] {
  const owed = new Set(draftGit(store, draft).messagePaths);
  if (owed.size === 0) return [];
  for (const path of committedPaths(store, draft)) owed.delete(path);
  return draftedFiles(store, draft).filter((path) => owed.has(path));
}

/** Returns the message that the next commit of what is uncommitted starts with, so that it is not lost. */
export const heldMessage = (store: StoreReader, draft: string) =>
  owedPaths(store, draft).length > 0 ? draftGit(store, draft).message : undefined;

function linesAdded({ before, after }: FileChange): string[] {
  const known = linesOf(before);
  return [...linesOf(after)].filter((line) => !known.has(line));
}

/**
 * Lists the drafted files that hold work of its commits: those that a commit changes, the other ends of their moves,
 * and those that have gained a line which a commit put elsewhere, and which no committed file has any more.
 */
export function committedWork(store: StoreReader, draft: string): string[] {
  const commits = draftCommits(store, draft);
  if (commits.length === 0) return [];
  const edits = pairEditedMoves(draftEdits(store, draft));
  const now = new Map(edits.map(({ path, after }) => [path, after]));
  const changes = commits.flatMap((commit) => commit.changes);
  const held = new Set([...changes.map(({ path }) => path), ...commits.flatMap(({ leftOut }) => leftOut)]);
  const changedSince = changes.filter(({ path, after }) => !sameEntry(after, now.get(path) ?? null));
  const strays = new Set(changedSince.flatMap(linesAdded).filter((line) => /\w/.test(line)));
  for (const path of strays.size > 0 ? held : [])
    for (const line of linesOf(now.get(path) ?? null)) strays.delete(line);
  const gainers = edits.filter((edit) => strays.size > 0 && linesAdded(edit).some((line) => strays.has(line)));
  for (const { path } of gainers) held.add(path);
  const all = edits.filter(({ path, movedFrom, movedTo }) => held.has(path) || held.has(movedFrom ?? movedTo ?? path));
  // A review names only the first few, and these are the least expected.
  return [...new Set([...gainers, ...all].map(({ path }) => path))];
}

/** Tests whether a draft has a merge, made or in progress. Such a draft lands whole or not at all. */
export const holdsMerge = (store: StoreReader, draft: string) =>
  draftGit(store, draft).merging !== undefined || draftCommits(store, draft).some(({ parents }) => parents.length > 1);
