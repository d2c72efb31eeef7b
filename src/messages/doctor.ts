import { plural, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { advice } from './client-doctor.ts';

export const policyValid = (file: string): Text => text(`${file} has no mistakes.`, `${file} に誤りはありません。`);
export const policyAccepted = text('You have accepted it as it is.', '今の内容で承認済みです。');

export const mendPolicy = text(
  'Mend the file, or run `duckgate init` if there is none yet.',
  'ファイルを直してください。まだ無い場合は `duckgate init` で作れます。',
);
export const acceptPolicy = text('Run `duckgate policy accept`.', '`duckgate policy accept` を実行してください。');
export const thenCheckAgain = text(
  'Once that is done, run `duckgate doctor` again.',
  '対応が済んだら、もう一度 `duckgate doctor` を実行してください。',
);

export const policyEdited = advice(
  text(
    'The file has changed since you accepted it. For now, a call must pass both versions.',
    '承認したあとでファイルが変わっています。今は、新旧どちらでも許可される操作だけが通ります。',
  ),
  acceptPolicy,
);

export const asksNothing = advice(
  text(
    'The mode is trusted: whatever the policy allows runs without a question.',
    'trusted モードです。ポリシーで許可された操作は、確認なしで実行されます。',
  ),
  text('To be asked, run `duckgate mode standard`.', '確認が必要なら `duckgate mode standard` を実行してください。'),
);

export function keptTools(tools: readonly string[]) {
  const some = someOf(tools.map(visibleLine));
  return advice(
    text(
      `client_tools lets these run unjudged and unlogged: ${some.en}.`,
      `client_tools にある次のツールは、判定も記録もされずに動きます: ${some.ja}`,
    ),
    text('Take out any that you do not need.', '必要のないものは外してください。'),
  );
}

export const storeWorks = (folder: string, rows: number): Text =>
  text(
    `The records in ${folder} can be written, and the log is intact (${plural(rows, 'row')}).`,
    `${folder} に記録を残せます。ログ（${rows} 件）にも問題はありません。`,
  );

export const logBroken = (row: number) =>
  advice(
    text(`The log was changed or cut at row ${row}.`, `ログの ${row} 件目が書き換えられたか、削除されています。`),
    text(
      'See `duckgate log verify`, and restore the state folder from a backup.',
      '`duckgate log verify` で確認して、状態フォルダーをバックアップから戻してください。',
    ),
  );

export const sandboxOff = advice(
  text(
    'The policy says `sandbox: off`, so what a command does is neither confined nor judged.',
    'ポリシーが `sandbox: off` なので、コマンドは隔離されず、変更内容も判定されません。',
  ),
  text('Unless this machine is a throwaway, remove that line.', '使い捨ての環境でなければ、その行を削除してください。'),
);

export const acceptAfterwards = text(
  'Once that is done, run `duckgate policy accept`.',
  '直したら、`duckgate policy accept` を実行してください。',
);

export const endpointsSet = (names: readonly string[]): Text =>
  text(
    `I see nothing amiss in ${someOf(names).en}. I started and called nothing.`,
    `次の設定に問題は見当たりません（起動や接続は試していません）: ${someOf(names).ja}`,
  );

export const variablesUnset = (owner: string, names: readonly string[]) =>
  advice(
    text(
      `${owner} uses variables that are not set here: ${someOf(names).en}.`,
      `${owner} で使う環境変数が、ここでは設定されていません: ${someOf(names).ja}`,
    ),
    text('Set them where you start the client.', 'クライアントを起動する環境で設定してください。'),
  );

export const programMissing = (owner: string, command = '') =>
  advice(
    text(
      `I cannot find ${visibleLine(command)}, the program of ${owner}.`,
      `${owner} のプログラム ${visibleLine(command)} が見つかりません。`,
    ),
    text(
      'Install it outside the project, or give its full path.',
      'プロジェクトの外にインストールするか、フルパスで指定してください。',
    ),
  );

export const fixLabel = text('Fix:', '対処:');

export function verdict(failures: number, warnings: number): Text {
  if (failures > 0) {
    return text(
      `I found ${plural(failures, 'thing')} to mend before you can rely on the gate.`,
      `安心して使う前に、直しておきたい点が ${failures} 件あります。`,
    );
  }
  if (warnings === 0)
    return text('All good. I found no way around the gate.', '問題ありません。抜け道は見つかりませんでした。');
  return text(
    `Nothing is broken, but do look at the ${plural(warnings, 'warning')} above.`,
    `壊れている箇所はありません。上の注意 ${warnings} 件だけ、目を通してみてください。`,
  );
}

export const gitIsOld = (version: string, needed: string) => ({
  message: text(
    `This is git ${version}. Merging, and hooks outside the sandbox, need git ${needed} or later.`,
    `git のバージョンは ${version} です。マージと、サンドボックス外でのフックの実行には ${needed} 以降が必要です。`,
  ),
  fix: text('Update git.', 'git を更新してください。'),
});
