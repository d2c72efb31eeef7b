import { problem } from '../base/problem.ts';
import { about, named, plural, sentences, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { quoted } from './git-problems.ts';

// Git in a draft.

export const inDraft = about(
  (names) => `This includes your draft (${names}), which reaches git through \`submit\` with a "message".`,
  (names) => `下書き（${names}）を含めて表示しています。下書きは、"message" を付けた \`submit\` でコミットできます。`,
  10,
);

export const draftStaysOnTop = about(
  (names) =>
    `Your draft stays on top. You still see its version of ${names}, which \`submit\` merges with this branch's.`,
  (names) =>
    `下書きはそのまま重なっています。${names} は下書きの版が見えていて、\`submit\` のときにこのブランチの内容とマージされます。`,
  10,
);

export const untrackedInIndex = about(
  (names) =>
    `You have staged the removal of files that still exist, which "message" would keep tracked: ${names}. Run \`git commit\` to untrack them, or \`git add\` to keep them, and submit again.`,
  (names) =>
    `削除をステージしたファイルが残っているため、"message" でコミットすると追跡されたままになります: ${names}。追跡をやめるなら \`git commit\` を、続けるなら \`git add\` を実行してから、もう一度提出してください。`,
);

export const leftOutOfCommits = about(
  (names) =>
    `Left out of the commits, as hidden, refused, ignored, stored through a git filter or in another repository: ${names}.`,
  (names) =>
    `次のファイルは、非公開・書き込み不可・無視対象・git フィルター対象・別リポジトリのいずれかのため、コミットには入りません: ${names}`,
);

export const hooksSkipped = (hooks: readonly string[]) =>
  text(
    `The policy skips git hooks, so these did not check your commit: ${hooks.join(', ')}.`,
    `ポリシーで git フックを省略しているため、次のフックはコミットを検査していません: ${hooks.join('、')}`,
  );

export const commitsUnusable = (most: number) =>
  text(
    `These commits cannot land: there are over ${most}, or they build on one that the person's repository lacks. Reset or rebase them onto one of person/*.`,
    `このコミットは反映できません。${most} 件を超えているか、ユーザーのリポジトリにないコミットの上に作られています。person/* のいずれかに reset か rebase してください。`,
  );

export const repositoryUnreadable = text(
  'Git cannot read your repository. The commits that it last had still land. Mend .git to go on with git.',
  'git がリポジトリを読めなくなっています。最後に読めた時点のコミットは反映できます。git を使い続けるには .git を直してください。',
);

/** What the agent has in git that does not land. */
export function staysBehind({
  stashes,
  otherRefs,
}: Record<'stashes' | 'otherRefs', readonly string[]>): Text | undefined {
  const refs = otherRefs.map((name) => name.replace(/^refs\/(heads\/)?/, ''));
  const some = named([...stashes.map((subject) => `stash "${subject.slice(0, 80)}"`), ...refs]);
  if (some.en === '') return undefined;
  return text(
    `These stay in the agent's own repository, and do not land: ${some.en}.`,
    `次のものはエージェント専用のリポジトリに残り、反映されません: ${some.ja}`,
  );
}

export function riskCommitsGo(count: number, branch: string, kind: 'current' | 'other' | 'new'): Text {
  const which = {
    current: text('your branch', '今のブランチ'),
    other: text('the branch', 'ブランチ'),
    new: text('the new branch', '新しいブランチ'),
  }[kind];
  if (count === 0) return text(`It moves ${which.en} ${branch} forward.`, `${which.ja} ${branch} を先に進めます。`);
  return text(
    `It adds ${plural(count, 'commit')} to ${which.en} ${branch}, in your name. Undo takes that back until it is pushed or built on.`,
    `${which.ja} ${branch} に、あなたの名前でコミットを ${count} 件追加します。push するか上にコミットを重ねるまでは、元に戻せます。`,
  );
}

export const riskLandsWhole = about(
  (names) =>
    `If you leave or drop a change to ${names}, you get one commit in place of these, with all that you accept there, committed or not. If you accept nothing there, no commit is made.`,
  (names) =>
    `${names} の変更を一部でも見送ると、これらのコミットの代わりに、そのファイルで承認した変更（未コミットの分も含む）が 1 つのコミットにまとまります。どれも承認しなければ、コミットは作りません。`,
);

export const rewritten = (old: string, branch: string) =>
  text(
    `The commits rewrite what ${old} has, and a real branch only moves forward. So they go to ${branch}.`,
    `このコミットは ${old} の履歴を書き換えています。実際のブランチは先にしか進めないため、${branch} に入れます。`,
  );

export function riskUncommitted(paths: readonly string[], reachesFiles: boolean): Text {
  const some = named(paths);
  return sentences(
    text(`Not committed: ${some.en}.`, `未コミットの変更があります（${some.ja}）。`),
    reachesFiles
      ? text('That goes only into your files.', 'これはファイルにだけ反映します。')
      : text('That stays in the draft.', 'これは下書きに残ります。'),
  );
}

export const riskIncoming = about(
  (names) => `Existing commits that come with it also change ${names}. The diff leaves those out.`,
  (names) => `一緒に取り込む既存のコミットで ${names} も変わります。その分は差分に表示していません。`,
);

export const riskBeyondDiff = about(
  (names) =>
    `The commits hold more than the diff in ${names}, perhaps uncommitted edits of your own. That is shown apart.`,
  (names) =>
    `${names} は、差分にない変更（ご自身の未コミットの変更かもしれません）もコミットに入ります。内容は別に表示しています。`,
  3,
);

export const noteBeyondDiff = (what: Text | undefined) =>
  sentences(text('In a commit, but not in the diff.', 'コミットには入るものの、差分にはない変更です。'), what);

export function noteCommit(paths: readonly string[], author: string | undefined, isMerge: boolean): Text {
  const by = author ? text(`By ${author}.`, `作者は ${author} です。`) : undefined;
  return sentences(isMerge && text('A merge.', 'マージです。'), by, named(paths, 8));
}

export const riskCommitsStay = (count: number) =>
  text(
    `Only files land, without the agent's ${plural(count, 'commit')}.`,
    `反映するのはファイルだけで、エージェントのコミット ${count} 件は入りません。`,
  );

export const riskUnfinished = (operation: string) =>
  text(
    `The agent is in the middle of a ${operation}, so these files may hold only a part of its work.`,
    `エージェントは ${operation} の途中なので、ファイルには作業の一部しか入っていない可能性があります。`,
  );

export const otherDestinations = (draft: string) =>
  text(
    `To choose where it goes: \`duckgate draft apply ${draft} --branch NAME\`, or \`duckgate draft apply ${draft} --files\` for the files alone.`,
    `反映先を選ぶには \`duckgate draft apply ${draft} --branch NAME\`、ファイルだけなら \`duckgate draft apply ${draft} --files\` を実行してください。`,
  );

export const branchOrFiles = text(
  'Give --branch or --files, not both.',
  '--branch と --files は、どちらか一方だけを指定してください。',
);

export const riskPushes = (branch: string, urls: readonly string[], earlier: number) =>
  sentences(
    text(`It then pushes ${branch} to ${urls.join(', ')}.`, `続けて ${branch} を ${urls.join('、')} に push します。`),
    earlier > 0 &&
      text(
        `That also sends ${plural(earlier, 'earlier commit')}.`,
        `まだ送られていない以前のコミット ${earlier} 件も一緒に送られます。`,
      ),
  );

export const riskOpensPullRequest = (place: string) =>
  text(`It then opens a pull request on ${place}.`, `続けて ${place} にプルリクエストを作成します。`);

export const notPushed = text(
  'The commits have landed, but the push failed:',
  'コミットは反映しましたが、push に失敗しました。',
);
export const notOpened = text('The pull request was not opened:', 'プルリクエストは作成できませんでした。');
export const notPushedYet = text('The push may not have been made.', 'push は済んでいない可能性があります。');
export const partNotPushed = text(
  'Only a part landed, so nothing was pushed.',
  '一部だけの反映なので、push はしていません。',
);

export const branchIsAt = (branch: string, commit: string, count: number) =>
  text(
    `${visibleLine(branch)} is now at ${commit}${count > 0 ? `, with ${plural(count, 'new commit')}` : ''}.`,
    `${visibleLine(branch)} は ${commit} になりました${count > 0 ? `（新しいコミット ${count} 件）` : ''}。`,
  );

export const onlyOnBranch = (branch: string, id: string) =>
  text(
    `The changes are only on ${visibleLine(branch)}: the working tree and the current branch are as they were. \`duckgate undo ${id}\` takes them back.`,
    `変更は ${visibleLine(branch)} にだけ入っています。作業ツリーと今のブランチはそのままです。\`duckgate undo ${id}\` で元に戻せます。`,
  );

export const goOnFromBranch = (branch: string) =>
  text(
    `You are on ${visibleLine(branch)}, with its files, and can go on there. For other work, switch back to the person's branch first.`,
    `いまは ${visibleLine(branch)} にいて、そのまま作業を続けられます。別の作業に移るときは、先にユーザーのブランチに戻ってください。`,
  );

export const takesBackCommits = (branch: string, to: string) =>
  to === ''
    ? text(`This removes the branch ${visibleLine(branch)}.`, `ブランチ ${visibleLine(branch)} を削除します。`)
    : text(
        `This takes ${visibleLine(branch)} back to ${to.slice(0, 10)}.`,
        `${visibleLine(branch)} を ${to.slice(0, 10)} に戻します。`,
      );

export const commitsStay = text(
  'These commits have been pushed, built on or checked out, so I leave them. `git revert` takes them back.',
  'このコミットは push 済みか、上にコミットが重ねられたか、チェックアウト中のため、元に戻しません。取り消すには `git revert` を使ってください。',
);

export const draftProblems = {
  useSubmit({ message = '<message>', branch }: { message?: string; branch?: string }) {
    const call = JSON.stringify({ summary: '<what you changed, and why>', message, branch });
    return problem(
      'use_submit',
      `In this draft, \`submit\` makes the commit and its branch, with the same yes as the review. When the work is finished, call it with ${call}`,
      `この下書きでは、レビューの承認と同時に \`submit\` がコミットとブランチを作ります。作業を終えたら ${call} で呼び出してください。`,
    );
  },
  needsNewBranch: (current: string | undefined) =>
    problem(
      current === undefined ? 'detached_head' : 'protected_branch',
      `${current === undefined ? 'No branch is checked out' : `${quoted(current)} is a protected branch, and takes no commit`}. Call \`submit\` again with "branch": "<new branch>".`,
      `${current === undefined ? 'いまはどのブランチにもいません' : `${quoted(current)} は保護されたブランチなので、コミットできません`}。"branch": "<新しいブランチ>" を付けて、もう一度 \`submit\` を呼び出してください。`,
    ),
  branchExists: (branch: string) =>
    problem(
      'already_exists',
      `The branch ${quoted(branch)} exists, and is not this task's. Give "branch" another name.`,
      `ブランチ ${quoted(branch)} はすでにあり、このタスクのものではありません。"branch" に別の名前を指定してください。`,
    ),
  branchInUse: (branch: string) =>
    problem(
      'already_exists',
      `Another worktree has the branch ${quoted(branch)} checked out, or is rebasing or bisecting it. Submit again once it has left that branch, or give "branch" another name.`,
      `ブランチ ${quoted(branch)} は、別の worktree でチェックアウトされているか、rebase や bisect の途中です。その worktree がブランチを離れてから提出し直すか、"branch" に別の名前を指定してください。`,
    ),
  branchMovedOn: (branch: string) =>
    problem(
      'conflict',
      `${quoted(branch)} has moved on. Rebase onto ${quoted(`person/${branch}`)} or merge it, and submit again.`,
      `${quoted(branch)} が先に進んでいます。${quoted(`person/${branch}`)} に rebase するかマージしてから、もう一度提出してください。`,
    ),
  baseDropped: (commit: string) =>
    problem(
      'conflict',
      `The draft builds on ${commit}, which the person has since undone or dropped. Move its commits off that, with \`git rebase --onto person/BRANCH ${commit}\`, and submit again.`,
      `下書きの土台の ${commit} は、ユーザーが取り消したか破棄したコミットです。\`git rebase --onto person/BRANCH ${commit}\` でコミットを移してから、もう一度提出してください。`,
    ),
  nothingToCommit: () =>
    problem(
      'nothing_to_commit',
      'The draft would change nothing in git: it has no commit, or its files are ignored, left out or committed already. Without "message" and "branch", only its files land.',
      'この下書きには、git に記録する変更がありません（コミットがないか、ファイルが無視対象・除外対象・コミット済みです）。"message" と "branch" を外すと、ファイルだけを反映します。',
    ),
  nothingCommitted: (branch: string) =>
    problem(
      'nothing_to_commit',
      `You are on ${quoted(branch)}, where only commits land. Commit first or give a "message", or switch back to the person's branch.`,
      `いまいる ${quoted(branch)} に反映できるのはコミットだけです。先にコミットするか "message" を指定するか、ユーザーのブランチに戻ってください。`,
    ),
  unfinished(operation: string) {
    const end = operation === 'bisect' ? 'bisect reset' : `${operation} --continue`;
    return problem(
      'git_unfinished',
      `A ${operation} is under way in the draft. Finish it with \`git ${end}\` or abort it, and submit again.`,
      `下書きで ${operation} が進行中です。\`git ${end}\` で完了するか中止してから、もう一度提出してください。`,
    );
  },
  keepsNoCommits: () =>
    problem(
      'task_state',
      "This draft keeps no commits, so it cannot merge. That takes a top task's draft, `git_history: true` and a sandbox.",
      'この下書きにはコミットが残らないため、マージできません。マージには、最上位タスクの下書きと `git_history: true`、サンドボックスが必要です。',
    ),
  mergeLandsWhole: (draft: string) =>
    problem(
      'git_unfinished',
      `The draft holds a merge, which can only land or go whole. Nothing has changed. \`duckgate draft discard ${draft}\` drops it.`,
      `この下書きにはマージが入っているため、反映も破棄も全体でしかできません。何も変更していません。取りやめる場合は \`duckgate draft discard ${draft}\` を実行してください。`,
    ),
  pushWithSubmit: () =>
    problem(
      'use_submit',
      'Your commits have not been reviewed yet. `submit` with "push": true lands and pushes them, with one yes.',
      'コミットはまだレビューされていません。"push": true を付けて `submit` を呼び出すと、1 回の承認で反映と push を行います。',
    ),
  commitDiffers: () =>
    problem(
      'stale',
      'The branch, the remote or the uncommitted edits have changed since the review, so the commits would not be what was shown. Nothing landed, and the draft is kept: `submit` it again.',
      'レビューのあとでブランチ、リモート、または未コミットの変更が変わったため、表示した内容どおりのコミットになりません。何も反映せず、下書きは残しています。もう一度 `submit` を呼び出してください。',
    ),
};
