import type { LineComment } from '../base/question.ts';
import { bullet, compose, lines, plural, someOf, type Text, text, verbatim } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What the person is asked about a draft, and what the agent is told of the answer.

const named = (paths: readonly string[], most = 10) => someOf(paths.map(visibleLine), most);

export const askReview = (files: number, added: number, removed: number) =>
  text(
    `May I apply my draft: ${plural(files, 'file')}, +${added} −${removed} lines?`,
    `下書き（${files} ファイル、+${added} −${removed} 行）を反映してもいいですか？`,
  );

export function reviewScope(draft: string, branch: string | undefined): Text {
  const whole = `\`duckgate draft show ${draft}\``;
  return branch === undefined
    ? text(
        `Your files change as shown, and \`duckgate undo\` takes that back. ${whole} has all of it.`,
        `ファイルを表示のとおりに変更します。\`duckgate undo\` で元に戻せます。全体は ${whole} で確認できます。`,
      )
    : text(
        `Only the branch ${branch}. Your files and your current branch stay as they are. ${whole} has all of it.`,
        `ブランチ ${branch} だけです。手元のファイルと今のブランチは変わりません。全体は ${whole} で確認できます。`,
      );
}

export const FLAGS = {
  actsLater: text('other programs act on it', 'ほかのプログラムが使うファイル'),
  secret: text('seems to hold a secret', '秘密の情報らしきものを含む'),
  executable: text('becomes executable', '実行可能になる'),
  merged: text('merged with later changes to your file', '手元でのその後の変更とマージ済み'),
  refusedBefore: text('you dropped or undid a change to it before', '以前に破棄または取り消しをしたファイル'),
  inherited: text('left by an earlier agent', '前のエージェントが残した変更'),
  present: text('your files have this already', '手元のファイルに反映済み'),
};

export function flagUndoes(lines: readonly number[]): Text {
  const some = someOf(lines.map(String));
  return text(
    `undoes your uncommitted or later work, from line ${some.en}`,
    `未コミットまたはその後のあなたの作業を書き換える（${some.ja} 行目から）`,
  );
}

export function riskUndoes(paths: readonly string[]): Text {
  const some = named(paths);
  return text(
    `It changes lines of ${some.en} that you have not committed, or that changed after the draft began.`,
    `${some.ja} の、未コミットの行や下書きの開始後に変更された行を書き換えます。`,
  );
}

/** Gives the first warning about a lock file, if it has any. Its preview has them all. */
export const riskPackages = (path: string, [first, ...others]: readonly Text[]) =>
  first && compose((language) => `${visibleLine(path)}: ${first[language]}${others.length > 0 ? ' …' : ''}`);

export function riskRefusedBefore(paths: readonly string[]): Text {
  const some = named(paths);
  return text(
    `It changes ${some.en}, where you dropped or undid a change before.`,
    `以前に変更を破棄または取り消した ${some.ja} を変更します。`,
  );
}

export function riskInherited(paths: readonly string[]): Text {
  const some = named(paths);
  return text(
    `An earlier agent left changes to ${some.en}, and they land too.`,
    `前のエージェントが残した ${some.ja} への変更も、一緒に反映されます。`,
  );
}

const commands = (lines: readonly string[]) => someOf(lines.map((line) => `\`${visibleLine(line)}\``));

export function riskInstalls(lines: readonly string[]): Text {
  const some = commands(lines);
  return text(
    `It changes your dependencies. Where the policy has a rule for it, a yes also runs ${some.en} in the sandbox, and keeps only the dependency folders. That may remove what you have linked or patched there, and cannot be undone.`,
    `依存パッケージが変わります。ポリシーにルールがあれば、承認後にサンドボックスで ${some.ja} を実行し、依存パッケージのフォルダーだけを反映します。そこでリンクやパッチをしたものは消える場合があり、元には戻せません。`,
  );
}

export const installed = (line: string) =>
  text(
    `I ran ${commands([line]).en}, so the dependencies are in step.`,
    `${commands([line]).ja} を実行し、依存パッケージをそろえました。`,
  );

export function installYourself(lines: readonly string[]): Text {
  const some = commands(lines);
  return text(
    `The installed dependencies are as they were. To bring them in step, the person runs ${some.en} in the project.`,
    `インストール済みの依存パッケージは元のままです。そろえるには、お手元のプロジェクトで ${some.ja} を実行してください。`,
  );
}

export const installsFirst = (line: string) =>
  text(
    `The draft changes dependencies, so ${commands([line]).en} runs first.`,
    `下書きで依存パッケージが変わるため、先に ${commands([line]).ja} を実行します。`,
  );

export const noInstallRule = text(
  'The policy has no rule that lets it fill a dependency folder.',
  '依存パッケージのフォルダーへの書き込みを認めるルールが、ポリシーにありません。',
);

export const changesStayInDraft = text(
  'Its changes stay in the draft until you accept that.',
  '変更は、レビューで承認するまで下書きの中にとどまります。',
);

export const headMoved = (shown: string, now: string) =>
  text(
    `The draft was shown on ${visibleLine(shown)}, and the project is on ${visibleLine(now)} now.`,
    `下書きを表示したときは ${visibleLine(shown)} でしたが、今は ${visibleLine(now)} に切り替わっています。`,
  );

export const riskAskedAgain = (why: Text) =>
  text(`Your last yes did not land. ${why.en}`, `前回の承認は反映していません。${why.ja}`);

export const shownAnew = text(
  'Nothing landed, and the review waits in the inbox anew. An agent can wait for it by calling `submit` again.',
  '何も反映していません。レビューは改めて受信箱に入っています。エージェントは、もう一度 `submit` を呼べば回答を待てます。',
);

export function riskReached(hosts: readonly string[]): Text {
  const some = named(hosts);
  return text(
    `Its commands have connected to ${some.en}. A no does not take that back.`,
    `作業中のコマンドが ${some.ja} に接続しています。断っても、その接続は取り消せません。`,
  );
}

export const noteNoLongerChanged = text('no longer changed', '変更を取りやめ');

export const stillInInbox = (draft: string) =>
  text(
    `The draft ${draft} stays in the person's inbox, and lands if they say yes.`,
    `下書き ${draft} は受信箱に残っています。承認されれば反映されます。`,
  );

export const beingLanded = text(
  "The person's answer to this draft is being carried out just now. Try again in a moment.",
  'この下書きへの回答を、いま反映しているところです。少し待ってから、もう一度お試しください。',
);

export const changedAfterAnswer = text(
  'The draft changed just after the person answered, so nothing landed. It needs a new review.',
  '回答の直後に下書きが変わったため、何も反映していません。改めてレビューが必要です。',
);

export const reviewWithdrawn = text(
  'The draft has changed since it was submitted, so that review is withdrawn. Call `submit` again when it is ready.',
  '提出後に下書きが変わったため、そのレビューは取り下げました。準備ができたら、もう一度 `submit` を呼んでください。',
);

export const reviewReplaced = text(
  'The draft was submitted again, and the new review has taken the place of this one.',
  '下書きが再提出されたため、このレビューは新しいものに置き換わりました。',
);

export function landed(paths: readonly string[], id: string): Text {
  const some = named(paths);
  return text(
    `Approved, and applied to the real files: ${some.en}. \`duckgate undo ${id}\` takes it back.`,
    `承認されたので、${some.ja} を実際のファイルに反映しました。\`duckgate undo ${id}\` で元に戻せます。`,
  );
}

export const nothingApplied = text('None of the real files changed.', '実際のファイルは何も変わっていません。');

export const landedBeforeCrash = text(
  'The draft landed, with its commit if one was asked for. Its process then ended before it could say more.',
  '下書きは反映済みです（コミットの依頼があれば、それも作成済みです）。その直後にプロセスが終了したため、詳細は残っていません。',
);

export function dropped(paths: readonly string[]): Text {
  const some = named(paths, 50);
  return text(
    `The review dropped changes to ${some.en} from the draft. That is a no: they are not to be made again.`,
    `レビューで ${some.ja} への変更を下書きから外しました。見送りと同じ扱いなので、同じ変更は繰り返せません。`,
  );
}

export function left(paths: readonly string[]): Text {
  const some = named(paths, 50);
  return text(`Still in the draft, not applied: ${some.en}.`, `反映せず、下書きに残したもの: ${some.ja}`);
}

export const reviewDeclined = text(
  'The person said not yet. That is a choice, not an error. The draft is kept: acknowledge it kindly, change what they ask for, and `submit` again. The same draft is not asked about twice, except with another `message`, or once with a `branch` and once without.',
  'ユーザーは今回は見送ることにしました。エラーではありません。下書きは残っています。気持ちよく受け止めて、指摘された点を直してから、もう一度 `submit` を呼んでください。同じ内容のままでは確認しません（`message` や `branch` の有無を変えたときだけは、もう一度確認します）。',
);

export const AFTER_A_NO = [
  text('Revise the draft, going by your comments', 'コメントに沿って下書きを直す'),
  text('Explain why I changed what I did', '変更の理由を説明する'),
  text('Make the draft smaller', '下書きの範囲を小さくする'),
];

const quoted = (line: string) => line && ` \`${visibleLine(line)}\``;

export const hunkDropped = (path: string, from: number, to: number, line: string) =>
  text(
    `Dropped from ${visibleLine(path)}: the hunk at lines ${from}-${to} as reviewed${quoted(line)}`,
    `${visibleLine(path)} から外した箇所: レビュー時の ${from}〜${to} 行目${quoted(line)}`,
  );

export function comments(comment: string | undefined, onLines: readonly (LineComment & { quote: string })[]) {
  const placed = onLines.map(
    ({ path, line, side, quote, text }) =>
      `${visibleLine(path)}:${line}${side === 'old' ? ' (old)' : ''}${quoted(quote)}: ${text}`,
  );
  const all = [...(comment ? [comment] : []), ...placed];
  if (all.length === 0) return undefined;
  return lines(text('Comments from the review:', 'レビューのコメント:'), ...all.map((each) => bullet(verbatim(each))));
}

export const tooManyComments = (count: number, most: number) =>
  text(
    `The answer has ${count} comments on lines, and can hold ${most}. Nothing was sent. Remove or join some, and answer again.`,
    `行へのコメントが ${count} 件ありますが、送れるのは ${most} 件までです。まだ何も送っていません。いくつか削除するかまとめてから、もう一度回答してください。`,
  );

export const badParts = (path: string) =>
  text(
    `The answer does not fit the review at ${visibleLine(path.slice(0, 200))}: it has no such file, or another number of hunks. Open the review again.`,
    `回答がレビューの内容と合いません（${visibleLine(path.slice(0, 200))}）。該当するファイルがないか、変更箇所の数が違います。レビューを開き直してください。`,
  );
