import { about, plural, someOf, text } from '../base/text.ts';

// The questions about reading and changing files.

export const askCreate = (path: string) => text(`May I create ${path}?`, `${path} を作成してもいいですか？`);
export const askEdit = (path: string) => text(`May I edit ${path}?`, `${path} を編集してもいいですか？`);
export const askDelete = (path: string) => text(`May I delete ${path}?`, `${path} を削除してもいいですか？`);
export const askMove = (from: string, to: string) =>
  text(`May I move ${from} to ${to}?`, `${from} を ${to} に移動してもいいですか？`);

export const askChange = (paths: readonly string[]) => {
  const some = someOf(paths, 3);
  return text(
    `May I change ${paths.length} files (${some.en})?`,
    `${paths.length} 個のファイル（${some.ja}）を変更してもいいですか？`,
  );
};

export const askRead = (path: string) => text(`May I read ${path}?`, `${path} を読んでもいいですか？`);
export const askList = (path: string) => text(`May I look at what is in ${path}?`, `${path} の中を見てもいいですか？`);
export const askSearch = (path: string) => text(`May I search ${path}?`, `${path} の中を検索してもいいですか？`);
export const seenByModel = text(
  "What I see is sent to the agent's model.",
  '見た内容はエージェントのモデルに送られます。',
);
export const readOnlyScope = (path: string) =>
  text(`Only ${path}. Nothing is changed.`, `${path} だけです。何も変更しません。`);

export const changeScope = (files: number, folders: readonly string[], added: number, removed: number) => {
  const where = someOf(folders, 3);
  return text(
    `${plural(files, 'file')} in ${where.en} (+${added} −${removed} lines). \`duckgate undo\` takes it back.`,
    `${where.ja} の ${files} ファイル（+${added} −${removed} 行）。\`duckgate undo\` で元に戻せます。`,
  );
};

export const riskNewFile = text(
  'Adds new content that other code or tools may pick up.',
  '新しい内容が加わり、ほかのコードやツールから読み込まれる可能性があります。',
);
export const riskEdit = text(
  'Code that relies on the current content may behave differently.',
  '今の内容に依存しているコードの動作が変わるかもしれません。',
);
export const riskGone = text(
  'Whatever refers to the old path will no longer find it.',
  '元のパスを参照している箇所が動かなくなるかもしれません。',
);
export function riskDeletes(paths: readonly string[]) {
  const some = someOf(paths, 10);
  return text(
    `Deletes ${some.en}. Whatever refers to ${paths.length === 1 ? 'it' : 'them'} may break.`,
    `${some.ja} を削除します。参照している箇所が動かなくなるかもしれません。`,
  );
}
export const riskRemovesLines = (count: number) =>
  text(`Deletes ${plural(count, 'line')}.`, `${count} 行を削除します。`);

export const riskUncommitted = about(
  (some) => `Overwrites uncommitted work in ${some}.`,
  (some) => `${some} のコミットされていない内容を上書きします。`,
  3,
);
export const riskActsLater = about(
  (some) => `Other programs act on ${some} later, outside any sandbox. Please read this one closely.`,
  (some) => `${some} は、あとで別のプログラムがサンドボックスの外で使うファイルです。内容をよく確認してください。`,
  3,
);
export const riskExecutable = about(
  (some) => `Makes ${some} executable.`,
  (some) => `${some} を実行可能にします。`,
  3,
);
export const riskSecret = about(
  (some) => `${some} seems to hold a secret (a key or a token), which could get published.`,
  (some) => `${some} に鍵やトークンらしきものが含まれています。公開されてしまうおそれがあります。`,
  3,
);

export const riskUnscanned = (count: number) =>
  text(
    `I looked for secrets in the first ${count} files only.`,
    `秘密の情報が含まれていないかは、最初の ${count} ファイルだけ調べました。`,
  );

export const noteNew = text('new file', '新規');
export const noteDeleted = text('deleted', '削除');
export const noteNewFolder = text('new folder', '新しいフォルダー');
export const noteDeletedFolder = text('folder deleted', 'フォルダーを削除');
export const noteMoved = (from: string) => text(`moved from ${from}`, `${from} から移動`);
export const noteMode = (from: string, to: string) => text(`mode ${from} → ${to}`, `モード ${from} → ${to}`);
export const noteLink = (target: string) => text(`symlink to ${target}`, `${target} へのシンボリックリンク`);
export const noteBinary = (from: number, to: number) =>
  text(`binary, ${from} → ${to} bytes`, `バイナリ、${from} → ${to} バイト`);
export const noteEncoding = (from: string, to: string) =>
  text(`encoding ${from} → ${to}`, `文字コード ${from} → ${to}`);
