import { plural, sentences, someOf, type Text, text } from '../base/text.ts';

// The questions about git and pull requests, and what the agent is told afterwards.

const READINGS = {
  status: text('which files have changed', '変更のあるファイル'),
  diff: text('the diff', '差分'),
  log: text('the recent commits', '最近のコミット'),
  show: text('a commit', 'コミットの内容'),
};

export const askToSee = (operation: keyof typeof READINGS) =>
  text(`May I look at ${READINGS[operation].en} in git?`, `git で${READINGS[operation].ja}を見てもいいですか？`);
export const readingScope = text(
  'Only files that this role may read. Nothing is changed.',
  'このロールで読めるファイルだけです。何も変更しません。',
);
export const onBranch = (branch: string, upstream: string) =>
  text(
    `On branch ${branch}${upstream && `, following ${upstream}`}.`,
    `ブランチ: ${branch}${upstream && `（上流: ${upstream}）`}`,
  );
export const onNoBranch = (commit: string) =>
  text(`On no branch, at ${commit}.`, `どのブランチにもいません（${commit}）。`);
export const noCommits = text('There are no commits to show.', '表示できるコミットはありません。');
export const otherBranches = (names: readonly string[]) => {
  const some = someOf(names, 20);
  return text(`Other branches: ${some.en}.`, `ほかのブランチ: ${some.ja}`);
};
export const noChanges = text('No file that you may read has changed.', '読めるファイルに変更はありません。');
export const othersNotShown = text(
  'Files that this role may not read are left out.',
  'このロールでは読めないファイルは省いています。',
);
export const changedInNested = (paths: readonly string[]) => {
  const some = someOf(paths, 10);
  return text(
    `Changed inside a submodule or a nested repository, where only the person can commit: ${some.en}.`,
    `サブモジュールまたは入れ子のリポジトリの中に変更があります（コミットはユーザーにお願いしてください）: ${some.ja}`,
  );
};
export const contentNotShown = (paths: readonly string[]) => {
  const some = someOf(paths, 20);
  return text(
    `Changed, but not shown (too many, or perhaps moved since to a place that this role may not read): ${some.en}.`,
    `変更はありますが表示していません（多すぎる、またはその後に読めない場所へ移動された可能性があります）: ${some.ja}`,
  );
};
export const notShown = (paths: readonly string[]) => {
  const some = someOf(paths, 20);
  return text(
    `Changed, but not shown (too large, too many, or stored through a git filter): ${some.en}.`,
    `変更はありますが表示していません（大きすぎる、多すぎる、または git フィルターの対象）: ${some.ja}`,
  );
};
export const olderCommits = (ref: string) =>
  text(
    `For older commits, call again with ref "${ref}".`,
    `これより前のコミットは、ref に "${ref}" を指定すると見られます。`,
  );

export const askNewBranch = (name: string) =>
  text(`May I create the branch ${name} and switch to it?`, `ブランチ ${name} を作って、切り替えてもいいですか？`);
export const askSwitch = (name: string) =>
  text(`May I switch to the branch ${name}?`, `ブランチ ${name} に切り替えてもいいですか？`);
export const riskYourBranch = (name: string) =>
  text(
    `Your own next commits here will go to ${name} too.`,
    `このフォルダーでの今後のコミットは、ご自身のものも ${name} に入ります。`,
  );
export const branchScope = (files: number, from: string) =>
  sentences(
    files === 0
      ? text('No file changes.', 'ファイルは変わりません。')
      : text(`${plural(files, 'file')} will change.`, `${files} ファイルの内容が変わります。`),
    text(`Switching back to ${from} takes it back.`, `${from} に切り替えれば元に戻ります。`),
  );
export const nowOnBranch = (name: string, isNew: boolean) =>
  isNew
    ? text(`Created the branch ${name} and switched to it.`, `ブランチ ${name} を作って、切り替えました。`)
    : text(`Now on the branch ${name}.`, `ブランチ ${name} にいます。`);

export const riskHooks = (hooks: readonly string[], run: boolean) => {
  const some = someOf(hooks);
  return run
    ? text(
        `Runs git hooks (${some.en}) outside the sandbox. They may run code that the agent wrote.`,
        `git フック（${some.ja}）をサンドボックスの外で実行します。エージェントが書いたコードが動く可能性があります。`,
      )
    : text(
        `Skips git hooks (${some.en}), so their checks will not run.`,
        `git フック（${some.ja}）は実行しないため、そのチェックは行われません。`,
      );
};

export const askCommit = (files: number, branch: string) =>
  text(
    `May I commit ${plural(files, 'file')} to ${branch}?`,
    `${files} ファイルを ${branch} にコミットしてもいいですか？`,
  );
export const riskHistory = text(
  'This content becomes part of the history, and goes out with the next push.',
  'この内容は履歴に残り、次のプッシュで送られます。',
);
export const riskNotAgents = (paths: readonly string[]) => {
  const some = someOf(paths, 3);
  return text(
    `Includes changes that the agent did not make, in ${some.en}. They may be your own unfinished work.`,
    `エージェント以外による変更（${some.ja}）が含まれています。作業途中のものでないか確認してください。`,
  );
};
export const noteNotAgents = text('not changed by the agent', 'エージェントの変更ではありません');
export const notePartlyAgents = text('also changed by someone else', 'エージェント以外の変更も含みます');
export const noteMessage = text('commit message', 'コミットメッセージ');
export const commitScope = (branch: string) =>
  text(
    `One commit on ${branch}, on this machine only. Your files and other staged work stay as they are.`,
    `このマシンの ${branch} にコミットを 1 つ追加します。ファイルや、ほかにステージ済みの変更はそのままです。`,
  );
export const committed = (commit: string, branch: string, paths: readonly string[]) => {
  const some = someOf(paths, 20);
  if (paths.length === 0)
    return text(`Committed ${commit} to ${branch}.`, `${branch} にコミットしました（${commit}）。`);
  return text(
    `Committed ${commit} to ${branch}: ${some.en}.`,
    `${branch} にコミットしました（${commit}）: ${some.ja}。`,
  );
};
export const leftUncommitted = (paths: readonly string[]) => {
  const some = someOf(paths, 10);
  return text(
    `Left for the person, as this role may not write them: ${some.en}.`,
    `このロールでは書き込めないため、次のファイルはコミットしていません: ${some.ja}。`,
  );
};
export const riskLeftForYou = (paths: readonly string[]) => {
  const some = someOf(paths, 5);
  return text(
    `Leaves out ${some.en}, which only a command may change, and none of the agent's did. If it belongs with this work, as a lock file does with its manifest, please commit it yourself before a push.`,
    `${some.ja} にも変更がありますが、コマンド経由でしか変更できないファイルで、エージェントのコマンドによる変更でもないため、このコミットには入りません。ロックファイルなど、この変更と一緒に必要なものは、プッシュの前にご自身でコミットしてください。`,
  );
};
export const leftForPerson = (paths: readonly string[]) => {
  const some = someOf(paths, 10);
  return text(
    `Left for the person to commit, as only a command may change them, and none of yours did: ${some.en}. Tell them before you push.`,
    `次のファイルはコマンド経由でしか変更できず、あなたのコマンドによる変更でもないため、コミットしていません: ${some.ja}。プッシュの前に、ユーザーにコミットをお願いしてください。`,
  );
};
export const leftForOtherTask = (paths: readonly string[]) => {
  const some = someOf(paths, 10);
  return text(
    `Left out, as another task that is still running changed them: ${some.en}.`,
    `実行中の別のタスクが変更したため、次のファイルはコミットに入れていません: ${some.ja}。`,
  );
};
export const installNotChosen = (paths: readonly string[]) => {
  const some = someOf(paths, 10);
  return text(
    `Not among the paths, and still uncommitted after an install: ${some.en}.`,
    `インストールで変わった次のファイルは、指定されていないため未コミットのままです: ${some.ja}。`,
  );
};
export const indexBehind = text(
  'Another git held the index, so the status may still list these files. `git add` on them puts that right.',
  '別の git がインデックスを使っていたため、これらのファイルが変更ありと表示されることがあります。`git add` すると直ります。',
);
export const commitNotRecorded = text(
  'I could not note this commit in my records, so its CI result will not count toward a stage.',
  'このコミットを記録できなかったため、CI の結果はステージの実績に数えられません。',
);

export const askPush = (count: number, branch: string, remote: string) =>
  count === 0
    ? text(
        `May I push ${branch} to ${remote}? It has no new commits.`,
        `${branch} を ${remote} にプッシュしてもいいですか？新しいコミットはありません。`,
      )
    : text(
        `May I push ${plural(count, 'commit')} on ${branch} to ${remote}?`,
        `${branch} の ${count} 件のコミットを ${remote} にプッシュしてもいいですか？`,
      );
export const riskPublished = text(
  'Others will be able to see this, and it may start CI. I cannot take it back.',
  'ほかの人から見えるようになり、CI が動くこともあります。あとから取り消すことはできません。',
);
export const notInPush = (paths: readonly string[], inDraft: boolean) => {
  const some = someOf(paths, 5);
  return inDraft
    ? text(
        `This task's changes to ${some.en} are still in its draft, so they are not part of this push.`,
        `${some.ja} へのこのタスクの変更はまだ下書きの中にあるため、このプッシュには含まれません。`,
      )
    : text(
        `This task's changes to ${some.en} are not committed, so they are not part of this push.`,
        `${some.ja} へのこのタスクの変更はコミットされていないため、このプッシュには含まれません。`,
      );
};
export const riskUnreadableFiles = (count: number) =>
  text(
    `These commits also touch ${plural(count, 'file')} that the agent may not read. Please check that nothing secret goes out.`,
    `エージェントには読めないファイルの変更が ${count} 件含まれています。秘密の情報がないか確認してください。`,
  );
export const noteNotThroughGate = text('not committed by the agent', 'エージェントのコミットではありません');
export const noteOlderCommits = (count: number, command: string) =>
  text(
    `and ${plural(count, 'older commit')}: see \`${command}\``,
    `ほかに古いコミットが ${count} 件あります（\`${command}\` で確認できます）`,
  );
export const pushScope = (branch: string, isNew: boolean, urls: readonly string[]) =>
  text(
    `Only the ${isNew ? 'new ' : ''}branch ${branch} at ${urls.join(', ')}. Nothing there is overwritten.`,
    `${urls.join('、')} の${isNew ? '新しい' : ''}ブランチ ${branch} だけです。リモートの履歴は上書きしません。`,
  );
export const pushed = (commit: string, branch: string, remote: string, sent: boolean) =>
  sent
    ? text(
        `Pushed ${branch} to ${remote}, up to ${commit}.`,
        `${branch} を ${commit} まで ${remote} にプッシュしました。`,
      )
    : text(
        `${branch} on ${remote} is at ${commit} already.`,
        `${remote} の ${branch} は、すでに ${commit} になっています。`,
      );

export function askPullRequest(branch: string, base: string | undefined, draft: boolean): Text {
  return text(
    `May I open a ${draft ? 'draft ' : ''}pull request from ${branch} into ${base ?? 'the default branch'}?`,
    `${branch} から${base ? ` ${base} ` : 'デフォルトブランチ'}へ、${draft ? '下書きの' : ''}プルリクエストを作成してもいいですか？`,
  );
}
export const riskInYourName = text(
  'It is posted in your name, people may be notified, and CI may start. It can be closed, but not taken back.',
  'あなたの名前で投稿され、通知が届いたり CI が動いたりします。閉じることはできますが、なかったことにはできません。',
);
export const pullRequestScope = (place: string, commit: string) =>
  text(
    `One pull request on ${place}, at commit ${commit}. Nothing is merged.`,
    `${place} にプルリクエストを 1 件作ります（コミット ${commit}）。マージはしません。`,
  );
export const pullRequestOpen = (number: number, url: string, existed: boolean) =>
  existed
    ? text(
        `Pull request #${number} is open for this branch already, so I left it as it is: ${url}`,
        `このブランチのプルリクエスト #${number} はすでにあるので、そのままにしました: ${url}`,
      )
    : text(`Opened pull request #${number}: ${url}`, `プルリクエスト #${number} を作成しました: ${url}`);
export const riskSecretInText = text(
  'The text seems to hold a secret (a key or a token).',
  '文章に、鍵やトークンらしきものが含まれています。',
);
export const cutShort = text(
  'It is cut here. To see the rest, call again with narrower "paths".',
  'ここで省略しました。続きは "paths" で対象を絞って呼び出してください。',
);
