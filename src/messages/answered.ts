import { plural, someOf, type Text, text } from '../base/text.ts';

// The page's words for what comes of an answer.

export const ENDED = {
  sent: text('Your answer is on its way.', '回答を送りました。'),
  unknown: text(
    "I lost the reply to your answer. I'll tell you how it ended once I can reach Duckgate.",
    '回答への応答が届きませんでした。Duckgate につながりしだい、結果をお知らせします。',
  ),
  notArrived: text(
    'Your answer did not arrive. The question is still waiting.',
    '回答は届いていませんでした。確認はまだ返事待ちです。',
  ),
  sentBack: text('Sent back.', '差し戻しました。'),
  withdrawn: text(
    'The draft has changed, so this review is withdrawn. Nothing was applied.',
    '下書きが変わったため、このレビューは取り下げられました。何も反映していません。',
  ),
  undone: text('You undid this.', 'この反映は元に戻しました。'),
  partlyUndone: text(
    'You undid this, but for the files that had changed since.',
    'この反映は、あとから変更されたファイルを除いて元に戻しました。',
  ),
  saved: text('I saved it in the policy.', 'ポリシーにも保存しました。'),
  dismiss: text('Dismiss', '閉じる'),
};

export const notApplied = (draft: string, role: string) =>
  text(`I could not apply the draft ${draft} of ${role}.`, `${role} の下書き ${draft} を反映できませんでした。`);

export const applied = (files: number) =>
  files === 0
    ? text('Done. No file of the review was applied.', '完了しました。レビューのファイルは反映していません。')
    : text(`Applied ${plural(files, 'file')}.`, `${files} ファイルを反映しました。`);

export const committedOn = (branch: string) =>
  text(
    `Committed on the new branch ${branch}. Your files are as they were.`,
    `新しいブランチ ${branch} にコミットしました。手元のファイルは変わっていません。`,
  );

const labelled = (what: Text, subject: Text) => text(`${what.en}: ${subject.en}`, `${what.ja}: ${subject.ja}`);
export const andThen = (first: Text, next: Text | undefined) =>
  next ? text(`${first.en.replace(/\.$/, '')}. ${next.en}`, `${first.ja.replace(/。$/, '')}。${next.ja}`) : first;

export const stillRunning = (subject: Text) => labelled(text('Going ahead', '進めています'), subject);
export const finished = (subject: Text, exitCode: number | undefined) =>
  labelled(
    exitCode
      ? text(`Ended with exit code ${exitCode}`, `終了コード ${exitCode} で終わりました`)
      : text('Done', '完了しました'),
    subject,
  );
export const askedAgain = text(
  'It ran, and I asked about what it changed.',
  '実行しました。変更された内容について、続けて確認しています。',
);
export const cutOff = (subject: Text) =>
  labelled(
    text("The agent's server stopped before this was finished", '終わる前に、エージェントのサーバーが停止しました'),
    subject,
  );

const UNFINISHED = {
  declined: text('Declined', '見送りました'),
  expired: text('Expired', '期限が切れました'),
  withdrawn: text('Withdrawn', '取り下げられました'),
  denied: text('Not done', '実行しませんでした'),
  failed: text('Failed', '失敗しました'),
};

export const unfinished = (status: keyof typeof UNFINISHED, subject: Text, reason?: Text) =>
  andThen(labelled(UNFINISHED[status], subject), reason);

export const withGrant = (ending: Text, grant: Text | undefined) =>
  andThen(ending, grant && text(`I won't ask about ${grant.en}.`, `${grant.ja}は確認せずに行います。`));

export function changedSinceAsked(paths: readonly string[], isReview: boolean): Text {
  const some = someOf(paths, 3);
  return isReview
    ? text(
        `${some.en} changed after this was drawn up. A yes merges the draft with that, and applies nothing if the two conflict.`,
        `このレビューのあとで ${some.ja} が変更されています。反映するとその変更とマージし、競合したときは何も反映しません。`,
      )
    : text(
        `${some.en} changed after I asked, so a yes would do nothing. The agent would be told to look again.`,
        `確認を出したあとで ${some.ja} が変更されたため、許可しても実行されません。エージェントには読み直すよう伝えます。`,
      );
}
