import { lines, plural, someOf, type Text, text, verbatim } from '../base/text.ts';

// Mistakes in the policy

export const badRegex = (pattern: string) =>
  text(
    `"${pattern}" is not a regular expression. Check its brackets and backslashes.`,
    `"${pattern}" は正規表現として読めません。かっこやバックスラッシュを確認してください。`,
  );

export const nameCollides = (name: string) =>
  text(
    `Two different tools would both be called ${name}. Give one of their servers another name.`,
    `別々のツールが、どちらも ${name} という名前になってしまいます。どちらかのサーバー名を変えてください。`,
  );

export const badUrl = text(
  'This is not an address that I can call. Start it with http:// or https://.',
  'このアドレスには接続できません。http:// か https:// で始めてください。',
);

export const strayKey = (key: string, needs: string) =>
  text(
    `\`${key}\` has an effect only together with \`${needs}\`. Please remove it.`,
    `\`${key}\` は \`${needs}\` と一緒のときだけ使えます。削除してください。`,
  );

export const programIsWritable = (owner: string, path: string, role: string) =>
  text(
    `${owner} runs outside the sandbox, and ${role} can write ${path}, which decides what it runs. Move it out of the project, or to where no role can write.`,
    `${owner} はサンドボックスの外で動きますが、その動作を決める ${path} を ${role} が書き換えられます。プロジェクトの外か、どのロールも書き込めない場所へ移してください。`,
  );

export const waysAround = (count: number) =>
  text(
    `${plural(count, 'error')}. As it stands, an agent could run code outside the sandbox.`,
    `エラーが ${count} 件あります。このままだと、エージェントがサンドボックスの外でコードを実行できてしまいます。`,
  );

// Reaching a server

export const variableUnset = (name: string) =>
  text(
    `The policy uses \${${name}}, which is not set. Set it where Duckgate is started, then start Duckgate again.`,
    `ポリシーで使っている \${${name}} が設定されていません。Duckgate を起動する環境で設定してから、起動し直してください。`,
  );

export const unreachable = (server: string, cause: string) =>
  lines(
    text(
      `I could not reach the server "${server}". Ask the person to check it under \`servers\`; the next call tries again.`,
      `サーバー "${server}" に接続できませんでした。ユーザーに \`servers\` の設定を確認してもらってください。次の呼び出しで、もう一度接続してみます。`,
    ),
    verbatim(cause),
  );

export const lacksTool = (server: string, tool: string) =>
  text(
    `The server "${server}" has no tool "${tool}", or its definition is not valid MCP. Ask the person to check the name in the policy.`,
    `サーバー "${server}" に "${tool}" というツールがないか、その定義が MCP の形式に合っていません。ユーザーにポリシーの名前を確認してもらってください。`,
  );

export const redirected = (server: string, target: string) =>
  text(
    `The server "${server}" redirects to ${target}, and I follow no redirect. If that address is right, ask the person to put it in the server's \`url\`.`,
    `サーバー "${server}" から ${target} へ転送されましたが、転送先には接続しません。正しいアドレスであれば、ユーザーに \`url\` を書き換えてもらってください。`,
  );

export const keyRefused = (server: string) =>
  text(
    `The server "${server}" did not accept the Authorization header (HTTP 401). Ask the person to check the token in its \`headers\`.`,
    `サーバー "${server}" に Authorization ヘッダーを受け付けてもらえませんでした（HTTP 401）。ユーザーに \`headers\` のトークンを確認してもらってください。`,
  );

export const busy = (server: string, seconds: number) =>
  text(
    `The server "${server}" has had too many requests (HTTP 429). Call again in ${seconds} s.`,
    `サーバー "${server}" のリクエスト数の上限に達しました（HTTP 429）。${seconds} 秒後に、もう一度呼び出してください。`,
  );

export const serverChanged = (server: string) =>
  text(
    `The settings of the server "${server}" changed meanwhile. Call again if it is still what you want.`,
    `待っている間にサーバー "${server}" の設定が変わりました。必要なら、もう一度呼び出してください。`,
  );

const unknownEnd = text(
  'It may have been carried out all the same: look before you call again.',
  '処理自体は実行されたかもしれません。呼び出し直す前に、状態を確かめてください。',
);

export const timedOut = (server: string, seconds: number) =>
  lines(
    text(
      `No result: the server "${server}" was silent for ${seconds} s, so I cancelled the call.`,
      `結果を受け取れませんでした。サーバー "${server}" から ${seconds} 秒間応答がなかったので、呼び出しを取り消しました。`,
    ),
    unknownEnd,
  );

export const brokeOff = (server: string, cause: string) =>
  lines(
    text(
      `No result: the call to the server "${server}" broke off.`,
      `結果を受け取れませんでした。サーバー "${server}" への呼び出しが途中で切れました。`,
    ),
    unknownEnd,
    verbatim(cause),
  );

export const wantsInput = (server: string) =>
  text(
    `The server "${server}" wanted to ask the person or the model something itself, which I do not pass on.`,
    `サーバー "${server}" がユーザーやモデルに直接質問しようとしました。こうした質問は取り次げません。`,
  );

export const reportedError = (server: string) =>
  text(
    `It did not work: the server "${server}" reported an error.`,
    `うまくいきませんでした。サーバー "${server}" がエラーを返しています。`,
  );

export const resultCut = text(
  '[The result is cut here, at about 30 KB. For the rest, ask the tool for a smaller part.]',
  '［結果が長いため、約 30 KB で省略しました。続きは、範囲を絞ってツールを呼び出してください。］',
);

export const attachmentWithheld = text(
  '[An attachment is left out: it holds a secret.]',
  '［秘密の値を含むため、添付データを省きました。］',
);

export const imageLeftOut = (fault: Text) =>
  text(`[An image is left out. ${fault.en}]`, `［画像を省きました。${fault.ja}］`);

// The question about a call

export const askCall = (server: string, tool: string) =>
  text(`May I use ${tool} on the server "${server}"?`, `サーバー "${server}" の ${tool} を使ってもいいですか？`);

export const actsUnconfined = text(
  'The server acts outside the sandbox, and I cannot undo what it does',
  'サーバーはサンドボックスの外で動くため、行った操作は元に戻せません',
);

export const leavesMachine = (host: string) => text(`The arguments are sent to ${host}`, `引数は ${host} に送られます`);

export const sendsSecret = text('The arguments seem to hold a secret', '引数に秘密の値が含まれているようです');

export const callScope = (server: string) =>
  text(
    `Whatever the server "${server}" can reach; the path rules do not bind it`,
    `サーバー "${server}" が扱えるものすべて（パスのルールは及びません）`,
  );

// A changed definition

export const askDefinitions = (server: string, tools: readonly string[]) =>
  text(
    `The server "${server}" now describes ${someOf(tools).en} differently. May I show the agent the new version?`,
    `サーバー "${server}" で ${someOf(tools).ja} の定義が変わりました。新しい内容をエージェントに見せてもいいですか？`,
  );

export const definitionsSteer = text(
  'A model follows what a tool description says. Look for instructions that do not belong there',
  'モデルはツールの説明文に従います。関係のない指示が紛れていないか見てください',
);

export const definitionsScope = text(
  'Every agent of this project. Until you say yes, calls to what changed are refused',
  'このプロジェクトのすべてのエージェント。承認されるまで、変わったツールは呼び出せません',
);

export const definitionChanged = (name: string, declined: string | undefined): Text =>
  declined
    ? text(
        `The definition of ${name} has changed, and the person said no to the new one. Go on without this tool. They can take the no back with \`duckgate reopen ${declined}\`.`,
        `${name} の定義が変わり、ユーザーは新しい定義を承認しませんでした。このツールを使わずに進めてください。\`duckgate reopen ${declined}\` で、もう一度確認できます。`,
      )
    : text(
        `The definition of ${name} has changed, and the person has to look at it first. Ask them to open \`duckgate inbox\`, then call again.`,
        `${name} の定義が変わったため、先にユーザーの確認が必要です。\`duckgate inbox\` で答えてもらってから、もう一度呼び出してください。`,
      );

// Notifications

export const notice = (project: string, role: string, summary: string) =>
  text(
    `Duckgate: ${role} in ${project} is waiting for your answer. ${summary}`,
    `Duckgate：${project} の ${role} がお返事を待っています。${summary}`,
  );
