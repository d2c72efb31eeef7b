import { sentences, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// `.env` files, their stand-ins and registry logins.

/** What `env_files` opens, in plain words. */
export function opens({ path, key, host }: { path: string; key?: string; host?: string }, spell = visibleLine): Text {
  const file = spell(path);
  if (!key)
    return text(
      `give commands ${file} with stand-ins for its secrets`,
      `秘密の値を代替値にした ${file} のコマンドへの提供`,
    );
  if (!host) return text(`read the real value of ${key} in ${file}`, `${file} の ${key} の実際の値の読み取り`);
  return text(
    `send ${key} of ${file} to ${host} without seeing it`,
    `${file} の ${key} の ${host} への送信（値は見えません）`,
  );
}

export const usesLogins = text(
  'download from registries with your logins in .npmrc, without seeing them or publishing (a variable counts only in ~/.npmrc)',
  '.npmrc のログイン情報を使ったレジストリからのダウンロード（値は見えず、公開もできません。環境変数は ~/.npmrc でのみ使えます）',
);
export const readsDenied = (pattern: string) =>
  text(
    `let commands, and so the agent, read all of ${pattern} though it is denied`,
    `禁止されている ${pattern} の全内容の、コマンド（つまりエージェント）からの読み取り`,
  );
export const mayNow = (role: string, { en, ja }: Text) =>
  text(`Newly allows ${role} to ${en}`, `新たに許可：${role} による、${ja}`);

export function riskRevealed(keys: readonly string[]): Text {
  const { en, ja } = someOf(keys, keys.length);
  return text(
    `The agent can read the real value of ${en}, and what it reads goes to its model.`,
    `エージェントは ${ja} の実際の値を読めるようになり、読んだ内容はモデルに送られます。`,
  );
}

export const riskSent = text(
  'Every command of the task could reach that host and do there whatever the key allows, and that cannot be undone.',
  'このタスクのどのコマンドも、そのホストに接続し、キーで可能な操作をすべて行えるようになります。その操作は元に戻せません。',
);
export const riskKeyNames = text(
  'Commands see the names of all keys in the file, and values such as `true` or those of a tracked example file.',
  'コマンドからは、ファイル内のすべてのキー名と、`true` などの値や git 管理下のサンプルと同じ値が見えます。',
);

export const flagStandIn = text('holds a stand-in', '代替値を含む');
export function riskStandIn(paths: readonly string[]): Text {
  const { en, ja } = someOf(paths.map(visibleLine));
  return text(
    `There is a stand-in for a .env value in ${en}. It does not work outside the sandbox.`,
    `${ja} に、.env の値の代替値が入っています。サンドボックスの外では使えません。`,
  );
}

export function standIns(path: string, keys: readonly string[], sent: readonly string[], mayRequest: boolean): Text {
  const { en, ja } = someOf(keys, 30);
  const call = `request_access {"env_files":[{"path":${JSON.stringify(path)},"reveal":["KEY"],"send":{"API_KEY":["its.host"]}}]}`;
  return sentences(
    text(`In ${path}, these hold stand-ins: ${en}.`, `${path} の次のキーは代替値です：${ja}。`),
    sent.length > 0 &&
      text(
        `The real value of ${someOf(sent, 30).en} is put in on its way to its host.`,
        `${someOf(sent, 30).ja} は、指定のホストへ送るときに実際の値に置き換わります。`,
      ),
    mayRequest &&
      keys.some((key) => !sent.includes(key)) &&
      text(
        `If the task needs some, ask once with ${call}. Use send for a key that goes in an HTTPS header, and reveal for the rest.`,
        `必要なら ${call} でまとめてお願いできます。HTTPS のヘッダーで送るキーには send を、それ以外には reveal を使います。`,
      ),
  );
}

export const generatedPutBack = (path: string) =>
  text(
    `${path} is generated, so a change to it never lands, and is gone by the next command. Set variables on the command line, or ask the person to edit it.`,
    `${path} は生成されたファイルです。変更は反映されず、次のコマンドまでに元に戻ります。変数はコマンド行で指定するか、ユーザーに編集を頼んでください。`,
  );
export const envFileDenied = (path: string) =>
  text(
    `${path} is listed in env_files: commands can read it with stand-ins, and nothing can change it.`,
    `${path} は env_files に指定されています。コマンドからは代替値入りで読めますが、変更はできません。`,
  );
export const envUnreadable = (path: string) =>
  text(
    `Commands do not get ${path}: it is not a text file inside the project.`,
    `${path} はプロジェクト内のテキストファイルではないため、コマンドには渡していません。`,
  );
export const envLinked = (path: string) =>
  text(
    `Commands do not get ${path}: it is a link. Ask the person to list its target in env_files too, with the same keys.`,
    `${path} はリンクのため、コマンドには渡していません。リンク先も同じキーで env_files に書くよう、ユーザーに頼んでください。`,
  );
export const envUnparsed = (path: string, line: number) =>
  text(
    `Commands do not get ${path}: line ${line} is not one KEY=value. Ask the person to check its quotes and line breaks; a value that holds = needs quotes.`,
    `${path} の ${line} 行目が 1 つの KEY=value として読めないため、コマンドには渡していません。引用符と改行の確認をユーザーに頼んでください（= を含む値には引用符が必要です）。`,
  );

export const badEnvPath = text(
  'Name one file from the project root, with no pattern.',
  'パターンは使わず、プロジェクトのルートからのパスでファイルを 1 つ指定してください。',
);
export const notEnvName = text(
  'Only a file named like .env, .env.test or app.env can be requested.',
  'お願いできるのは、.env、.env.test、app.env のような名前のファイルだけです。',
);

export const secretExcepted = (path: string) =>
  text(
    `This lets commands, and so the agent, read every value in ${path}. List it under env_files instead, which keeps its secrets out.`,
    `この設定では、${path} のすべての値をコマンド（つまりエージェント）が読めます。代わりに env_files に書けば、秘密の値は渡りません。`,
  );
export const secretRevealed = (key: string) =>
  text(
    `This lets the agent read ${key}, which is named like a secret. If it only goes in an HTTPS header, list it under send instead.`,
    `この設定では、秘密の値らしい名前の ${key} をエージェントが読めます。HTTPS のヘッダーで送るだけなら、send に書いてください。`,
  );
