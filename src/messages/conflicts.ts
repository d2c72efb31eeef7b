import { about, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What an agent is told when its draft does not merge with what lies beneath.

export const conflicts = about(
  (names) =>
    `Nothing landed: ${names} changed both in the draft and beneath it, and I could not merge the two. Your next change to each file resolves it. Then submit or report again.`,
  (names) =>
    `何も反映していません。${names} が下書きとその元の両方で変更されていて、マージできませんでした。各ファイルを次に変更した時点で解決とみなします。そのあと、もう一度提出または報告してください。`,
  50,
);

const KINDS = {
  marked: text(
    'All that merges is merged. Read it, and replace each part from `<<<<<<< the draft` to `>>>>>>> beneath the draft` with what holds both changes.',
    'マージできる部分はマージ済みです。ファイルを読み、`<<<<<<< the draft` から `>>>>>>> beneath the draft` までを、両方の変更を含む内容に書き換えてください。',
  ),
  mode: text(
    'Both sides changed its mode. The draft has its own.',
    '両方でモードが変更されています。下書きには自分のモードが残っています。',
  ),
  changed: text(
    'The draft deleted it, and it was changed beneath. You now see that version: edit it, delete it again, or leave it to keep it.',
    '下書きでは削除しましたが、元では変更されています。今はその版が見えています。編集するか、改めて削除してください。そのままにすれば、その版が残ります。',
  ),
  deleted: text(
    'It was deleted beneath, or its folder was. Delete it too, or change it to bring it back.',
    '元では、このファイルかそのフォルダーが削除されています。同じく削除するか、復活させる場合は変更を加えてください。',
  ),
  replaced: text(
    'Beneath, something of another kind stands there now. Move yours, or ask the person.',
    '元では、同じ場所に種類の違うものがあります。別の場所へ移すか、ユーザーに相談してください。',
  ),
  binary: text(
    'It is not text, so the draft still has its own version. Changing it would undo the other side: ask the person first.',
    'テキストではないため、下書きには自分の版が残っています。変更すると相手側の変更が失われるため、先にユーザーに相談してください。',
  ),
  withheld: text(
    'Not shown, as you may not read this file unasked. Changing it again would undo the other side: ask the person first.',
    '確認なしには読めないファイルなので、内容は表示しません。もう一度変更すると相手側の変更が失われるため、先にユーザーに相談してください。',
  ),
};

export const conflictAt = (path: string, kind: keyof typeof KINDS) =>
  text(`${visibleLine(path)}: ${KINDS[kind].en}`, `${visibleLine(path)}: ${KINDS[kind].ja}`);

export const markersStand = about(
  (names) =>
    `Nothing landed: ${names} still holds conflict markers (\`<<<<<<< the draft\`). They have to be resolved first.`,
  (names) =>
    `何も反映していません。${names} にコンフリクトマーカー（\`<<<<<<< the draft\`）が残っています。先に解決が必要です。`,
  50,
);
