import { named, plural, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// `duckgate draft`.

export const noDrafts = text('There is no draft with changes.', '変更のある下書きはありません。');

const STATES = {
  working: text('in progress, not submitted', '作業中（未提出）'),
  idle: text('left by its agent, not submitted', '未提出（エージェントは終了済み）'),
  submitted: text('waiting for your review', 'レビュー待ち'),
  conflict: text('in conflict with your files', '手元のファイルと競合中'),
  declined: text('sent back, not submitted again', '差し戻し済み（再提出はまだ）'),
};

interface Listed {
  readonly id: string;
  readonly role: string;
  readonly agent?: string;
  readonly conflicts: readonly string[];
  readonly state: keyof typeof STATES;
  readonly declined: boolean;
  readonly files: readonly string[];
}

export function draftLine({ id, role, agent, state, declined, files, conflicts }: Listed): Text {
  const shown = STATES[conflicts.length > 0 ? 'conflict' : declined && state !== 'submitted' ? 'declined' : state];
  const [who, some] = [visibleLine(agent ? `${role} (${agent})` : role), named(files, 3)];
  const holds = text(
    `${plural(files.length, 'file')}${some.en && `: ${some.en}`}`,
    `${files.length} ファイル${some.ja && `: ${some.ja}`}`,
  );
  return text(`Draft ${id} · ${who} · ${shown.en} · ${holds.en}`, `下書き ${id} · ${who} · ${shown.ja} · ${holds.ja}`);
}

export function riskConflicts(paths: readonly string[]): Text {
  const some = named(paths, 10);
  return text(
    `It conflicts with later changes to ${some.en} in your files. That cannot land until an agent resolves it.`,
    `手元の ${some.ja} がその後に変更されていて、競合しています。エージェントが解決するまで、この部分は反映できません。`,
  );
}

export const notSubmitted = text(
  'The agent has not submitted this draft, so it may be unfinished.',
  'エージェントはこの下書きをまだ提出していません。作業の途中かもしれません。',
);

export const draftsStay = (count: number) =>
  text(
    `${plural(count, 'draft')} with changes will stay, unseen by agents in this mode. \`duckgate draft list\` shows them.`,
    `変更のある下書きが ${count} 件残っています（このモードのエージェントからは見えません）。一覧は \`duckgate draft list\` で確認できます。`,
  );

export const submitIsAsked = text(
  'If the draft has changes, the person is asked to review it.',
  '下書きに変更があれば、ユーザーにレビューを依頼します。',
);

export const notInDraft = (path: string, draft: string) =>
  text(
    `The draft changes nothing at ${visibleLine(path)}, so I did nothing. Paths go from the project's root, as in \`duckgate draft show ${draft}\`.`,
    `下書きに ${visibleLine(path)} への変更がないため、何もしていません。パスは \`duckgate draft show ${draft}\` の表示と同じく、プロジェクトのルートから指定してください。`,
  );

export function patchConflicts(paths: readonly string[]): Text {
  const some = named(paths, 10);
  return text(
    `Your own changes to ${some.en} conflict with the draft, so that part of the patch will not apply.`,
    `${some.ja} は手元の変更と競合しているため、パッチのその部分は適用できません。`,
  );
}

export function patchLeavesOut(paths: readonly string[]): Text {
  const some = named(paths, 10);
  return text(
    `A patch holds no empty folder, and no mode other than the executable bit. That leaves out something of ${some.en}.`,
    `パッチには、空のフォルダーや、実行権限以外のモードを含められません。${some.ja} のその部分は省いています。`,
  );
}

export function discarded(paths: readonly string[], id: string, days: number): Text {
  const some = named(paths, 10);
  return text(
    `Discarded from the draft: ${some.en}. For ${days} days, \`duckgate undo ${id}\` brings that back.`,
    `下書きから ${some.ja} を破棄しました。${days} 日以内なら \`duckgate undo ${id}\` で下書きに戻せます。`,
  );
}

export function discardedInReview(paths: readonly string[]): Text {
  const some = named(paths, 50);
  return text(
    `The person discarded the changes to ${some.en} from the draft, and nothing was applied. Ask them how to go on.`,
    `ユーザーは ${some.ja} への変更を下書きから破棄しました。何も反映されていません。進め方をユーザーに尋ねてください。`,
  );
}

export function restOfReview(paths: readonly string[]): Text {
  const some = named(paths, 10);
  return text(`This is what is left after you discarded ${some.en}.`, `${some.ja} を破棄したあとの、残りの変更です。`);
}

export const confirmRestore = (draft: string) =>
  text(
    `You discarded this from the draft ${draft}. Shall I put it back into that draft?`,
    `上の変更は下書き ${draft} から破棄したものです。下書きに戻しますか？`,
  );

export const restored = (draft: string) =>
  text(
    `It is back in the draft ${draft}. Your own files have not changed.`,
    `下書き ${draft} に戻しました。手元のファイルは変わっていません。`,
  );

export const cannotRestore = (draft: string) =>
  text(
    `The same lines have changed again since, so I put nothing back. Discard the newer changes from the draft ${draft} first, then undo this by its id.`,
    `同じ箇所がその後また変更されているため、何も戻していません。先に下書き ${draft} の新しい変更を破棄してから、ID を指定してもう一度お試しください。`,
  );

export const trialNotKept = text(
  'That ran on a copy of the draft. Whatever it wrote is not kept.',
  '下書きのコピーの上で実行しました。コマンドが書き込んだ内容は残りません。',
);
