import { LIMITS } from '../../base/limits.ts';
import { bytesOf, type FileChange } from '../../files/change.ts';
import { quoted } from '../../files/programs.ts';
import { gitProblems } from '../../messages/git-problems.ts';
import { entryOf, readBlobs } from '../blobs.ts';
import { MERGE_NEEDS_GIT } from '../merge.ts';
import { parseRaw, RAW_FORMAT, type RawChange, touchesSubmodule } from '../raw-diff.ts';
import { asLines } from '../run.ts';
import type { PlannedCommit } from '../series.ts';
import { holdsPlaceholder } from './placeholders.ts';
import { EMPTY_TREE, LISTS } from './state.ts';

/** Runs a script in the sandbox. It finds `input` in the list of that name. */
export type ConfinedWithInput = (script: string, input: string) => Promise<Buffer>;

export interface ExportedCommit extends PlannedCommit {
  /** Lists the paths that it changed, and that no real commit can take from it. */
  readonly leftOut: readonly string[];
}

// A merge's own changes are those beyond what git makes of its parents by itself.
const READ_COMMITS = `
while read -r id first second _; do
  base=\${first:-${EMPTY_TREE}}
  if [ -n "$second" ]; then base=$({ git merge-tree --write-tree --allow-unrelated-histories $first $second || true; } | sed -n 1p); fi
  git log -1 --encoding=UTF-8 --date=raw --pretty='format:%an%x00%ae%x00%ad%x00%ce%x00%B%x00' $id --
  printf '%s\\0' "$base"
  [ -z "$base" ] || git diff-tree ${RAW_FORMAT.join(' ')} --ignore-submodules=none $base $id --
  printf '\\0'
done < .git/${LISTS.input}`;

const RECORD = /([^\0]*)\0([^\0]*)\0(\d+ [+-]\d{4})\0([^\0]*)\0([^\0]*)\0(\w*)\0((?::[^\0]*\0[^\0]*\0)*)\0/gy;
// Git itself refuses to check these out.
const UNSAFE_PATH = /(^|\/)(\.{0,2}|\.git[. ]*|git~1)(\/|$)|\ufffd/i;

/**
 * Reads commits of the agent's as plain data: a message, and the content of each file that changed. No object leaves
 * the private repository, which stores placeholders under real ids. `prefix` leads from its top to the project.
 */
export async function exportCommits(
  confined: ConfinedWithInput,
  prefix: string,
  commits: readonly Pick<PlannedCommit, 'id' | 'parents'>[],
): Promise<ExportedCommit[]> {
  if (commits.length === 0) return [];
  const listed = await confined(READ_COMMITS, asLines(commits.map(({ id, parents }) => [id, ...parents].join(' '))));
  const records = [...listed.toString().matchAll(RECORD)].map(
    ([, name, email, date = '', committer, message = '', base, raw = '']) => {
      if (!base) throw gitProblems.tooOld('merge-tree', MERGE_NEEDS_GIT);
      // Only a commit that was picked from someone else has an author who did not commit it.
      return { author: email === committer ? { date } : { name, email, date }, message, raw: parseRaw(raw) };
    },
  );
  if (records.length !== commits.length) throw gitProblems.failed('log', '');
  const blobs = await readBlobs(
    (args, input) => confined(`git ${args.map(quoted).join(' ')} < .git/${LISTS.input}`, input),
    records.flatMap(({ raw }) => raw.flatMap(({ before, after }) => [before, after])),
  );

  function changeOf(change: RawChange): FileChange | undefined {
    const { fromTop } = change;
    const [before, after] = [entryOf(blobs, change.before), entryOf(blobs, change.after)];
    const isBeyond = !fromTop.startsWith(prefix) || UNSAFE_PATH.test(fromTop) || touchesSubmodule(change);
    const isUnfit = [before, after].some(
      (entry) => holdsPlaceholder(entry) || (bytesOf(entry)?.length ?? 0) > LIMITS.fileBytes,
    );
    return isBeyond || isUnfit ? undefined : { path: fromTop.slice(prefix.length), before, after };
  }

  return records.map(({ raw, ...record }, index) => {
    const changes = raw.map(changeOf);
    return {
      ...{ id: '', parents: [], ...commits[index], ...record },
      changes: changes.flatMap((change) => change ?? []),
      leftOut: raw.flatMap(({ fromTop }, at) => (changes[at] ? [] : fromTop.replace(prefix, ''))),
    };
  });
}
