import { about, named, plural, type Text, text } from '../base/text.ts';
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

export const riskConflicts = about(
  (names) => `It conflicts with later changes to ${names} in your files. That cannot land until an agent resolves it.`,
  (names) =>
    `手元の ${names} がその後に変更されていて、競合しています。エージェントが解決するまで、この部分は反映できません。`,
  10,
);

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

export const patchConflicts = about(
  (names) => `Your own changes to ${names} conflict with the draft, so that part of the patch will not apply.`,
  (names) => `${names} は手元の変更と競合しているため、パッチのその部分は適用できません。`,
  10,
);

export const patchLeavesOut = about(
  (names) =>
    `A patch holds no empty folder, and no mode other than the executable bit. That leaves out something of ${names}.`,
  (names) => `パッチには、空のフォルダーや、実行権限以外のモードを含められません。${names} のその部分は省いています。`,
  10,
);

export function discarded(paths: readonly string[], id: string, days: number): Text {
  const some = named(paths, 10);
  return text(
    `Discarded from the draft: ${some.en}. For ${days} days, \`duckgate undo ${id}\` brings that back.`,
    `下書きから ${some.ja} を破棄しました。${days} 日以内なら \`duckgate undo ${id}\` で下書きに戻せます。`,
  );
}

export const discardedInReview = about(
  (names) =>
    `The person discarded the changes to ${names} from the draft, and nothing was applied. Ask them how to go on.`,
  (names) =>
    `ユーザーは ${names} への変更を下書きから破棄しました。何も反映されていません。進め方をユーザーに尋ねてください。`,
  50,
);

export const restOfReview = about(
  (names) => `This is what is left after you discarded ${names}.`,
  (names) => `${names} を破棄したあとの、残りの変更です。`,
  10,
);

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
