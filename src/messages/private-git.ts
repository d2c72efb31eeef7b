import { plural, sentences, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

export const snapshotMessage = text(
  'The files that commands may see\n\nDuckgate made this commit for its sandbox. `git_history: true` shows the real ones.\n',
  'コマンドから見えるファイル\n\nこのコミットは Duckgate がサンドボックス用に作ったものです。実際のコミットは `git_history: true` で見られます。\n',
);

export const placeholder = text(
  'Duckgate does not show this content to commands.',
  'Duckgate は、この内容をコマンドに見せません。',
);

export function filesLeftOut(paths: readonly string[]): Text {
  const names = someOf(paths.map(visibleLine));
  return text(
    `Git in the sandbox does not track these files, for their size: ${names.en}.`,
    `次のファイルは容量の上限を超えるため、サンドボックス内の git では追跡していません: ${names.ja}。`,
  );
}

export const historyCut = (commits: number): Text =>
  text(
    `The history is large, so git in the sandbox has only the newest ${plural(commits, 'commit')}, and no branch or tag that is older. The \`git\` tool reaches the rest.`,
    `履歴が大きいため、サンドボックス内の git には新しいほうから ${commits} 件のコミットだけがあり、それより古いブランチやタグはありません。残りは \`git\` ツールで見られます。`,
  );

export const partialClone = text(
  'This is a partial clone. Git in the sandbox shows a placeholder for content that had not been fetched.',
  'このリポジトリは部分クローンです。未取得だった内容は、サンドボックス内の git では代わりの 1 行で表示されます。',
);

const oneCommitInstead = text(
  'It has one commit of the current files instead. The `git` tool shows the real history.',
  '代わりに、現在のファイルを収めたコミットが 1 つだけあります。実際の履歴は `git` ツールで見られます。',
);

export const historyTooLarge = (megabytes: number): Text =>
  sentences(
    text(
      `Git in the sandbox has no history, as the newest commit alone takes more than ${megabytes} MB.`,
      `最新のコミットだけで ${megabytes} MB を超えるため、サンドボックス内の git には履歴がありません。`,
    ),
    oneCommitInstead,
  );

export const historyAboveProject = sentences(
  text(
    'Git in this sandbox has no history, as the project is a subfolder of its repository.',
    'プロジェクトがリポジトリのサブフォルダにあるため、このサンドボックス内の git には履歴がありません。',
  ),
  oneCommitInstead,
);

export const historyUnreadable = (cause: string): Text =>
  sentences(
    text(
      `Git in the sandbox has no history, as it could not be read (${visibleLine(cause)}). The clone may lack some of its objects.`,
      `履歴を読み取れなかったため（${visibleLine(cause)}）、サンドボックス内の git には履歴がありません。クローンに一部のオブジェクトがないのかもしれません。`,
    ),
    oneCommitInstead,
  );

export const noRepository = (cause: string): Text =>
  text(
    `The sandbox's git repository could not be made (${visibleLine(cause)}), so a check that calls git may have failed, or passed without checking anything. Run the command again; if this stays, see whether \`git status\` works in the project.`,
    `サンドボックス用の git リポジトリを作れませんでした（${visibleLine(cause)}）。git を使うチェックは、失敗したり、何も調べずに通ったりした可能性があります。もう一度実行し、直らなければ、プロジェクトで \`git status\` が動くか確かめてください。`,
  );

export const stashLastsForTask = text(
  "This stash is kept for this task's commands only, not in the real repository. Run `git stash pop` before the task ends.",
  'この stash はこのタスクのコマンド専用で、実際のリポジトリには入りません。タスクが終わる前に `git stash pop` で戻してください。',
);

export const commitsDoNotLast = text(
  'This command made a commit or moved HEAD, and that does not last here: only its changes to files count. Commits last in the draft of a top task, under `git_history: true`.',
  'このコマンドはコミットを作るか HEAD を動かしましたが、ここでは残りません。残るのはファイルへの変更だけです。コミットが残るのは、`git_history: true` のもとでの最上位タスクの下書きです。',
);

export const personMovedOn = (branch: string): Text =>
  branch === ''
    ? text(
        'The person has moved on to another commit. Your files stand still.',
        'ユーザーは別のコミットに移りました。手元のファイルはそのままです。',
      )
    : text(
        `The person has moved on. Your files stand still; their branch is \`person/${visibleLine(branch)}\`, to rebase onto or merge.`,
        `ユーザーの作業が先に進みました。手元のファイルはそのままです。取り込むには \`person/${visibleLine(branch)}\` に rebase するかマージしてください。`,
      );

export const builtAnew = text(
  'Your repository held a version of a file that this role may no longer see, so it was built anew, without your commits and stashes. The edits in your files stand.',
  'このロールが見られなくなったファイルの内容がリポジトリに入っていたため、作り直しました。コミットと stash は残っていません。ファイルへの編集はそのままです。',
);

export const unstaged = text(
  'What you had staged could not be kept, so your index was reset to `HEAD`. That changed none of your files. Stage again what you still need, and check any commit that you have just made.',
  'ステージしていた内容を引き継げなかったため、インデックスを `HEAD` の状態に戻しました。これによるファイルの変更はありません。必要なものをステージし直し、直前にコミットしていれば、その内容も確かめてください。',
);
