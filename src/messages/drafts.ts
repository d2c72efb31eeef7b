import { plural, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What an agent is told about its draft.

export const allowedInDraft = text(
  'Allowed. It stays in the draft until the person has reviewed that.',
  '許可されています。レビューで承認されるまでは下書きにとどまります。',
);

export const draftNeedsSandbox = text(
  'In draft mode a command needs a sandbox, or it would change the real files.',
  'draft モードでコマンドを実行するにはサンドボックスが必要です。ないと実際のファイルを書き換えてしまいます。',
);

export const finishWithSubmit = text(
  "Your changes are in a draft, and the person's files do not have them yet. When the task is finished, call `submit`.",
  '変更は下書きに入っていて、ユーザーのファイルにはまだ反映されていません。作業を終えたら `submit` を呼んでください。',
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
    `[I have taken up the draft ${id}, with ${plural(files, 'changed file')}, which an earlier agent left. You see the project with it on top. What its commands built or installed may be gone.]`,
    `[前のエージェントが残した下書き ${id}（変更 ${files} ファイル）を引き継ぎました。見えているのは、それを重ねた状態のプロジェクトです。コマンドでビルドやインストールしたものは、残っていない場合があります。]`,
  );

export function waitingForReview(ids: readonly string[]): Text {
  const some = someOf(ids);
  return text(
    `[Waiting for the person's review, and not part of what you see: draft ${some.en}.]`,
    `[レビュー待ちの下書きがあります（見えている内容には含まれません）: ${some.ja}]`,
  );
}

export function declinedDrafts(ids: readonly string[]): Text {
  const some = someOf(ids);
  return text(
    `[Declined by the person, and not part of what you see: draft ${some.en}. If they want one revised, call \`task_accept\` with its id before you change anything.]`,
    `[ユーザーが見送った下書きがあります（見えている内容には含まれません）: ${some.ja}。修正を頼まれた場合は、何かを変更する前に、その ID で \`task_accept\` を呼んでください。]`,
  );
}

export const draftStatus = (id: string, paths: readonly string[]) => {
  const some = someOf(paths.map(visibleLine), 50);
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

export const includeUnknown = (path: string) =>
  text(
    `\`include\` names ${visibleLine(path.slice(0, 200))}, where the draft and its commands have changed nothing that can land. Dependency folders never do.`,
    `\`include\` の ${visibleLine(path.slice(0, 200))} には、反映できる変更がありません。依存パッケージのフォルダーは指定できません。`,
  );

export const nothingToSubmit = text(
  'The draft has no changes, so there is nothing to review.',
  '下書きに変更がないため、レビューするものはありません。',
);

export const branchNeedsMessage = text(
  'The draft has no commit for a branch or a push. Commit first, or give a `message`.',
  '下書きには、ブランチや push の対象になるコミットがありません。先にコミットするか、`message` を指定してください。',
);

export const subtaskReports = text(
  "This is a subtask: its draft goes into its parent's when the planner accepts it. Call `task_report` instead.",
  'これはサブタスクです。下書きは、プランナーが承認したときに親タスクの下書きへ入ります。`task_report` を呼んでください。',
);
