import { someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What the person is told after answering a review.

export const keptForNow = (draft: string) =>
  text(
    `Understood. Nothing was applied. The draft is kept for the agent to revise; \`duckgate draft discard ${draft}\` throws it away.`,
    `わかりました。何も反映していません。下書きはエージェントが直せるように残してあります。不要なら \`duckgate draft discard ${draft}\` で破棄できます。`,
  );

export const notLanded = (draft: string) =>
  text(`The draft ${draft} has not landed, and is kept.`, `下書き ${draft} は反映されず、そのまま残っています。`);

export function conflictsWithYours(draft: string, paths: readonly string[]): Text {
  const some = someOf(paths.map(visibleLine), 20);
  const rest = `\`duckgate draft discard ${draft} --only PATH\``;
  return text(
    `Nothing landed: I could not merge the draft with later changes to ${some.en} in your files. Have the agent resolve that and submit, or keep your version with ${rest} and apply the rest.`,
    `何も反映していません。${some.ja} は手元でも変更されていて、下書きとマージできませんでした。エージェントに解決して提出してもらうか、${rest} で手元の版を残してから、残りを反映してください。`,
  );
}

export const landedThereMeanwhile = (draft: string, agent: string) =>
  text(
    `The draft ${draft} of ${visibleLine(agent)} has landed there meanwhile.`,
    `その間に、${visibleLine(agent)} の下書き ${draft} が同じファイルに反映されています。`,
  );

export const changedWhileLooking = text(
  'The draft changed, or was submitted, while you were looking at it, so your answer was not used. Please look again.',
  'ご覧になっている間に下書きが変更または提出されたため、今の回答は使っていません。もう一度確認してください。',
);

export function changedSinceShown(draft: string, paths: readonly string[]): Text {
  const some = someOf(paths.map(visibleLine), 50);
  return text(
    `Nothing landed: since you were last shown this draft, it has changed at ${some.en}. Look at it again with \`duckgate draft show ${draft}\`.`,
    `何も反映していません。最後に表示したあと、下書きの ${some.ja} が変わっています。\`duckgate draft show ${draft}\` でもう一度確認してください。`,
  );
}

export const lookAgain = (draft: string) =>
  text(
    `Nothing landed. Look at it again with \`duckgate draft show ${draft}\`.`,
    `何も反映していません。\`duckgate draft show ${draft}\` でもう一度確認してください。`,
  );

export const liesOnAnother = (draft: string, base: string) =>
  text(
    `The draft ${draft} is a subtask's, and builds on the draft ${base}. Apply that one first, or let the planner accept this one into it.`,
    `下書き ${draft} はサブタスクのもので、下書き ${base} を前提にしています。先にそちらを反映するか、プランナーが承認して取り込むのを待ってください。`,
  );

export const answeredEarlier = (draft: string) =>
  text(`The draft ${draft} had an answer waiting to be carried out.`, `下書き ${draft} に、未処理の回答がありました。`);

export const discardDenied = (draft: string) =>
  text(
    `To apply the rest, first take out what is denied: \`duckgate draft discard ${draft} --only PATH\`.`,
    `残りを反映するには、先に \`duckgate draft discard ${draft} --only PATH\` で、拒否されたファイルを外してください。`,
  );
