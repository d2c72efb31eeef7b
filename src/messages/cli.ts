import { text } from '../base/text.ts';

export const HELP = {
  program: text(
    'Duckgate stands between an AI coding agent and your machine, and asks you before anything risky.',
    'Duckgate は AI コーディングエージェントとあなたのマシンの間に立ち、リスクのある操作の前に確認します。',
  ),
  help: text('show this help', 'このヘルプを表示する'),
  version: text('show the version', 'バージョンを表示する'),
};

export const HELP_TITLES: Record<string, string> = {
  'Usage:': '使い方:',
  'Options:': 'オプション:',
  'Global Options:': '共通オプション:',
  'Commands:': 'コマンド:',
  'Arguments:': '引数:',
};

export const usageMistake = (detail: string) =>
  text(
    `I could not follow that (${detail}). --help shows the way.`,
    `指定を読み取れませんでした（${detail}）。使い方は --help で確認できます。`,
  );

export const needsYes = text(
  'There is no terminal to ask in, so I changed nothing. Run it again with --yes to confirm.',
  '確認に使えるターミナルがないため、何も変更していません。よければ --yes を付けて実行してください。',
);

export const leftAsIs = text("All right, I'll leave it as it is.", 'わかりました。そのままにしておきます。');

export const crashed = (cause: string) =>
  text(`Something went wrong inside Duckgate (${cause}).`, `Duckgate の内部で問題が起きました（${cause}）。`);
