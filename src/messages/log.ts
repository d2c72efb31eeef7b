import { plural, text } from '../base/text.ts';

// The words of `duckgate log`.

export const STEPS = {
  asked: text('asked', '確認中'),
  answered: text('answered', '回答'),
  started: text('started', '開始'),
};

export const logEmpty = text('The log has nothing like that yet.', '該当する記録はまだありません。');
export const badLimit = (value: string) =>
  text(
    `--limit takes a number from 1, not "${value}".`,
    `--limit には 1 以上の整数を指定してください（"${value}" は使えません）。`,
  );

export const noRows = text('The log has no rows yet.', 'ログはまだ空です。');

export const logIntact = (rows: number, head: string) =>
  text(
    `The log is intact: ${plural(rows, 'row')}.\nHead: ${head}\nKeep that hash elsewhere; \`duckgate log verify --head HASH\` then also exposes a log that was rewritten whole.`,
    `ログに改変はありません（${rows} 行）。\n先頭ハッシュ：${head}\nこのハッシュを別の場所に控えておくと、\`duckgate log verify --head HASH\` でログ全体の書き換えも検出できます。`,
  );

export const logBroken = (row: number) =>
  text(
    `Row ${row} of the log was changed or removed. The rows before it are intact; compare the rest with a backup or an export.`,
    `ログの ${row} 行目が変更または削除されています。それより前は無事です。以降はバックアップやエクスポートと照らし合わせてください。`,
  );

export const headMissing = text(
  'The log does not hold that hash: it was rewritten or cut short since, or the hash is from another project.',
  'そのハッシュはログに含まれていません。ログが書き換えられたか、切り詰められたか、別のプロジェクトのハッシュです。',
);
