import { plural, type Text, text } from '../base/text.ts';

const percent = (share: number) => `${Math.floor(share * 1000 + 1e-6) / 10}%`;
/** Rounded down, so that it never shows a goal as reached before it is. */
const tenths = (days: number) => Math.floor(days * 10) / 10;

export const noStages = (file: string) =>
  text(
    `${file} has no stages, so all that it lists is unlocked. A \`stages:\` list lets permissions grow step by step.`,
    `${file} にはステージがなく、書かれた権限はすべて有効です。\`stages:\` を書くと、権限を段階的に広げられます。`,
  );
export const whereWeAre = (stage: string, days: number) =>
  text(
    `We are at the ${stage} stage, and have been for ${plural(tenths(days), 'day')}.`,
    `今は ${stage} ステージです（${tenths(days)} 日経過）。`,
  );
export const showingAccepted = (file: string) =>
  text(
    `${file} has edits that are not accepted. This goes by the accepted policy.`,
    `${file} に未承認の変更があります。ここでは承認済みの内容を表示しています。`,
  );
export const toReach = (stage: string) => text(`To reach ${stage}:`, `${stage} に進むための実績:`);
export const noConditions = (stage: string) =>
  text(`The ${stage} stage asks for no evidence.`, `${stage} ステージに必要な実績はありません。`);
export const sinceWeCame = text('Since we came to this stage:', 'このステージに入ってからの成績:');

export const CONDITION_NAMES = { days: text('Days', '日数'), tests: text('Tests', 'テスト'), ci: text('CI', 'CI') };
export const daysSoFar = (days: number, needed: number) =>
  text(`${tenths(days)} of ${plural(needed, 'day')}`, `${tenths(days)} / ${needed} 日`);
export function rateSoFar(count: number, passed: number, needed: { runs: number; pass_rate: number }): Text {
  const [rate, goal] = [count > 0 && percent(passed / count), percent(needed.pass_rate)];
  return text(
    `${count} of ${plural(needed.runs, 'run')}${rate ? `, ${rate} passed` : ''} (needs ${goal})`,
    `${count} / ${needed.runs} 回${rate ? `、成功率 ${rate}` : ''}（目標 ${goal}）`,
  );
}
export const whichTestsCount = (command: string) =>
  text(
    `I count \`${command}\` when an agent runs it alone. Runs on unchanged files count once.`,
    `エージェントが \`${command}\` を単独で実行した回を数えます。ファイルが同じままなら 1 回分です。`,
  );
export const whichCiCounts = text(
  'I count CI results of commits made through me, whoever pushed them.',
  'Duckgate 経由で作ったコミットの CI 結果を数えます（push は誰がしてもかまいません）。',
);
export const forgeUnavailable = (reason: string) =>
  text(`I could not get the CI results. ${reason}`, `CI の結果を取得できませんでした。${reason}`);

export const readyToPromote = (stage: string) =>
  text(
    `We are ready for ${stage}. When you like: \`duckgate stage promote\``,
    `${stage} に進む準備ができました。よければ \`duckgate stage promote\` をどうぞ。`,
  );
export const adviseDemote = (stage: string) =>
  text(
    `The pass rate has fallen below what brought us here. You may want to go back to ${stage} for now: \`duckgate stage demote\``,
    `成功率が、このステージの条件を下回っています。いったん ${stage} に戻すなら \`duckgate stage demote\` をどうぞ。`,
  );
export const atLastStage = (stage: string) =>
  text(
    `${stage} is the last stage: all is unlocked.`,
    `${stage} が最後のステージです。権限はすべて有効になっています。`,
  );
export const atFirstStage = (stage: string) =>
  text(
    `${stage} is the first stage, so there is none to go back to.`,
    `${stage} は最初のステージなので、これより前には戻れません。`,
  );

export const CHANGES = {
  gained: (stage: string) => text(`At ${stage}, this becomes possible:`, `${stage} でできるようになること:`),
  lost: (stage: string) => text(`At ${stage}, this ends:`, `${stage} では適用されなくなる許可:`),
  imposed: (stage: string) => text(`At ${stage}, this is forbidden:`, `${stage} で禁止されること:`),
  lifted: (stage: string) =>
    text(
      `At ${stage}, these denials are dropped. What is not allowed there stays impossible:`,
      `${stage} では外れる禁止事項（許可されていない操作は、引き続きできません）:`,
    ),
};
export const replayHeading = (count: number) =>
  text(
    `${plural(count, 'logged call')} would have gone otherwise:`,
    `記録のうち、結果が変わっていた呼び出し（${count} 件）:`,
  );
export const nothingWouldDiffer = text(
  'No call logged in this stage would have gone otherwise.',
  'このステージの記録に、結果が変わっていた呼び出しはありません。',
);
export const VERDICTS = { allow: text('allowed', '許可'), ask: text('asked', '確認'), deny: text('denied', '拒否') };
export const moreCalls = (count: number) =>
  text(`and ${count} more (--json lists all)`, `ほか ${count} 件（すべて見るには --json）`);

export const thinEvidence = (stage: string) =>
  text(
    `The evidence for ${stage} is not all in yet, so we stay where we are. To go on regardless, add --anyway; the log will say so.`,
    `${stage} に進む実績がまだそろっていないので、今のままにしました。それでも進める場合は --anyway を付けてください（記録に残ります）。`,
  );
export const goingAnyway = text(
  'The evidence is not all in. The log will say that we went on regardless.',
  '実績はまだそろっていません。そのまま進めたことを記録に残します。',
);
export const confirmPromote = (stage: string) => text(`Move on to ${stage}?`, `${stage} に進みますか？`);
export const confirmDemote = (stage: string) =>
  text(`Go back to ${stage}? Its evidence starts afresh.`, `${stage} に戻しますか？（実績は数え直しになります）`);
export const changedMeanwhile = (file: string) =>
  text(
    `${file} changed while you were reading, so I changed nothing. Please run the command again.`,
    `確認している間に ${file} が変わったため、何も変更していません。もう一度実行してください。`,
  );
export const nowAt = (stage: string) =>
  text(
    `We are now at the ${stage} stage, running servers too.`,
    `${stage} ステージになりました。起動中のサーバーにもすぐ反映されます。`,
  );
