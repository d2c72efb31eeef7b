import { problem } from '../base/problem.ts';
import { compose, lines, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What a machine says about the hub that it has joined.

export const badHubUrl = () =>
  problem(
    'bad_url',
    "A hub's address is https://HOST, or http:// on loopback, with an optional port and nothing after it.",
    'ハブのアドレスは https://ホスト名 の形（ループバックなら http:// も可）で指定してください。ポート番号は付けられますが、パスなどは付けられません。',
  );

export const badHubToken = () =>
  problem(
    'no_token',
    "I need a machine's token: on standard input for `hub join`, or in DUCKGATE_HUB_TOKEN beside DUCKGATE_HUB. Make one at the hub with `duckgate hub token --machine NAME`.",
    'マシン用のトークンが必要です。`hub join` には標準入力で、DUCKGATE_HUB を使う場合は DUCKGATE_HUB_TOKEN で渡してください。トークンはハブ側の `duckgate hub token --machine 名前` で作れます。',
  );

export const badMembership = (file: string) =>
  problem(
    'settings_invalid',
    `I cannot read ${file}. Run \`duckgate hub join URL\` again, or \`duckgate hub leave\`.`,
    `${file} を読み取れません。\`duckgate hub join URL\` をやり直すか、\`duckgate hub leave\` を実行してください。`,
  );

export const hubUnreachable = (url: string, cause: string) =>
  problem(
    'unreachable',
    `I cannot reach the hub at ${url} (${cause}). Check that it is running, and that this is its address.`,
    `ハブ（${url}）につながりません（${cause}）。ハブが動いているか、アドレスが正しいかを確認してください。`,
  );

export const hubNonsense = (url: string) =>
  problem(
    'unreachable',
    `The reply from ${url} is not a hub's. Check the address, and that both sides run the same Duckgate.`,
    `${url} の応答をハブのものとして読み取れません。アドレスと、双方の Duckgate のバージョンを確認してください。`,
  );

export const tokenRefused = (url: string) =>
  problem(
    'bad_token',
    `The hub at ${url} does not take this as a machine's token; it may be revoked. Make one with \`duckgate hub token --machine NAME\`, and join with that.`,
    `ハブ（${url}）がこのトークンをマシン用として受け付けません。取り消されたのかもしれません。\`duckgate hub token --machine 名前\` で作り直して、参加し直してください。`,
  );

export const hubRejected = (url: string, status: number) =>
  text(
    `The hub at ${url} would not take this (HTTP ${status}). Only the policy's other channels can answer it.`,
    `ハブ（${url}）に受け付けてもらえませんでした（HTTP ${status}）。ポリシーにあるほかのチャネルからしか答えられません。`,
  );

export const tooLargeForHub = text(
  "This question is larger than the 4 MB that a hub takes, so it was not sent. Only the policy's other channels can answer it.",
  'この確認はハブの上限（4 MB）を超えるため、送りませんでした。ポリシーにあるほかのチャネルからしか答えられません。',
);

export const unfitForHub = text(
  "This question has a name too long, or too many hunks, for a hub, so it was not sent. Only the policy's other channels can answer it.",
  'この確認は名前が長すぎるか変更箇所が多すぎるため、ハブには送りませんでした。ポリシーにあるほかのチャネルからしか答えられません。',
);

/** Why an answer from the hub did not count. */
export const REFUSALS = {
  unknown: text('The answer is for no request of this project.', 'このプロジェクトにない確認への回答です。'),
  digest: text(
    'The answer is for another question or another machine: its digest differs.',
    'ダイジェストが一致しません。別の確認か、別のマシンへの回答です。',
  ),
  malformed: text('The answer is not one that a hub may give.', 'ハブからは受け付けられない形の回答です。'),
  notShared: text('This request cannot be answered at the hub.', 'この確認にはハブから答えられません。'),
  late: text('The request had ended before the answer came.', '回答が届く前に、この確認は終わっていました。'),
  replayed: text('The answer came again after it had been dealt with.', '処理済みの回答がもう一度届きました。'),
};

export const pendingAtHub = (id: string) =>
  text(
    `Not done yet: waiting for the person's answer. They can answer at their Duckgate hub. Tell them so, then call \`wait\` with id "${id}". It runs by itself on a yes.`,
    `まだ実行していません。ユーザーの返事を待っています。Duckgate のハブで答えられます。そのことを伝えてから、id "${id}" で \`wait\` を呼んでください。承認されれば自動で実行されます。`,
  );

export const answerAtHub = (summary: Text) =>
  lines(
    compose((language) => visibleLine(summary[language])),
    text("I'm waiting for your answer at the hub.", 'ハブでのお返事を待っています。'),
  );
