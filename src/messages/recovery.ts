import { errorMessage, Problem } from '../base/problem.ts';
import { someOf, text, verbatim } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// A change that was cut short, and files that had to be set aside.

export function cannotRollBack(id: string, error: unknown): Problem {
  // The store's own failure says what to do, and recovery goes on by itself once that is done.
  if (error instanceof Problem && error.code === 'store_unavailable') return error;
  const cause = error instanceof Problem ? error.text : verbatim(errorMessage(error));
  return new Problem(
    'recovery_failed',
    text(
      `The change ${id} was cut short, and I could not take it back, so it may be half applied. ${cause.en} Reading still works, but I change no file until this is settled. \`duckgate doctor\` tells the person how.`,
      `変更 ${id} が途中で止まり、元に戻せていません。一部だけ反映されているおそれがあります。${cause.ja}読み取りはできますが、解決するまでファイルは変更しません。対処方法は \`duckgate doctor\` で確認できます。`,
    ),
    { cause: error },
  );
}

export function savedBeside(paths: readonly string[]) {
  const names = someOf(paths.map(visibleLine));
  return text(
    `A file was saved while I was replacing it. That file stays as it now is, and its other version is in ${names.en}: the person should compare the two.`,
    `置き換えている最中に保存されたファイルがあります。そのファイルは今の内容のままにして、もう一方の内容を ${names.ja} に残しました。見比べて確認してください。`,
  );
}

export const wayOut = text(
  'Mend that cause and run `duckgate recover`. Or run `duckgate recover --as-is` to go on with the files as they are.',
  '原因を取り除いてから `duckgate recover` を実行してください。今のファイルの状態のまま続けるなら `duckgate recover --as-is` です。',
);

export const nothingUnfinished = text('No change is half applied.', '途中で止まっている変更はありません。');

export const confirmAsIs = text(
  'Shall I give up taking it back, and leave the files as they are?',
  '元に戻すのはあきらめて、ファイルを今のままにしますか？',
);

export function abandoned(folders: readonly string[]) {
  const names = someOf(folders);
  return text(
    `The files stay as they are; check them with \`git status\`. What was replaced is in the folders named ${names.en} near them, as *.old. Delete those when you are done.`,
    `ファイルは今のままにしました。\`git status\` で確認してください。置き換え前の内容は、近くにある ${names.ja} というフォルダーに *.old として残っています。確認が済んだら削除してください。`,
  );
}

export const errorsNoted = (file: string) => ({
  message: text(
    `I went on after an error within the last day, and noted it in ${file}.`,
    `この 1 日の間に、エラーが起きたまま処理を続けたことがあります。内容は ${file} に記録しました。`,
  ),
  fix: text(
    'Read its last lines. It can be deleted.',
    '末尾の数行を確認してください。このファイルは削除してかまいません。',
  ),
});
