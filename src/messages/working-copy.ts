import { about, bullet, lines, plural, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What commands left in a working copy, and what becomes of it.

export const copyLost = text(
  'The working copy was removed while the command ran, so I kept nothing. Please run it again.',
  'コマンドの実行中に作業コピーが削除されたため、何も反映していません。もう一度実行してください。',
);

export const pathTooLong = text(
  'A path is too long to open, so I removed it. Please check whether the command copies a folder into itself.',
  '長すぎて開けないパスがあったため、削除しました。フォルダーをそれ自身の中へコピーしていないか確かめてください。',
);

export const nameNotText = about(
  (folder) => `A file in ${folder} has a name that is not UTF-8, so I removed it. Please use another name.`,
  (folder) => `${folder} に UTF-8 でない名前のファイルがあったため、削除しました。別の名前にしてください。`,
);

export const fileTooLarge = about(
  (path) => `${path} is over 10 MB, which is too large to review. If it is build output, have git ignore it.`,
  (path) => `${path} は 10 MB を超えていて、レビューできません。ビルド成果物なら、git の無視対象にしてください。`,
);

export const replacesHidden = about(
  (path) => `${path} would replace something of the person's that commands do not see. Please use another path.`,
  (path) => `${path} には、コマンドからは見えないユーザーのファイルがあります。別のパスを使ってください。`,
);

export const cannotReplace = about(
  (path) => `${path} holds something that the command may not remove. Please use another path.`,
  (path) => `${path} には、コマンドでは消せないものがあります。別のパスを使ってください。`,
);

export const goesWith = (path: string, other: string) =>
  text(
    `${visibleLine(path)} cannot land without ${visibleLine(other)}.`,
    `${visibleLine(path)} は、${visibleLine(other)} と一緒でなければ反映できません。`,
  );

export const changedMeanwhile = about(
  (paths) => `${paths} changed after the command started. Please run it again.`,
  (paths) => `コマンドの開始後に ${paths} が変わりました。もう一度実行してください。`,
);

export const linkedDependencies = about(
  (path) => `${path} is a link to a folder outside the project, where I do not write. Please run this one yourself.`,
  (path) => `${path} はプロジェクトの外へのリンクで、そこには書き込めません。このコマンドはお手元で実行してください。`,
);

export const outputLinksOut = about(
  (path) =>
    `The output ${path} is a link to something that commands may not see. Please have the build copy what it needs.`,
  (path) =>
    `成果物の ${path} が、コマンドからは見えない場所へのリンクになっています。必要なものはコピーするようにしてください。`,
);

export const mustRunAlone = text(
  "This command's rule shows it files that other commands may not see, so it can neither be a job nor run beside one. Stop the jobs, and run it again in the foreground.",
  'このコマンドのルールでは、ほかのコマンドには見せないファイルが見えます。そのため、ジョブとしても、ジョブと同時にも実行できません。ジョブを止めてから、フォアグラウンドで実行し直してください。',
);

export const copying = (files: number) =>
  text(`Making the working copy: ${plural(files, 'file')}`, `作業コピーを作成中: ${files} ファイル`);

export const putBack = about(
  (paths) =>
    `Before it ran, I put back ${paths}: nobody would review that, and it could steer a command with more rights.`,
  (paths) =>
    `実行の前に ${paths} を元に戻しました。レビューされないファイルが、権限の強いコマンドに影響しないようにするためです。`,
);

export const staysInCopy = about(
  (paths) => `Ignored, so kept for your later commands and not for the person: ${paths}.`,
  (paths) => `無視対象のため、以後のコマンドでは使えますが、ユーザーのファイルには反映されません: ${paths}。`,
);

export const ownFilesChanged = about(
  (paths) => `Done: took back what your commands left at ${paths}.`,
  (paths) => `コマンドが ${paths} に残していたものを取り消しました。`,
);

export const includeToLand = text(
  'To land one of those, name it in `submit { include }`.',
  '反映したいものがあれば、`submit { include }` で指定してください。',
);

export const reverted = about(
  (paths) =>
    `The person has newer or uncommitted work in ${paths}, and the command took that away. Theirs stays as it is, unless you name the path in \`submit { include }\`.`,
  (paths) =>
    `${paths} にはユーザーの新しい作業や未コミットの作業があり、コマンドがそれを取り消しました。\`submit { include }\` で指定しない限り、ユーザーの作業はそのまま残ります。`,
);

const refusedPaths = about(
  (paths) =>
    `What commands wrote to ${paths} will not land. It stays for your later commands, and the rest of the work counts.`,
  (paths) =>
    `コマンドが ${paths} に書き込んだ内容は反映されません。以後のコマンドからは見えますし、ほかの変更は有効です。`,
);

export const refused = (paths: readonly string[], reasons: readonly Text[]) =>
  lines(refusedPaths(paths), ...reasons.map(bullet));

export const declinedEarlier = about(
  (path) => `The person has said no to that change of ${path}.`,
  (path) => `${path} へのこの変更は、以前ユーザーが見送ったものです。`,
);

export const overBudget = (reason: Text) =>
  text(
    `The draft is over its budget, and stays whole: the review will ask for the excess. ${reason.en}`,
    `下書きが上限を超えました。内容はそのまま残し、超過分はレビューで確認します。${reason.ja}`,
  );

export const riskOverBudget = (reason: Text) =>
  text(
    `Its commands took it over its budget, and a yes allows that. ${reason.en}`,
    `コマンドによって上限を超えています。承認すると、超過分も認めることになります。${reason.ja}`,
  );

export const riskRefused = about(
  (paths) => `Its commands also changed ${paths}, which will not land. So they ran on files that you will not get.`,
  (paths) =>
    `コマンドは ${paths} も変更しましたが、これは反映されません。実行時のファイルは、反映後のものと異なります。`,
);

export const riskIgnoredByDraft = about(
  (paths) => `Only the draft's own .gitignore leaves out ${paths}, which will not land.`,
  (paths) => `${paths} は、下書き側の .gitignore だけで無視対象になっていて、反映されません。`,
);

export const riskReverts = about(
  (paths) => `Its commands set aside your uncommitted work in ${paths}. Yours stays as it is, so they ran without it.`,
  (paths) => `コマンドは ${paths} の未コミットの作業を外した状態で実行されました。お手元の作業はそのまま残ります。`,
);

export function copiesTake({ folder, count, bytes }: { folder: string; count: number; bytes: number }): Text {
  const [size, place] = [`${Math.ceil(bytes / 2 ** 20)} MB`, visibleLine(folder)];
  return text(
    `Working copies: ${count}, ${size}, in ${place}. They can be deleted while no agent runs.`,
    `作業コピー: ${count} 個、${size}（${place}）。エージェントが動いていないときなら、削除してもかまいません。`,
  );
}
