import { someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What `duckgate doctor` finds in a client's settings, and how to mend it.

/** What is wrong, and what to do about it. */
export const advice = (message: Text, fix: Text) => ({ message, fix });

export const serverSteered = (file: string, keys: readonly string[]) =>
  advice(
    text(
      `The duckgate entry in ${file} sets ${someOf(keys).en}, which can change the code that the server runs or the policy that it follows.`,
      `${file} の duckgate の設定に ${someOf(keys).ja} があります。サーバーが実行するコードや、従うポリシーが変わることがあります。`,
    ),
    text('Remove that, unless you put it there yourself.', 'ご自身で設定したものでなければ、削除してください。'),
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
  text(
    'Run `duckgate init --client NAME`, with claude, codex, gemini or opencode.',
    '`duckgate init --client NAME` を実行してください（NAME は claude・codex・gemini・opencode）。',
  ),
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

export const userHookGuards = (title: string) =>
  text(
    `In a subfolder, the hook in your own settings stops ${title}'s own tools.`,
    `サブフォルダーでは、ユーザー設定のフックが ${title} の内蔵ツールを止めます。`,
  );
