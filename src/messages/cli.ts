import { text } from '../base/text.ts';

export const HELP = {
  program: text(
    'Duckgate stands between an AI coding agent and your machine, and asks you before anything risky.',
    'Duckgate は AI コーディングエージェントとあなたのマシンの間に立ち、リスクのある操作の前に確認します。',
  ),
  root: text(
    'the project (default: the nearest folder upward with duckgate.yaml)',
    'プロジェクト（既定：duckgate.yaml がある最寄りの親フォルダー）',
  ),
  policy: text('another policy file', '別のポリシーファイルを使う'),
  lang: text('the language of messages', 'メッセージの言語'),
  yes: text('confirm without a prompt', '確認を省略する'),
  json: text('print JSON, and nothing else', 'JSON だけを出力する'),
  role: text('the role to act in (default: worker)', 'ロール（既定：worker）'),
  mode: text("override the policy's mode", 'ポリシーのモードを上書きする'),
  trustPolicy: text(
    'accept the file as it is now, for this process only (for CI)',
    '今のファイルをこのプロセスに限り承認する（CI 向け）',
  ),
  help: text('show this help', 'このヘルプを表示する'),
  version: text('show the version', 'バージョンを表示する'),
  demo: text(
    'watch a scripted agent meet the gate, on a scratch project',
    '一時的なプロジェクトで、台本どおりのエージェントとゲートを試す',
  ),
  completion: text('print a completion script for your shell', 'シェル用の補完スクリプトを出力する'),
  serve: text(
    'serve MCP on standard input and output; this is what a client runs',
    '標準入出力で MCP を提供する（クライアントが起動するコマンド）',
  ),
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
