import { errorMessage, Problem, problem } from '../base/problem.ts';
import { type Text, text } from '../base/text.ts';

function nextStep(cause: string): Text {
  if (/full|ENOSPC|EDQUOT|I\/O/i.test(cause)) {
    return text(
      'The disk may be full. Free some space and try again.',
      'ディスクがいっぱいのようです。空きを作ってから、もう一度お試しください。',
    );
  }
  if (/malformed|not a database|corrupt|no such (table|column)/i.test(cause)) {
    return text(
      'The records are damaged; I left them as they are. Restore that folder from a backup, or move it aside and run `duckgate policy accept`.',
      '記録が壊れています（ファイルには手を付けていません）。フォルダーをバックアップから戻すか、別の場所へ移して `duckgate policy accept` を実行してください。',
    );
  }
  if (/locked|busy/i.test(cause)) {
    return text(
      'Another program is holding them. Try again in a moment.',
      'ほかのプログラムが使用中です。少し待ってから、もう一度お試しください。',
    );
  }
  return text(
    'Check that the folder can be written, or set DUCKGATE_STATE_DIR to one that can.',
    'フォルダーに書き込めるか確認するか、DUCKGATE_STATE_DIR で別の場所を指定してください。',
  );
}

export function storeUnavailable(folder: string, error: unknown): Problem {
  if (error instanceof Problem) return error;
  const cause = errorMessage(error);
  const next = nextStep(cause);
  return new Problem(
    'store_unavailable',
    text(
      `I can't keep my records in ${folder} (${cause}), and I do nothing that I cannot record. ${next.en}`,
      `${folder} に記録を残せません（${cause}）。記録できない操作は行わないことにしています。${next.ja}`,
    ),
    { cause: error },
  );
}

export const storeTooNew = (folder: string) =>
  problem(
    'store_unavailable',
    `The records in ${folder} were written by a newer Duckgate. Update this one; I left them as they are.`,
    `${folder} の記録は、より新しい Duckgate で作られています。Duckgate を更新してください（記録には手を付けていません）。`,
  );
