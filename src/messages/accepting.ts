import { text } from '../base/text.ts';

// Accepting a policy, and what holds until then.

export const policyUnaccepted = (file: string) =>
  text(
    `${file} has not been accepted on this machine yet, so it allows nothing. Ask the person to read it and run \`duckgate policy accept\`.`,
    `${file} はこのマシンでまだ承認されていないため、何も許可されていません。ユーザーに内容を確認してもらい、\`duckgate policy accept\` を実行してもらってください。`,
  );

export const editsUnaccepted = (file: string) =>
  text(
    `${file} has edits that are not accepted yet. Review them with \`duckgate policy accept\` first.`,
    `${file} に未承認の変更があります。先に \`duckgate policy accept\` で確認してください。`,
  );

export const editsWouldAllow = text(
  'The policy file has edits that the person has not accepted yet (`duckgate policy accept`).',
  'なお、ポリシーファイルには未承認の変更があります（`duckgate policy accept`）。',
);

export const acceptSummary = (file: string, first: boolean) =>
  first
    ? text(`May I start using the policy in ${file}?`, `${file} のポリシーを使い始めてもいいですか？`)
    : text(
        `${file} has changed. May I use the new version?`,
        `${file} が変更されました。新しい内容を使ってもいいですか？`,
      );

export const acceptScope = text(
  'Every agent in this project, from now on.',
  'これ以降、このプロジェクトのすべてのエージェントに適用されます。',
);
