import type { LineComment, ReviewCheck } from '../base/question.ts';
import { bullet, lines, plural, someOf, type Text, text, verbatim } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What an agent is told about its draft, and what the person is asked about it.

const named = (paths: readonly string[], most = 10) => someOf(paths.map(visibleLine), most);

export const allowedInDraft = text(
  'Allowed. It stays in the draft until the person has reviewed that.',
  '許可されています。レビューで承認されるまでは下書きにとどまります。',
);

export const draftNeedsSandbox = text(
  'In draft mode a command needs a sandbox, or it would change the real files.',
  'draft モードでコマンドを実行するにはサンドボックスが必要です。ないと実際のファイルを書き換えてしまいます。',
);

export function changedInDraft(paths: readonly string[]): Text {
  const some = named(paths);
  return text(`Done, in the draft: changed ${some.en}.`, `下書きの ${some.ja} を変更しました。`);
}

export const finishWithSubmit = text(
  "The person's files do not have the draft yet. When the task is finished, call `submit`.",
  '下書きはまだユーザーのファイルに反映されていません。作業を終えたら `submit` を呼んでください。',
);

export const outputIsInDraft = text(
  'The build output is only in the draft, and lands with it. By itself it needs no `submit`, unless the person asked for it.',
  'ビルド出力は下書きの中だけにあり、下書きと一緒に反映されます。出力だけなら、ユーザーに頼まれた場合を除いて `submit` は不要です。',
);

export const leftDraftMode = (draft: string) =>
  text(
    `[The mode is no longer draft, so you now see and change the person's own files. Your earlier changes are not in them: they stay in the draft ${draft}, which the person can apply with \`duckgate draft review ${draft}\`.]`,
    `[draft モードではなくなったため、これからはユーザーの実際のファイルを読み書きします。これまでの変更はそこには入っておらず、下書き ${draft} に残っています。ユーザーは \`duckgate draft review ${draft}\` で反映できます。]`,
  );

export const scopeInDraft = (files: number) =>
  text(
    `${plural(files, 'file')}, in the draft only. Your own files change only if you accept its review.`,
    `下書きの中の ${files} ファイルだけです。レビューで承認するまで、実際のファイルは変わりません。`,
  );

export const resumed = (id: string, files: number) =>
  text(
    `[I have taken up the draft ${id}, with ${plural(files, 'changed file')}, which an earlier agent left. You see the project with it on top.]`,
    `[前のエージェントが残した下書き ${id}（変更 ${files} ファイル）を引き継ぎました。見えているのは、それを重ねた状態のプロジェクトです。]`,
  );

export function waitingForReview(ids: readonly string[]): Text {
  const some = someOf(ids);
  return text(
    `[Waiting for the person's review, and not part of what you see: draft ${some.en}.]`,
    `[レビュー待ちの下書きがあります（見えている内容には含まれません）: ${some.ja}]`,
  );
}

export const draftStatus = (id: string, paths: readonly string[]) => {
  const some = named(paths, 50);
  return paths.length === 0
    ? text(`Draft ${id}: no changes.`, `下書き ${id}: 変更はありません。`)
    : text(`Draft ${id}: ${some.en}`, `下書き ${id}: ${some.ja}`);
};

export const answeredMeanwhile = (outcome: Text) =>
  text(`[The person has reviewed this draft. ${outcome.en}]`, `[この下書きへのレビューがありました。${outcome.ja}]`);

export const lastReview = (outcome: string) => text(`Its last review: ${outcome}`, `前回のレビュー: ${outcome}`);

export const noSuchDraft = (id: string) =>
  text(
    `There is no draft ${visibleLine(id.slice(0, 40))} with changes. \`duckgate draft list\` shows those that there are.`,
    `変更のある下書き ${visibleLine(id.slice(0, 40))} は見つかりません。一覧は \`duckgate draft list\` で確認できます。`,
  );

export const nothingToSubmit = text(
  'The draft has no changes, so there is nothing to review.',
  '下書きに変更がないため、レビューするものはありません。',
);

export const branchNeedsMessage = text(
  '`branch` needs a `message` for its commit.',
  '`branch` を指定するときは、コミット用の `message` も必要です。',
);

export const subtaskReports = text(
  "This is a subtask: its draft goes into its parent's when the planner accepts it. Call `task_report` instead.",
  'これはサブタスクです。下書きは、プランナーが承認したときに親タスクの下書きへ入ります。`task_report` を呼んでください。',
);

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
        `Only the new branch ${branch}. Your files and your current branch stay as they are. ${whole} has all of it.`,
        `新しいブランチ ${branch} だけです。手元のファイルと今のブランチは変わりません。全体は ${whole} で確認できます。`,
      );
}

export const FLAGS = {
  actsLater: text('other programs act on it', 'ほかのプログラムが使うファイル'),
  secret: text('seems to hold a secret', '秘密の情報らしきものを含む'),
  executable: text('becomes executable', '実行可能になる'),
  merged: text('merged with your own changes', 'あなたの変更とマージ済み'),
};

export function outputsStayInDraft(patterns: readonly string[]): Text {
  const some = named(patterns, patterns.length);
  return text(
    `Its changes, and its output under ${some.en}, stay in the draft until you accept that.`,
    `変更と ${some.ja} への出力は、レビューで承認するまで下書きの中にとどまります。`,
  );
}

export function riskOutput(folders: readonly string[]): Text {
  const some = named(folders);
  return text(
    `Build output under ${some.en} lands with the whole draft. It is not shown, and cannot be undone.`,
    `下書き全体を反映すると、${some.ja} の出力も反映されます。差分には表示されず、元にも戻せません。`,
  );
}

export function checkLine({ command, exitCode, current }: ReviewCheck): Text {
  const result =
    exitCode === undefined ? text('did not finish', '完了せず') : text(`exit ${exitCode}`, `終了コード ${exitCode}`);
  const when = current ? text('on this very draft', 'この下書きで実行') : text('on older files', '以前の状態で実行');
  const shown = visibleLine(command);
  return text(`${shown} → ${result.en} (${when.en})`, `${shown} → ${result.ja}（${when.ja}）`);
}

export const riskUnchecked = text(
  'No command has run on the draft as it is now.',
  '今の状態の下書きでは、コマンドを何も実行していません。',
);

export function riskFailedChecks(commands: readonly string[]): Text {
  const some = named(commands, 3);
  return text(`On this very draft, this failed: ${some.en}.`, `この下書きで失敗しているコマンドがあります: ${some.ja}`);
}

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

export const outputLanded = text("The draft's build output has landed.", '下書きのビルド出力を反映しました。');
export const outputStays = text("The draft's build output stays in it.", 'ビルド出力は下書きに残しています。');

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
  'The person said not yet. That is a choice, not an error. The draft is kept: acknowledge it kindly, change what they ask for, and `submit` again. The same draft is not asked about twice, except once with a `branch` and once without.',
  'ユーザーは今回は見送ることにしました。エラーではありません。下書きは残っています。気持ちよく受け止めて、指摘された点を直してから、もう一度 `submit` を呼んでください。同じ内容のままでは確認しません（`branch` の有無を変えたときだけは、もう一度確認します）。',
);

export const AFTER_A_NO = [
  text('Revise the draft, going by your comments', 'コメントに沿って下書きを直す'),
  text('Explain why I changed what I did', '変更の理由を説明する'),
  text('Make the draft smaller', '下書きの範囲を小さくする'),
];

export function comments(comment: string | undefined, onLines: readonly LineComment[] = []): Text | undefined {
  const place = ({ path, line, side }: LineComment) => `${visibleLine(path)}:${line}${side === 'old' ? ' (old)' : ''}`;
  const all = [...(comment ? [comment] : []), ...onLines.map((each) => `${place(each)}: ${each.text}`)];
  if (all.length === 0) return undefined;
  return lines(text('Comments from the review:', 'レビューのコメント:'), ...all.map((each) => bullet(verbatim(each))));
}

export function conflicts(paths: readonly string[]): Text {
  const some = named(paths, 50);
  return text(
    `Nothing landed: ${some.en} changed both in the draft and beneath it, and I could not merge the two. The draft still has its own version. Edit or write each such file so that it holds both changes, which resolves it, and submit or report again. To delete one all the same, write it and then delete it.`,
    `何も反映していません。${some.ja} が下書きとその元の両方で変更されていて、マージできませんでした。下書きには自分の版が残っています。両方の変更を含むようにファイルを編集すれば解決です。そのあと、もう一度提出または報告してください。それでも削除したいファイルは、いったん書き込んでから削除してください。`,
  );
}

export const moreConflicts = (count: number) =>
  text(
    `${count} of them are not shown. Resolve those below first; the next try shows more.`,
    `このうち ${count} 件は表示していません。先に下のものを解決すると、次の提出や報告で続きを表示します。`,
  );

export const SIDES = {
  withheld: text(
    'Not shown, as you may not read this file unasked. Changing it again would undo the other side: ask the person first.',
    '確認なしには読めないファイルなので、内容は表示しません。もう一度変更すると相手側の変更が失われるため、先にユーザーに相談してください。',
  ),
  cut: text(
    '[Cut here. A resolution may undo what is not shown: say so in your summary.]',
    '[長いため、ここで省略しました。表示していない変更が解決時に失われるおそれがあるので、その旨を要約に書いてください。]',
  ),
  theirs: text('What changed beneath the draft:', '下書きの元で行われた変更:'),
  ours: text('What the draft changed:', '下書きで行った変更:'),
};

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
