import type { ReviewCheck } from '../base/question.ts';
import { plural, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What the agent and the person are told of checks, and of the test runs that a stage goes by.

const named = (commands: readonly string[]) => someOf(commands.map((line) => `\`${visibleLine(line)}\``));

export const wouldAsk = text(
  'The policy asks about this command, so it is not run as a check.',
  'このコマンドはポリシーで確認が必要なため、チェックとしては実行しません。',
);

export const mendOrSubmitDespite = text(
  'A check failed, so the person was not asked. Mend it and `submit` again. If it cannot or should not pass, submit with `despite_checks: true` and say why in the summary.',
  'チェックが失敗したため、ユーザーにはまだ確認していません。直してから、もう一度 `submit` を呼んでください。通せない場合や通す必要がない場合は、理由を summary に書き、`despite_checks: true` を付けて提出してください。',
);

export function checkLine({ command, exitCode, current }: ReviewCheck): Text {
  const result =
    exitCode === undefined ? text('did not finish', '完了せず') : text(`exit ${exitCode}`, `終了コード ${exitCode}`);
  const when = current ? text('on this very draft', 'この下書きで実行') : text('out of date', '以前の状態で実行');
  const shown = visibleLine(command);
  return text(`${shown} → ${result.en} (${when.en})`, `${shown} → ${result.ja}（${when.ja}）`);
}

export const riskNoChecks = text(
  'No check has run on the draft as it is now. The policy can list some under `checks`.',
  '今の状態の下書きでは、チェックを実行していません。チェックはポリシーの `checks` で指定できます。',
);

export function riskNotRun(commands: readonly string[]): Text {
  const some = named(commands);
  return text(`Not run on the draft as it is now: ${some.en}.`, `今の状態の下書きでは実行していません: ${some.ja}`);
}

export function riskFailedChecks(checks: readonly ReviewCheck[]): Text | undefined {
  const failed = checks.flatMap(({ command, exitCode, current }) => (current && exitCode !== 0 ? command : []));
  if (failed.length === 0) return undefined;
  const some = named(failed);
  return text(`On this very draft, this failed: ${some.en}.`, `この下書きで失敗しているチェックがあります: ${some.ja}`);
}

export const tickOutdated = text(
  'A check was shown as passed, and is out of date now: the files that it ran on have changed.',
  '成功と表示したチェックは、その後ファイルが変わったため、以前の状態での結果になっています。',
);

export function riskPatched(folders: readonly string[]): Text {
  const some = someOf(folders.map(visibleLine), 3);
  return text(
    `In the working copy, something other than an install changed ${some.en}. That does not land, so a check may end otherwise on your files.`,
    `作業コピーの ${some.ja} を、インストール以外のコマンドが変更しています。この変更は反映されないため、お手元ではチェックの結果が変わる場合があります。`,
  );
}

export const checkedWhole = text(
  'The checks ran on the whole draft, not on this part of it.',
  'チェックは下書き全体に対して実行したもので、選んだ部分だけでは確かめていません。',
);

export const otherCommands = (count: number) =>
  text(`${plural(count, 'other command')}`, `チェック以外のコマンド ${count} 件`);

export const checksChange = (_from: unknown, to = '') =>
  text(
    `The checks become: ${visibleLine(to) || 'none'}.`,
    `チェックが次のようになります: ${visibleLine(to) || 'なし'}`,
  );

export const runNotCounted = (command: string) =>
  text(
    `This run is no evidence for the next stage. Only \`${command}\` alone at the project root counts: no pipe, && or ||.`,
    `この実行は、次のステージの実績には数えません。数えるのは、ルートで \`${command}\` を単独で（パイプや &&、|| なしで）実行した場合だけです。`,
  );
