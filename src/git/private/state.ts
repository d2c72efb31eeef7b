import { UNFINISHED } from '../repository.ts';
import { linesOf, SETTINGS } from '../run.ts';
import type { HeadRef } from './real-repository.ts';

// The agent can plant anything in its repository, so git reads it only in the sandbox. What it says is only a claim.

/** Runs a bash script in the sandbox, with nothing of the project but its `.git`. Throws unless it succeeds. */
export type Confined = (script: string) => Promise<Buffer>;

/** Names the files of the git directory, by which the gate passes long lists to a script. */
export const LISTS = { known: 'duckgate-known', skipped: 'duckgate-skipped', input: 'duckgate-input' };

/**
 * Starts each script. A replace ref or a graft would make git tell another story than the agent's commits do. Git checks
 * a file again if it is as new as the index, and cannot do so here. So `reindex` writes the index, and keeps its time.
 */
export const PRELUDE = `exec 2>/dev/null; set -eo pipefail
export GIT_NO_REPLACE_OBJECTS=1 GIT_GRAFT_FILE=/dev/null GIT_OPTIONAL_LOCKS=0 GIT_REF_PARANOIA=0 LC_ALL=C
git() { command git ${[...SETTINGS, 'core.hooksPath=/dev/null', 'core.quotePath=true'].map((each) => `-c ${each}`).join(' ')} "$@"; }
top=$(git rev-parse --show-toplevel); cd "$top"
reindex() {
  local when; when=$(date -ur .git/index +%Y%m%d%H%M.%S || true)
  git "$@" && { TZ=UTC0 touch -ct "$when" .git/index || true; }
}
`;

// This keeps the flag that makes git pass over a file in step with what is hidden.
const FLAG_SKIPPED = `
flag() {
  local files; files=$(grep "^$1 " <<<"$entries" | cut -c3- | grep $2 -Fxf .git/${LISTS.skipped})
  [ -z "$files" ] || reindex update-index $3 --stdin <<<"$files"
}
if [ -f .git/${LISTS.skipped} ]; then flag H '' --skip-worktree || true; flag S -v --no-skip-worktree || true; fi`;

/** Is the shell's word for the tree with no files, which stands for `HEAD` before the first commit. */
export const EMPTY_TREE = '$(git hash-object -t tree /dev/null)';

const READ_STATE = `entries=$(git ls-files -t); ${FLAG_SKIPPED}
stashes=$(git log -g --format='%H %gs' refs/stash -- || true)
for name in 'symbolic-ref -q HEAD' 'rev-parse -q --verify HEAD' 'rev-parse -q --verify MERGE_HEAD'; do git $name || true; printf '\\0'; done
ls .git/; printf '\\0%s\\0' "$stashes"
git for-each-ref --format='%(refname) %(objectname)'; printf '\\0'
git diff-index --cached --quiet $(git rev-parse -q --verify HEAD || echo ${EMPTY_TREE}) -- || echo staged; printf '\\0'
{ cut -d' ' -f1 <<<"$stashes" | grep . || true; cat .git/${LISTS.known}; } |
  git rev-list --topo-order --reverse --parents --ignore-missing --all HEAD --stdin`;

// A name that could lead out of the git directory is no ref.
const REF = /^(refs\/(?!.*\.\.)\S+) ([0-9a-f]{40,64})$/;

export interface RepositoryState {
  readonly head: HeadRef;
  /** Names the commit that is being merged in. */
  readonly merging?: string;
  /** Names the operation that is in progress. */
  readonly unfinished?: string;
  /** Says that the index differs from `HEAD`. */
  readonly hasStaged?: boolean;
  readonly refs: ReadonlyMap<string, string>;
  /** Lists the stashes, the latest first. */
  readonly stashes: readonly { readonly id: string; readonly subject: string }[];
  /** Holds the parents of each commit that none of the person's refs has, oldest first. */
  readonly parents: ReadonlyMap<string, readonly string[]>;
}

/** Reads where a private repository stands, after running `first` in it. */
export async function readState(confined: Confined, first = ''): Promise<RepositoryState> {
  const fields = (await confined(`${first}\n${READ_STATE}`)).toString().split('\0').map(linesOf);
  const [[branch = ''] = [], [commit = ''] = [], [merging] = [], names = [], stashes = [], refs = [], ...rest] = fields;
  const [staged = [], commits = []] = rest;
  return {
    head: { branch, commit },
    merging,
    hasStaged: staged.length > 0,
    unfinished: Object.entries(UNFINISHED).find(([name]) => names.includes(name))?.[1],
    refs: new Map(
      refs.flatMap((line) => [REF.exec(line) ?? []].flatMap(([, name, id]) => (name && id ? [[name, id]] : []))),
    ),
    stashes: stashes.map((line) => ({
      id: line.slice(0, line.indexOf(' ')),
      subject: line.slice(line.indexOf(' ') + 1),
    })),
    parents: new Map(commits.map((line) => line.split(' ')).map(([id = '', ...parents]) => [id, parents])),
  };
}

/** Walks back from `tips`. Gives the agent's own commits, oldest first, and the real ones that those build on. */
export function ownCommits({ parents }: RepositoryState, tips: readonly string[], isReal: (id: string) => boolean) {
  const reached = new Set(tips.filter(Boolean));
  for (const id of reached) for (const parent of (!isReal(id) && parents.get(id)) || []) reached.add(parent);
  const own = [...parents.keys()].filter((id) => reached.has(id) && !isReal(id));
  const bases = [...reached].filter(isReal);
  return { own, bases, isWhole: own.length + bases.length === reached.size };
}
