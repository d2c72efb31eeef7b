import { about, named, plural, sentences, type Text, text } from '../base/text.ts';

// Fetching and merging, and the files that a merge or a switch brings in.

export const askFetch = (remote: string) =>
  text(`May I fetch what is new on ${remote}?`, `${remote} の最新の状態を取得（fetch）してもいいですか？`);
export const riskLogsIn = text(
  'Git connects with your login, as it does for you.',
  'いつもと同じように、あなたの認証情報で git が接続します。',
);
export const fetchScope = (url: string) =>
  text(
    `Only git's record of the branches at ${url}. Your files and your own branches stay as they are.`,
    `更新するのは ${url} のリモート追跡ブランチだけです。手元のファイルとブランチは変わりません。`,
  );
export function fetched(remote: string, moved: readonly string[]): Text {
  const some = named(moved, 20);
  return moved.length === 0
    ? text(`Fetched ${remote}. Nothing is new.`, `${remote} を取得しました。新しいコミットはありません。`)
    : text(
        `Fetched ${remote}. New commits on: ${some.en}.`,
        `${remote} を取得しました。更新されたブランチ: ${some.ja}`,
      );
}
export const remoteBranches = about(
  (names) => `Its branches, for "ref": ${names}.`,
  (names) => `"ref" に指定できるブランチ: ${names}`,
  20,
);

export const riskLeftAlone = about(
  (names) =>
    `${names} changes in git too, but on disk I leave protected files and submodules to you. \`git restore PATH\` or \`git submodule update\` then takes the new version.`,
  (names) =>
    `${names} も git の上では変わりますが、保護されたファイルとサブモジュールは、手元では書き換えません。新しい内容にするには、あとで \`git restore PATH\` か \`git submodule update\` を実行してください。`,
);
export const riskDeniedFiles = about(
  (names) => `It also changes ${names}, which the agent may not read.`,
  (names) => `エージェントには読めないファイル（${names}）も変わります。`,
);
export const noteLeftAlone = text('stays as it is; left to you', '手元では書き換えません');
export const noteDenied = text('changes; denied, so not shown', '変更あり。禁止されたファイルのため内容は非表示');
export function leftAlone(count: number, readable: readonly string[]): Text {
  const some = named(readable);
  const which = readable.length > 0 ? text(` (${some.en})`, `（${some.ja}）`) : text('', '');
  return text(
    `Left as it was on disk, for the person to update: ${plural(count, 'protected file or submodule')}${which.en}.`,
    `保護されたファイルやサブモジュール ${count} 件${which.ja}は書き換えていません。更新はユーザーにお願いしてください。`,
  );
}
export const hiddenFileInTheWay = text(
  'A file that this role may not read is in the way: it has uncommitted work, or needs a git filter. No call can mend that, so ask the person to do this in git.',
  'このロールでは読めないファイルに、未コミットの変更があるか、git のフィルターが必要です。ツールでは解決できないため、ユーザーに git での操作をお願いしてください。',
);
export const deniedFilesNeedPerson = text(
  'This would change files that the policy denies, which takes a yes from the person, and nobody is asked in this mode.',
  'ポリシーで禁止されたファイルも変わるため、ユーザーの承認が必要です。このモードでは確認できません。',
);

export const askMerge = (ref: string, branch: string) =>
  text(`May I merge ${ref} into ${branch}?`, `${ref} を ${branch} にマージしてもいいですか？`);
export const noteCommits = text('the commits that it brings', '取り込むコミット');
export const riskConflicts = about(
  (names) => `There are conflicts in ${names}. The agent will resolve them.`,
  (names) => `${names} でコンフリクトが起きます。解決はエージェントが行います。`,
);
export const riskStopsHalfway = text(
  'Your files hold conflict markers until that is committed. `git merge --abort` takes the merge back.',
  'コミットされるまで、ファイルにコンフリクトマーカーが残ります。`git merge --abort` で取り消せます。',
);
export const mergeScope = (files: number) =>
  text(
    `${plural(files, 'file')} and the current branch, on this machine only. \`duckgate undo\` does not cover it.`,
    `このマシンの ${files} ファイルと今のブランチが変わります。\`duckgate undo\` では戻せません。`,
  );

export const mergedAlready = (ref: string, branch: string) =>
  text(`${branch} has all of ${ref} already.`, `${ref} の内容は、すでに ${branch} に入っています。`);
export const merged = (ref: string, branch: string, commit: string) =>
  text(
    `Merged ${ref}. ${branch} is now at ${commit}.`,
    `${ref} をマージしました。${branch} は ${commit} になりました。`,
  );
export const mergeBegun = (ref: string) =>
  text(`The merge of ${ref} is under way.`, `${ref} のマージを始めました。まだ完了していません。`);
export const resolveConflicts = about(
  (names) =>
    `Conflicts: ${names}. Edit each until it is right; between the markers, your side comes first. A file with no markers is binary, or one side moved or deleted it: keep, change or delete it.`,
  (names) =>
    `コンフリクト: ${names}。それぞれ正しい内容に編集してください（マーカーの前半が自分側です）。マーカーのないファイルは、バイナリか、片方で移動または削除されたものです。残す、書き換える、削除する、のいずれかを選んでください。`,
  50,
);
export function commitFinishesMerge(message: string): Text {
  const call = JSON.stringify({ operation: 'commit', message, purpose: '<why>' });
  return text(
    `To finish the merge, call \`git\` with ${call}`,
    `マージを完了するには、\`git\` を ${call} で呼び出してください。`,
  );
}
export const mergeUnderWay = (ref: string) => text(`A merge of ${ref} is under way.`, `${ref} のマージの途中です。`);
export function riskFinishesMerge(ref: string, conflicts: readonly string[]): Text {
  const some = named(conflicts);
  return sentences(
    text(`The commit finishes a merge of ${ref}.`, `このコミットで ${ref} のマージが完了します。`),
    conflicts.length > 0 &&
      text(
        `Please look at how the conflicts in ${some.en} were resolved.`,
        `${some.ja} のコンフリクトの解決内容を確認してください。`,
      ),
  );
}

export const noteMergeBrings = text('all that the merge changes', 'マージで変わるファイル');
