import { text } from '../base/text.ts';

export const runNotCounted = (command: string) =>
  text(
    `This run is no evidence for the next stage. Only \`${command}\` alone at the project root counts: no pipe, && or ||.`,
    `この実行は、次のステージの実績には数えません。数えるのは、ルートで \`${command}\` を単独で（パイプや &&、|| なしで）実行した場合だけです。`,
  );
