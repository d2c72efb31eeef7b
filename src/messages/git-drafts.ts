import { Problem } from '../base/problem.ts';
import { sentences, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { problem, quoted } from './git-problems.ts';

// Git in a draft.

const named = (paths: readonly string[], most = 5) => someOf(paths.map(visibleLine), most);

export function callSubmit(commit: { message: string; branch?: string }): Text {
  const call = JSON.stringify({ summary: '<what you changed, and why>', ...commit });
  return text(
    `When the work is finished, call \`submit\` with ${call}`,
    `作業を終えたら、\`submit\` を ${call} で呼び出してください。`,
  );
}

export const commitsWithSubmit = text(
  'In a draft, `submit` makes the commit, with the same yes as the review.',
  '下書きでは、レビューの承認と同時に `submit` がコミットを作ります。',
);

export const inDraft = (paths: readonly string[]) => {
  const some = named(paths, 10);
  return text(
    `This includes your draft (${some.en}), which reaches git through \`submit\` with a "message".`,
    `下書き（${some.ja}）を含めて表示しています。下書きは、"message" を付けた \`submit\` でコミットできます。`,
  );
};

export const riskCommitsTo = (branch: string) =>
  text(
    `What lands is also committed to ${branch}. Undo takes back the files, but not the commit.`,
    `反映した内容は ${branch} にコミットされます。元に戻せるのはファイルだけで、コミットは残ります。`,
  );

export const riskStartsFrom = (branch: string, start: string) =>
  text(
    `What you accept becomes a commit on ${branch}, which starts from ${start}.`,
    `承認した内容は、${start} から分かれるブランチ ${branch} のコミットになります。`,
  );

export const riskAddsTo = (branch: string) =>
  text(
    `What you accept becomes one more commit on ${branch}, which this task made earlier.`,
    `承認した内容は、このタスクが先ほど作ったブランチ ${branch} に、コミットとして追加されます。`,
  );

export function riskEntangled(paths: readonly string[]): Text {
  const some = named(paths, 3);
  return text(
    `The commit holds more than the draft in ${some.en}: it builds on edits that are not committed there, perhaps your own. That is shown apart.`,
    `${some.ja} は未コミットの変更（ご自身のものかもしれません）の上に書かれているため、その変更もコミットに入ります。内容は別に表示しています。`,
  );
}

export const noteEntangled = text(
  'as it goes into the commit, with uncommitted edits',
  '未コミットの変更を含め、コミットに入る内容',
);

export function notAdded(paths: readonly string[]): Text {
  const some = named(paths);
  return text(
    `Left out of the commit, as ignored by git or inside a nested repository: ${some.en}.`,
    `git が無視するファイルか、入れ子のリポジトリの中にあるため、コミットには入りません: ${some.ja}`,
  );
}

export const onlyOnBranch = (branch: string) =>
  text(
    `The changes are only on ${visibleLine(branch)}: the working tree and the current branch are as they were.`,
    `変更は ${visibleLine(branch)} にだけ入っています。作業ツリーと今のブランチはそのままです。`,
  );

export function goOnFromBranch(branch: string): Text {
  const name = JSON.stringify(branch);
  return text(
    `You no longer see what was committed. \`git\` push and \`pr_create\` take "branch": ${name}, and so does \`submit\` for a further commit.`,
    `コミットした変更は手元には見えなくなります。\`git\` の push と \`pr_create\`、続きをコミットする \`submit\` には "branch": ${name} を指定してください。`,
  );
}

export const draftStaysOnTop = (paths: readonly string[]) => {
  const some = named(paths, 10);
  return text(
    `Your draft stays on top. You still see its version of ${some.en}, which \`submit\` merges with this branch's.`,
    `下書きはそのまま重なっています。${some.ja} は下書きの版が見えていて、\`submit\` のときにこのブランチの内容とマージされます。`,
  );
};

export const branchesWithSubmit = text(
  'In a draft you need no branch while you work: `submit` makes it, with the same yes as the review.',
  '下書きでは、作業中にブランチを作る必要はありません。レビューの承認と同時に `submit` が作ります。',
);

export const draftProblems = {
  useSubmit: (commit: { message: string; branch?: string }) =>
    new Problem('use_submit', sentences(commitsWithSubmit, callSubmit(commit))),
  needsNewBranch: (current: string | undefined, message: string) =>
    new Problem(
      current === undefined ? 'detached_head' : 'protected_branch',
      sentences(
        current === undefined
          ? text('No branch is checked out.', 'いまはどのブランチにもいません。')
          : text(
              `${quoted(current)} is a protected branch, and takes no commit.`,
              `${quoted(current)} は保護されたブランチなので、コミットできません。`,
            ),
        text(
          'Name a new branch, or leave out "message" to change only the files.',
          '新しいブランチを指定するか、"message" を外してファイルだけを反映してください。',
        ),
        callSubmit({ message, branch: '<new branch>' }),
      ),
    ),
  isCurrentBranch: (branch: string) =>
    problem(
      'already_exists',
      `${quoted(branch)} is checked out. To commit there, call \`submit\` again without "branch".`,
      `${quoted(branch)} は、いまいるブランチです。ここにコミットするには、"branch" を外して \`submit\` を呼び出してください。`,
    ),
  branchExists: (branch: string) =>
    problem(
      'already_exists',
      `The branch ${quoted(branch)} exists, and its latest commit is not this task's. Call \`submit\` again with another name.`,
      `ブランチ ${quoted(branch)} はすでにあり、最新のコミットはこのタスクのものではありません。別の名前で \`submit\` を呼び出してください。`,
    ),
  nothingToCommit: () =>
    problem(
      'nothing_to_commit',
      'The draft would change nothing in git: its files are ignored, in a nested repository, or committed already. Call `submit` without "message" and "branch".',
      'この下書きには、git に記録する変更がありません（無視されるファイル、入れ子のリポジトリ、またはコミット済みの内容です）。"message" と "branch" を外して `submit` を呼び出してください。',
    ),
  holdsMerge: (ref: string) =>
    problem(
      'git_unfinished',
      `The draft holds a merge of ${quoted(ref)}. Finish that first, with \`submit\`.`,
      `下書きには ${quoted(ref)} のマージが入っています。先に \`submit\` で完了してください。`,
    ),
  mergeInSubtask: () =>
    problem(
      'task_state',
      "A subtask's draft goes into its parent's, which cannot take a merge. No call can do this here: say so in your report.",
      'サブタスクの下書きは親タスクの下書きに入るため、マージはできません。ここでは代わりの方法がないので、報告にその旨を書いてください。',
    ),
  mergeLandsWhole: (ref: string, draft: string) =>
    problem(
      'git_unfinished',
      `The draft holds a merge of ${quoted(ref)}, which can only land whole, with the commit that the agent submits. Nothing landed. \`duckgate draft discard ${draft}\` drops it.`,
      `この下書きには ${quoted(ref)} のマージが入っているため、エージェントが提出するコミットと一緒に、全体でしか反映できません。何も反映していません。取りやめる場合は \`duckgate draft discard ${draft}\` を実行してください。`,
    ),
  mergeElsewhere: (ref: string) =>
    problem(
      'stale',
      `The draft's merge of ${quoted(ref)} does not fit the branch that is checked out now. Switch back to where it was made, or ask the person to discard the draft.`,
      `下書きに入っている ${quoted(ref)} のマージは、いまのブランチには合いません。マージしたときのブランチに戻るか、ユーザーに下書きの破棄をお願いしてください。`,
    ),
  commitDiffers: () =>
    problem(
      'stale',
      'The branch, its hooks or the uncommitted edits have changed since the review, so the commit would not be what was shown. Nothing landed, and the draft is kept: `submit` it again.',
      'レビューのあとでブランチ、フック、または未コミットの変更が変わったため、表示した内容どおりのコミットになりません。何も反映せず、下書きは残しています。もう一度 `submit` を呼び出してください。',
    ),
  hookChangedFiles: (paths: readonly string[]) => {
    const some = named(paths, 20);
    return problem(
      'hook_failed',
      `A hook wants to change ${some.en}, as a formatter would, and the person has not seen that. Make that change in the draft, and \`submit\` again.`,
      `フックが ${some.ja} を書き換えようとしました（フォーマッターなど）。その内容はレビューされていません。同じ変更を下書きに加えてから、もう一度 \`submit\` を呼び出してください。`,
    );
  },
};

export const draftIsKept = text('Nothing landed, and the draft is kept.', '何も反映せず、下書きは残しています。');
