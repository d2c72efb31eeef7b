import { compose, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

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
