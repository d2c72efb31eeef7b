import { lines, text, verbatim } from '../base/text.ts';

// Starting the chat, and reaching its model.

const examples = (model: string) =>
  verbatim(
    [
      '',
      `  Ollama      duckgate chat --base-url http://localhost:11434/v1 --model ${model}`,
      `  OpenAI      OPENAI_API_KEY=… duckgate chat --model ${model}`,
      `  Anthropic   ANTHROPIC_API_KEY=… duckgate chat --provider anthropic --model ${model}`,
      '',
    ].join('\n'),
  );

export const noModel = lines(
  text(
    'Which model shall I think with? For example:',
    'どのモデルを使いましょうか？ たとえば、次のように指定できます。',
  ),
  examples('NAME'),
  text(
    'Set DUCKGATE_MODEL and DUCKGATE_BASE_URL to keep your choice. `duckgate demo` needs no model.',
    'DUCKGATE_MODEL と DUCKGATE_BASE_URL に設定しておけば、毎回の指定は要りません。モデルなしで試すなら `duckgate demo` をどうぞ。',
  ),
);

export const noEndpoint = (model: string, keyVariable: string) =>
  lines(
    text(
      `Where do I find ${model}? Give its address with --base-url, or set ${keyVariable}. For example:`,
      `${model} にはどこで接続できますか？ --base-url で接続先を指定するか、${keyVariable} を設定してください。`,
    ),
    examples(model),
  );

export const unknownProvider = (name: string) =>
  text(
    `DUCKGATE_PROVIDER is "${name}". Use anthropic, or openai for any OpenAI-compatible endpoint.`,
    `DUCKGATE_PROVIDER が "${name}" になっています。anthropic か、OpenAI 互換の接続先なら openai を指定してください。`,
  );
export const unusableUrl = text(
  'The base URL should look like http://localhost:11434/v1, with no user name or password. A key goes in DUCKGATE_API_KEY.',
  '接続先は http://localhost:11434/v1 のような形で、ユーザー名やパスワードを含めずに指定してください。キーは DUCKGATE_API_KEY に設定できます。',
);
export const unusableKey = (variable: string) =>
  text(
    `${variable} holds a space or a character that no key has. Please set it again.`,
    `${variable} に、空白などキーには使えない文字が入っています。設定し直してください。`,
  );
export const badContext = (least: number) =>
  text(
    `--context takes a number of tokens, ${least} or more.`,
    `--context にはトークン数を ${least} 以上の整数で指定してください。`,
  );
export const badRoleModel = text(
  '--role-model takes a role and a model, as in worker=qwen3.',
  '--role-model は worker=qwen3 のように、ロールとモデルの組で指定してください。',
);
export const needsTerminal = text(
  'A conversation needs a terminal. From a script, use `duckgate chat -p "…"`.',
  '会話はターミナルで行ってください。スクリプトからは `duckgate chat -p "…"` を使えます。',
);
export const emptyPrompt = text('-p needs a message.', '-p にはメッセージを指定してください。');

export const noPolicyYet = (file: string) =>
  text(
    `There is no ${file} here yet. It says what I may do, so we need one first; \`duckgate init\` drafts it for you to read.`,
    `ここにはまだ ${file} がありません。私にできることを決めるファイルなので、先に用意しましょう。\`duckgate init\` で下書きを作れます。`,
  );
export const writePolicyNow = text('Shall we do that now?', '今ここで作りましょうか？');
export const policyIsNew = (file: string) =>
  text(
    `Before we start: ${file} says what I may do here, and it counts once you have accepted it.\n`,
    `始める前に確認させてください。ここで私にできることは ${file} で決まります。承認していただくと有効になります。\n`,
  );
export const policyEdited = (file: string) =>
  text(
    `${file} has changed since you accepted it. Until you accept it again, I can do only what both versions allow.\n`,
    `前回の承認から ${file} が変わっています。改めて承認されるまでは、変更前と変更後の両方で許可されていることだけを行います。\n`,
  );
export const comeBack = (file: string) =>
  text(
    `Edit ${file} as you like, and call me again with \`duckgate chat\`.`,
    `${file} を納得のいく内容に直したら、また \`duckgate chat\` で呼んでくださいね。`,
  );
export const acceptFirst = (file: string) =>
  text(
    `${file} has not been accepted here yet, so I can do nothing. Read it and run \`duckgate policy accept\`; in CI, pass --trust-policy.`,
    `${file} がまだ承認されていないため、何もできません。内容を確認して \`duckgate policy accept\` を実行してください（CI では --trust-policy を使えます）。`,
  );

export const FAULTS = {
  unreachable: (host: string, cause: string) =>
    text(
      `I can't reach the model at ${host} (${cause}). Check that it is running and that the address is right, then ask me again.`,
      `${host} のモデルに接続できません（${cause}）。起動しているか、接続先が合っているかを確かめてから、もう一度声をかけてください。`,
    ),
  redirected: (host: string) =>
    text(
      `${host} points to another address, and I don't follow that with your conversation. Give the final address as --base-url.`,
      `${host} から別のアドレスへ転送されました。会話の内容を守るため、転送先には送りません。最終的なアドレスを --base-url に指定してください。`,
    ),
  wrongKey: (host: string, variable: string, detail: string) =>
    text(
      `${host} did not accept the key in ${variable} (${detail}). Check it, and start the chat again.`,
      `${variable} のキーを ${host} が受け付けませんでした（${detail}）。キーを確かめて、チャットを起動し直してください。`,
    ),
  needsKey: (host: string) =>
    text(
      `${host} wants a key, and I have none for it: a provider's key goes only to that provider. Set DUCKGATE_API_KEY (and DUCKGATE_BASE_URL, if it names another address), and start the chat again.`,
      `${host} にはキーが必要ですが、この接続先用のキーがありません（各プロバイダーのキーは、そのプロバイダーにしか送りません）。DUCKGATE_API_KEY を設定して、起動し直してください。DUCKGATE_BASE_URL が別の接続先を指している場合は、そちらも合わせてください。`,
    ),
  noCredit: (host: string, detail: string) =>
    text(
      `The account at ${host} has run out of credit (${detail}). Once that is settled, we can go on from here.`,
      `${host} の利用枠を使い切ったようです（${detail}）。解消できたら、ここから続けられます。`,
    ),
  notFound: (host: string, model: string, detail: string) =>
    text(
      `I can't find ${model} at ${host} (${detail}). Check --model, and --base-url, which usually ends in /v1.`,
      `${host} に ${model} が見つかりません（${detail}）。--model と --base-url（多くは末尾が /v1）を確かめてください。`,
    ),
  busy: (host: string, status: number) =>
    text(
      `${host} is still busy or unwell (HTTP ${status}). Nothing is lost: ask me to go on in a little while.`,
      `${host} が混み合っているか、不調のようです（HTTP ${status}）。ここまでの会話は残っているので、少し待ってから「続けて」と声をかけてください。`,
    ),
  refused: (host: string, detail: string) =>
    text(
      `${host} could not answer that (${detail}). Our conversation is still here, so we can try again.`,
      `${host} から返事をもらえませんでした（${detail}）。会話は残っているので、もう一度試せます。`,
    ),
  broken: text(
    'The reply broke off, so I ran nothing from it. Ask me to go on, and I will pick it up.',
    '返事が途中で切れてしまったので、その分の操作は実行していません。「続けて」と声をかけてもらえれば再開します。',
  ),
  tooLong: text(
    'That is more than the model can take in, even with older parts left out. Try a shorter message, or a model with a larger context.',
    '古いやり取りを省いても、モデルが一度に読める量を超えてしまいました。メッセージを短くするか、コンテキストの大きいモデルをお試しください。',
  ),
};
