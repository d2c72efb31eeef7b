import { someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// Connecting a client, and disconnecting it.

export const notUtf8 = (file: string): Text =>
  text(
    `${file} is not UTF-8, so I left it alone. Save it as UTF-8, then try again.`,
    `${file} が UTF-8 ではないので、手を付けていません。UTF-8 で保存し直してから、もう一度お試しください。`,
  );

export const cannotRead = (file: string, cause: string): Text =>
  text(
    `I could not read ${file} (${cause}). Check that it is a file you may read.`,
    `${file} を読めませんでした（${cause}）。読み取れるファイルかどうか、確認してみてください。`,
  );

export const cannotWrite = (file: string, cause: string): Text =>
  text(
    `I could not write ${file} (${cause}). Once that is mended, run the same command again and I'll do the rest.`,
    `${file} に書き込めませんでした（${cause}）。直ったら同じコマンドをもう一度実行してください。続きから進めます。`,
  );

export const doesNotParse = (file: string, line: number): Text =>
  text(
    `${file} has a syntax error on line ${line}, so I left it alone. Mend that line, then try again.`,
    `${file} の ${line} 行目に構文エラーがあるので、手を付けていません。直してから、もう一度お試しください。`,
  );

export const wrongShape = (file: string, path: readonly (string | number)[]): Text =>
  text(
    `In ${file}, "${path.join('.')}" holds a kind of value that I can't add to, so I left the file alone. Mend or remove that key, then try again.`,
    `${file} の「${path.join('.')}」が想定と違う形なので、手を付けていません。このキーを直すか消してから、もう一度お試しください。`,
  );

export const isLink = (file: string): Text =>
  text(
    `${file} is a symbolic link, and I can't protect settings that live elsewhere. Put a real copy in its place, then try again.`,
    `${file} はシンボリックリンクです。別の場所にある設定は守れないので、実体のコピーに置き換えてから、もう一度お試しください。`,
  );

export const receiptDamaged = (file: string): Text =>
  text(
    `${file}, my record of what I changed, is damaged. Restore it or delete it, then try again.`,
    `変更内容の控え ${file} が壊れているようです。元に戻すか削除してから、もう一度お試しください。`,
  );

export const changedMeanwhile = (file: string): Text =>
  text(
    `${file} changed after I showed you the plan, so I changed nothing. Run the command again.`,
    `変更内容をお見せしたあとで ${file} が変わったので、何も変更していません。もう一度実行してください。`,
  );

export const planHeading = (title: string): Text =>
  text(`Here is what I'll change for ${title}:`, `${title} の設定を、次のように変更します。`);
export const willCreate = (file: string): Text => text(`${file} (new)`, `${file}（新規）`);
export const willChange = (file: string): Text => text(`${file} (changed)`, `${file}（変更）`);
export const willRemove = (file: string): Text => text(`${file} (removed)`, `${file}（削除）`);
export const willRecord = (file: string): Text =>
  text(`${file} (my record of these changes, for taking them back)`, `${file}（あとで元に戻すための控え）`);
export const nothingToChange = (title: string): Text =>
  text(`${title}'s settings need no change.`, `${title} の設定は、変更の必要がありません。`);

export const roleNamed = (role: string): Text => text(`as ${visibleLine(role)}`, `ロール: ${visibleLine(role)}`);
export const roleAt = (address: string): Text =>
  text(`in the role of its token for ${address}`, `接続先は ${address}、ロールはトークンで決まります`);

export const roleByToken = (title: string): Text =>
  text(
    `${title} connects to \`duckgate up\`, where the token decides the role. Leave out --role, and give it that role's token.`,
    `${title} は \`duckgate up\` に接続する設定なので、ロールはトークンで決まります。--role は付けずに、そのロールのトークンを設定してください。`,
  );

export const serverForeign = (file: string): Text =>
  text(
    `The server named duckgate in ${file} has an address that is not one of \`duckgate up\`. Remove that entry, then try again.`,
    `${file} の duckgate というサーバーは、\`duckgate up\` 以外のアドレスを指しています。その設定を削除してから、もう一度お試しください。`,
  );

export const connected = (title: string, role: Text): Text =>
  text(
    `${title} now works through Duckgate, ${role.en}.`,
    `${title} は Duckgate 経由で動くようになりました（${role.ja}）。`,
  );

export function othersStopped(servers: readonly string[]): Text {
  const some = someOf(servers.map(visibleLine));
  return text(
    `The hook stops the tools of its other MCP servers (${some.en}). To keep one, move it under \`servers\` in the policy.`,
    `ほかの MCP サーバー（${some.ja}）のツールは、フックが止めます。使い続けるものは、ポリシーの \`servers\` に移してください。`,
  );
}

export const disconnected = (title: string): Text =>
  text(
    `${title} is disconnected, and has its own tools back from its next start.`,
    `${title} との接続を解除しました。次の起動から、内蔵ツールが使えるようになります。`,
  );

export const partlyDisconnected = (title: string): Text =>
  text(
    `I took Duckgate's server and hook out of ${title}. I have no record of which tools I switched off, so those settings stay for you to look over.`,
    `${title} から Duckgate のサーバーとフックを外しました。どのツールを無効にしたかの控えがないため、その設定は残してあります。一度見直してみてください。`,
  );

export const wasNotConnected = (title: string): Text =>
  text(`${title} is not connected in this project.`, `このプロジェクトでは、${title} は接続されていません。`);

export const nextInClaude = text(
  'Restart it, and trust this folder if it asks. Questions will appear right there.',
  '再起動して、フォルダーを信頼するか聞かれたら許可してください。確認はその画面に表示されます。',
);
export const nextInCodex = text(
  "Restart it, trust this folder, and trust Duckgate's hook when it asks (or under /hooks). Until then Codex skips them.",
  '再起動して、このフォルダーと Duckgate のフックを信頼してください（/hooks からもできます）。それまでは設定が効きません。',
);
export const nextInGemini = text(
  'Restart it from this folder, and trust the folder if it asks. Keep `duckgate inbox` open to answer questions.',
  'このフォルダーで再起動して、信頼するか聞かれたら許可してください。確認には `duckgate inbox` で答えられます。',
);
export const nextInOpencode = text(
  'Restart it, and keep `duckgate inbox` open to answer questions.',
  '再起動してください。確認には `duckgate inbox` で答えられます。',
);

export const confirmDisconnect = text(
  'The agent will no longer go through Duckgate. Shall I go ahead?',
  'エージェントは Duckgate を通らなくなります。進めてよいですか？',
);

export const askUserHook = (title: string) =>
  text(
    `Started in a subfolder, ${title} would keep its own tools.\nShall I add a hook to your own settings for it? Outside connected projects it does nothing.`,
    `サブフォルダーで起動した ${title} では、内蔵ツールが有効なままになります。\nユーザー設定にフックを追加しますか？ 接続したプロジェクトの外では何もしません。`,
  );
export const userHookAdded = (title: string) =>
  text(
    `Your own settings for ${title} now have the hook, which guards the subfolders of connected projects. Trust it if you are asked.`,
    `${title} のユーザー設定にフックを追加しました。接続したプロジェクトのサブフォルダーで働きます。信頼するか聞かれたら許可してください。`,
  );
export const userHookRemoved = (title: string) =>
  text(
    `Your own settings for ${title} have no Duckgate hook now. Projects stay connected.`,
    `${title} のユーザー設定には、もう Duckgate のフックはありません。各プロジェクトの接続はそのままです。`,
  );
export const needsNoUserHook = (title: string) =>
  text(
    `${title} finds the project's settings from a subfolder too, so it has no hook in your own settings.`,
    `${title} はサブフォルダーからもプロジェクトの設定を見つけるので、ユーザー設定のフックは使いません。`,
  );
