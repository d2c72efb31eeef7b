import { someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

/** What is wrong, and what to do about it. */
export const advice = (message: Text, fix: Text) => ({ message, fix });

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

export const serverSteered = (file: string, keys: readonly string[]) =>
  advice(
    text(
      `The duckgate entry in ${file} sets ${someOf(keys).en}, which can change the code that the server runs or the policy that it follows.`,
      `${file} の duckgate の設定に ${someOf(keys).ja} があります。サーバーが実行するコードや、従うポリシーが変わることがあります。`,
    ),
    text('Remove that, unless you put it there yourself.', 'ご自身で設定したものでなければ、削除してください。'),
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

export const mendAndCheckAgain = text(
  'Mend the file, then run `duckgate doctor` again.',
  'ファイルを直してから、もう一度 `duckgate doctor` を実行してください。',
);

const runInit = (client: string): Text =>
  text(`Run \`duckgate init --client ${client}\`.`, `\`duckgate init --client ${client}\` を実行してください。`);

const removeKey = (file: string, key: string): Text =>
  text(`Change or remove ${key} in ${file}.`, `${file} の ${key} を変更するか、削除してください。`);

export const guarded = (title: string, role: Text): Text =>
  text(
    `${title} works through Duckgate ${role.en}: its own tools are off, and the hook is in place.`,
    `${title} は Duckgate 経由で動きます（${role.ja}）。内蔵ツールは無効で、フックも入っています。`,
  );

export const noClient = advice(
  text(
    'No client is connected in this project, so an agent here still has its own tools.',
    'このプロジェクトには、接続済みのクライアントがありません。エージェントは内蔵ツールをそのまま使えます。',
  ),
  runInit('claude|codex|gemini|opencode'),
);

export const notConnected = (client: string, title: string, file: string) =>
  advice(
    text(
      `${title} is used here (${file}), but not through Duckgate.`,
      `${title} の設定（${file}）がありますが、Duckgate には接続されていません。`,
    ),
    runInit(client),
  );

export function settingsDiffer(client: string, file: string, keys: readonly string[]) {
  const some = someOf(keys.map(visibleLine));
  return advice(
    text(
      `In ${file}, these are missing or not what this Duckgate needs: ${some.en}.`,
      `${file} に、足りない設定や、この Duckgate と合わない設定があります: ${some.ja}`,
    ),
    runInit(client),
  );
}

export const pluginDiffers = (client: string, file: string) =>
  advice(
    text(`The hook, ${file}, is missing or changed.`, `フック（${file}）が見つからないか、書き換えられています。`),
    runInit(client),
  );

export const clientCannotRead = (title: string, file: string) =>
  advice(
    text(
      `${title} cannot read ${file}, so Duckgate's settings in it do not count yet.`,
      `${title} は ${file} を読み込めないため、その中の Duckgate の設定はまだ効いていません。`,
    ),
    text(
      'Make it plain JSON: no comments, trailing commas or byte order mark.',
      'コメント、末尾のカンマ、BOM を取り除いて、通常の JSON にしてください。',
    ),
  );

export const hooksOff = (file: string, key: string) =>
  advice(
    text(
      `${key} in ${file} switches Duckgate's hook off.`,
      `${file} の ${key} で、Duckgate のフックが無効になっています。`,
    ),
    removeKey(file, key),
  );

export const serverOff = (file: string, key: string) =>
  advice(
    text(
      `${key} in ${file} keeps Duckgate's server from starting.`,
      `${file} の ${key} で、Duckgate のサーバーが無効になっています。`,
    ),
    removeKey(file, key),
  );

export const serverShadowed = (file: string) =>
  advice(
    text(
      `${file} has another server named duckgate, which takes the place of this project's.`,
      `${file} にも duckgate という名前のサーバーがあり、このプロジェクトの設定より優先されます。`,
    ),
    text('Remove that entry.', 'そちらの設定を削除してください。'),
  );

export const toolsBackOn = (file: string, key: string) =>
  advice(
    text(
      `${visibleLine(key)} in ${file} switches built-in tools back on.`,
      `${file} の ${visibleLine(key)} で、内蔵ツールが有効に戻っています。`,
    ),
    removeKey(file, visibleLine(key)),
  );

export const variableOverrides = (variable: string) =>
  advice(
    text(
      `The variable ${variable} overrides Duckgate's settings.`,
      `環境変数 ${variable} が、Duckgate の設定より優先されています。`,
    ),
    text(`Unset ${variable}.`, `${variable} の設定を外してください。`),
  );

export const geminiAllowlist = (file: string) =>
  advice(
    text(
      `tools.core in ${file} hides every tool that it does not list, Duckgate's included.`,
      `${file} の tools.core に載っていないツールは、Duckgate のものも含めて使えなくなります。`,
    ),
    removeKey(file, 'tools.core'),
  );

export const folderDistrusted = (title: string, file: string) =>
  advice(
    text(
      `${title} distrusts this folder, so it ignores Duckgate's settings and keeps its own tools.`,
      `${title} がこのフォルダーを信頼しない設定なので、Duckgate の設定は読まれず、内蔵ツールも有効なままです。`,
    ),
    text(`Mark the folder as trusted in ${file}.`, `${file} で、このフォルダーを信頼済みにしてください。`),
  );

export const folderNotYetTrusted = (title: string) =>
  advice(
    text(
      `I found no sign that ${title} trusts this folder. Until it does, it ignores Duckgate's settings.`,
      `${title} はこのフォルダーをまだ信頼していないようです。信頼するまで、Duckgate の設定は効きません。`,
    ),
    text(
      `Start ${title} here, and trust the folder when it asks.`,
      `ここで ${title} を起動して、フォルダーを信頼してください。`,
    ),
  );

export const codexHookUntrusted = advice(
  text(
    "Codex skips Duckgate's hook until you trust it. Meanwhile only its read-only sandbox holds back apply_patch.",
    'Codex は、信頼されるまで Duckgate のフックを実行しません。その間、apply_patch を止めるのは Codex の読み取り専用サンドボックスだけです。',
  ),
  text(
    'Start Codex here, and trust the hook under /hooks.',
    'ここで Codex を起動して、/hooks からフックを信頼してください。',
  ),
);

export const codexHookElsewhere = (folder: string) =>
  advice(
    text(
      `This is a git worktree, so Codex takes its hooks from ${visibleLine(folder)}, and Duckgate's is not among them.`,
      `ここは git の worktree なので、Codex はフックを ${visibleLine(folder)} から読み込みます。そちらには Duckgate のフックがありません。`,
    ),
    text(
      'Run `duckgate init --client codex` there too.',
      'そちらでも `duckgate init --client codex` を実行してください。',
    ),
  );

export const rootOnly = (client: string, title: string, root: string) =>
  advice(
    text(
      `Started in a subfolder of this project, ${title} keeps its own tools.`,
      `このプロジェクトのサブフォルダーで起動した ${title} では、Duckgate のフックが効かず、内蔵ツールが有効なままです。`,
    ),
    text(
      `Always start it in ${visibleLine(root)}. Or guard the subfolders too, with \`duckgate init --client ${client} --user-hook\`.`,
      `必ず ${visibleLine(root)} で起動してください。サブフォルダーも守るには \`duckgate init --client ${client} --user-hook\` を実行します。`,
    ),
  );

export const otherServer = (server: string, file: string) =>
  advice(
    text(
      `The MCP server "${visibleLine(server)}" in ${file} does not go through the gate.`,
      `${file} の MCP サーバー「${visibleLine(server)}」は、Duckgate を通っていません。`,
    ),
    text(
      'Move it under `servers` in the policy and list its tools in an `mcp` entry, or switch it off for this project.',
      'ポリシーの `servers` に移して `mcp` の項目にツールを並べるか、このプロジェクトでは無効にしてください。',
    ),
  );

export const editorUnguarded = (title: string) =>
  advice(
    text(
      `${title} has Duckgate's tools, but I can neither switch off nor check its own.`,
      `${title} から Duckgate のツールを使えますが、内蔵ツールのほうは、こちらでは無効化も確認もできません。`,
    ),
    text(
      `Switch off the terminal and file tools in ${title}'s agent settings.`,
      `${title} のエージェント設定で、ターミナルとファイル操作のツールを無効にしてください。`,
    ),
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
export const userHookGuards = (title: string) =>
  text(
    `In a subfolder, the hook in your own settings stops ${title}'s own tools.`,
    `サブフォルダーでは、ユーザー設定のフックが ${title} の内蔵ツールを止めます。`,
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
