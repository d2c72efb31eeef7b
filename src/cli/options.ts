import { LANGUAGES, text } from '../base/text.ts';
import { MODES } from '../policy/names.ts';
import type { OptionSpecs } from '../terminal/command.ts';

/** Every command takes these. */
export const GLOBAL_OPTIONS: OptionSpecs = {
  '--root <folder>': text(
    'the project (default: the nearest folder upward with duckgate.yaml)',
    'プロジェクト（既定：duckgate.yaml がある最寄りの親フォルダー）',
  ),
  '--policy <file>': text('another policy file', '別のポリシーファイルを使う'),
  '--lang <language>': { ...text('the language of messages', 'メッセージの言語'), choices: LANGUAGES },
  '-y, --yes': text('confirm without a prompt', '確認を省略する'),
};

export const JSON_OPTION: OptionSpecs = { '--json': text('print JSON, and nothing else', 'JSON だけを出力する') };
export const ROLE_OPTION: OptionSpecs = {
  '--role <role>': text('the role to act in (default: worker)', 'ロール（既定：worker）'),
};
export const MODE_OPTION: OptionSpecs = {
  '--mode <mode>': { ...text("override the policy's mode", 'ポリシーのモードを上書きする'), choices: MODES },
};
export const TRUST_OPTION: OptionSpecs = {
  '--trust-policy': text(
    'accept the file as it is now, for this process only (for CI)',
    '今のファイルをこのプロセスに限り承認する（CI 向け）',
  ),
};
