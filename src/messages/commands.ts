import type { Answer } from '../base/question.ts';
import { plural, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What the person's own commands reply.

export function acknowledge(choice: Answer['choice'], grant: Text | undefined): Text {
  if (choice === 'no') return text("Understood. I won't do it.", 'わかりました。やめておきますね。');
  if (choice === 'save')
    return text(
      "Thanks. I'll go ahead, and save it in the policy.",
      'ありがとうございます。ポリシーにも保存して進めますね。',
    );
  if (choice === 'yes' || !grant) return text("Thanks. I'll go ahead.", 'ありがとうございます。進めますね。');
  return text(
    `Thanks. I'll go ahead, and won't ask about ${visibleLine(grant.en)}.`,
    `ありがとうございます。進めますね。${visibleLine(grant.ja)}は確認せずに行います。`,
  );
}

export const noSuchRefusal = (id: string) =>
  text(
    `I remember no refusal with the id ${id}. \`duckgate reopen\` lists them.`,
    `${id} という見送りの記録はありません。一覧は \`duckgate reopen\` で見られます。`,
  );
export const reopened = (id: string) =>
  text(
    `The no to ${id} is lifted. The agent may ask again.`,
    `${id} の見送りを取り消しました。エージェントはもう一度確認できます。`,
  );
export const noRefusals = text('No refusal is in force.', '有効な見送りはありません。');
export const noGrants = text('No grant is in force.', 'まとめて許可しているものはありません。');
export const noSuchGrant = (id: string) =>
  text(
    `There is no grant ${id}. \`duckgate grants\` lists them.`,
    `${id} という許可はありません。一覧は \`duckgate grants\` で見られます。`,
  );
export const revoked = (id: string) =>
  text(
    `Grant ${id} is revoked. I'll ask again from now on.`,
    `${id} の許可を取り消しました。次からはまた確認しますね。`,
  );
export const nothingPending = text('Nothing is waiting for you.', '返事待ちの確認はありません。');

export const confirmAccept = text('Accept it?', '承認しますか？');
export const alreadyAccepted = (file: string) =>
  text(`${file} is accepted already.`, `${file} はすでに承認されています。`);
export const policyAccepted = (file: string) =>
  text(
    `Accepted ${file}. It counts from now on, for running servers too.`,
    `${file} を承認しました。起動中のサーバーにもすぐ反映されます。`,
  );

export const checkUsage = text(
  'Name a call, such as: duckgate check fs_read \'{"path": ".env"}\'. With --json, calls can come on standard input.',
  '呼び出しを指定してください（例：duckgate check fs_read \'{"path": ".env"}\'）。--json を付けると標準入力から読み込みます。',
);

export const badCall = (detail: string) =>
  text(
    `I can't read that call (${detail}). It is JSON: {"tool": "fs_read", "args": {"path": "a.txt"}}.`,
    `呼び出しを読み取れません（${detail}）。{"tool": "fs_read", "args": {"path": "a.txt"}} のような JSON にしてください。`,
  );

const MODES = {
  strict: text('I ask about everything, reads included.', '読み取りも含め、すべて確認します。'),
  standard: text('I ask before anything risky.', 'リスクのある操作の前に確認します。'),
  draft: text(
    'I work in a draft without asking, and you review it once. Until then your files do not change.',
    '確認なしで下書きの上で作業し、最後にまとめてレビューしてもらいます。それまでファイルは変わりません。',
  ),
  trusted: text('I ask nothing. The policy still holds.', '確認はしません。ポリシーの制限はそのまま有効です。'),
};
export const modeIs = (mode: keyof typeof MODES) =>
  text(`Mode: ${mode}. ${MODES[mode].en}`, `モードは ${mode} です。${MODES[mode].ja}`);

export const idOrTask = text(
  'Give an id or --task, and not both.',
  'ID と --task は、どちらか一方だけ指定してください。',
);
export const confirmUndo = text('Shall I undo it, as shown above?', '上のとおり元に戻しますか？');
export const undone = (files: readonly string[], ids: readonly string[]) => {
  const some = someOf(files.length > 0 ? files : ids);
  return text(`Undone: ${some.en}.`, `${some.ja} を元に戻しました。`);
};

export const STATUSES = {
  asked: text('asked', '確認中'),
  answered: text('answered', '回答'),
  started: text('started', '開始'),
  done: text('done', '完了'),
  declined: text('declined', '見送り'),
  expired: text('expired', '期限切れ'),
  denied: text('denied', '拒否'),
  failed: text('failed', '失敗'),
  withdrawn: text('withdrawn', '取り下げ'),
};

export const logEmpty = text('The log has nothing like that yet.', '該当する記録はまだありません。');
export const badLimit = (value: string) =>
  text(
    `--limit takes a number from 1, not "${value}".`,
    `--limit には 1 以上の整数を指定してください（"${value}" は使えません）。`,
  );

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
