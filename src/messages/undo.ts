import { compose, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// The words of undo, in the terminal and on the page.

export const idOrTask = text(
  'Give an id or --task, and not both.',
  'ID と --task は、どちらか一方だけ指定してください。',
);
export const confirmUndo = text('Shall I undo it, as shown above?', '上のとおり元に戻しますか？');
export const undone = (files: readonly string[], ids: readonly string[]) => {
  const some = someOf(files.length > 0 ? files : ids);
  return text(`Undone: ${some.en}.`, `${some.ja} を元に戻しました。`);
};

export const nothingToUndo = text('There is nothing to undo.', '元に戻せる変更はありません。');

export const nothingToUndoFor = (id: string) =>
  text(
    `${id} has no change to undo: it changed nothing, is undone already, or is too old. \`duckgate log\` lists the ids.`,
    `${id} には元に戻せる変更がありません（変更なし・取り消し済み・保存期間切れのいずれかです）。ID は \`duckgate log\` で確認できます。`,
  );

/** `target` is what follows `duckgate undo`. */
export function changedSince(paths: readonly string[], target: string) {
  const some = someOf(paths);
  return text(
    `${some.en} ${paths.length === 1 ? 'has' : 'have'} been changed since, so I left everything as it is. Undo later changes first, or undo the rest with \`duckgate undo ${target} --skip-changed\`, which saves the old content beside each such file.`,
    `${some.ja} はその後に変更されているため、何も戻していません。あとの変更から順に戻すか、\`duckgate undo ${target} --skip-changed\` でほかのファイルだけを戻してください（変更されたファイルの元の内容は、その隣に保存します）。`,
  );
}

export function undoSkips(paths: readonly string[]) {
  const some = someOf(paths, 20);
  return text(
    `Left as it is, since it was changed afterwards: ${some.en}. Any old content goes beside it, as *.saved.`,
    `あとから変更されているため、そのままにします: ${some.ja}。元の内容があれば、隣に *.saved として保存します。`,
  );
}

export const UNDO = {
  call: text('Undo…', '元に戻す…'),
  task: text('Undo the task…', 'タスクごと元に戻す…'),
  question: text('Shall I undo this?', '元に戻しますか？'),
  hint: text('This is what would change.', '元に戻すと、次のように変わります。'),
  cancel: text('Leave it', 'そのままにする'),
  confirm: text('Undo', '元に戻す'),
  confirmRest: text('Undo the rest', 'ほかのファイルを元に戻す'),
  done: text('Undone, as previewed.', 'プレビューのとおり元に戻しました。'),
};
export function undoMovedOn(paths: readonly string[]): Text {
  const { en, ja } = compose((language) => (paths.length > 0 ? ` (${someOf(paths)[language]})` : ''));
  return text(
    `More has changed since this preview${en}, so I undid nothing. Open it again to see what would change now.`,
    `プレビューのあとに変更があったため${ja}、何も戻していません。開き直して、最新の内容を確認してください。`,
  );
}

// What an undo does not take back.

export const willStay = text('This will stay as it is:', '次のものは元に戻りません。');

const naming = (label: Text) => (items: Text) => compose((language) => label[language] + visibleLine(items[language]));

export const output = naming(
  text('Build output and installed packages: ', 'ビルドの出力やインストールしたパッケージ：'),
);
export const outputRemoved = naming(text('Build output that was removed: ', '削除されたビルドの出力：'));
export const installs = naming(
  text(
    'The installed dependencies. To bring them in step, run: ',
    'インストール済みの依存パッケージ。そろえるには、次を実行してください：',
  ),
);
export const git = naming(text('Commits, pushes and pull requests: ', 'コミット、push、プルリクエスト：'));
export const committed = naming(
  text(
    'The commits that hold these files, so git will show the undo as a new change: ',
    'これらのファイルを含むコミット（git には、元に戻したことが新しい変更として表示されます）：',
  ),
);
export const hosts = naming(text('Whatever was done at these hosts: ', '次の接続先で行われたこと：'));
export const unconfined = naming(
  text(
    'Whatever these commands changed, as they ran with no sandbox: ',
    'サンドボックスなしで実行したコマンドによる変更：',
  ),
);
export const draft = naming(text('What is still in the draft: ', '下書きに残っている変更：'));
export const jobs = naming(text('Jobs that still run: ', '実行中のジョブ：'));
