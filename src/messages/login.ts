import { lines, someOf, text, verbatim } from '../base/text.ts';

export const noSuchServer = (server: string, known: readonly string[]) =>
  known.length > 0
    ? text(
        `The accepted policy has no server "${server}" with a \`url\`. It has: ${someOf(known).en}.`,
        `承認済みのポリシーに、\`url\` を持つサーバー "${server}" はありません。あるのは ${someOf(known).ja} です。`,
      )
    : text(
        `The accepted policy has no server with a \`url\`. Add "${server}" under \`servers\`, then run \`duckgate policy accept\`.`,
        `承認済みのポリシーに、\`url\` を持つサーバーがありません。\`servers\` に "${server}" を追加して、\`duckgate policy accept\` を実行してください。`,
      );

export const hasOwnKey = (server: string) =>
  text(
    `The policy gives "${server}" an Authorization header, so a login would not be used. Remove that header first.`,
    `ポリシーで "${server}" に Authorization ヘッダーを設定しているため、ログインしても使われません。先にそのヘッダーを削除してください。`,
  );

export const insecure = (origin: string) =>
  text(
    `${origin} is not HTTPS, so others could read the login. I stopped here. Check the server's address.`,
    `${origin} は HTTPS ではなく、ログイン情報を盗み見られるおそれがあるため中止しました。サーバーのアドレスを確認してください。`,
  );

export const openInBrowser = (server: string, url: string) =>
  lines(
    text(
      `To log in to "${server}", open this in a browser on this machine. I'll wait five minutes.`,
      `"${server}" にログインするには、このマシンのブラウザーで次のアドレスを開いてください。5 分間お待ちします。`,
    ),
    verbatim(`\n${url}\n`),
  );

export const backToTerminal = text(
  'You can close this tab. The terminal says how the login went.',
  'このタブは閉じてかまいません。ログインの結果はターミナルに表示されます。',
);

export const nobodyCame = text(
  'The browser did not come back in time. Run the command again when you are ready.',
  '時間内にブラウザーから応答がありませんでした。準備ができたら、もう一度実行してください。',
);

export const loginFailed = (server: string, cause: string) =>
  lines(
    text(`I could not log in to "${server}".`, `"${server}" にログインできませんでした。`),
    verbatim(cause),
    /regist/i.test(cause) &&
      text(
        'If the provider wants clients to be registered beforehand, give --client-id and --port.',
        'クライアントの事前登録が必要な場合は、--client-id と --port を指定してください。',
      ),
  );

export const loggedIn = (server: string, renews: boolean) =>
  lines(
    text(
      `Logged in to "${server}". This project's agents can use its listed tools now, and never see the token.`,
      `"${server}" にログインしました。このプロジェクトのエージェントは、ポリシーにあるツールを使えます。トークンはエージェントには渡りません。`,
    ),
    !renews &&
      text(
        'The provider gave no way to renew the login, so you will need to log in again when it expires.',
        'このログインは自動では更新できないため、期限が切れたらもう一度ログインしてください。',
      ),
  );

export const notLoggedIn = (server: string) =>
  text(`This project has no login to "${server}".`, `このプロジェクトは "${server}" にログインしていません。`);

export const loggedOut = (server: string, revoked: boolean) =>
  lines(
    text(
      `Logged out of "${server}": its tokens are deleted here.`,
      `"${server}" からログアウトし、手元のトークンを削除しました。`,
    ),
    !revoked &&
      text(
        "The provider did not confirm that it has withdrawn them. You can remove Duckgate's access in your account there.",
        '認可サーバー側での無効化は確認できませんでした。必要なら、そのサービスのアカウント設定で Duckgate の連携を解除してください。',
      ),
  );

export const loginNeeded = (server: string) =>
  text(
    `The server "${server}" needs a login, or the last one has ended. Ask the person to run \`duckgate login ${server}\`, then call again.`,
    `サーバー "${server}" は未ログインか、ログインの期限が切れています。ユーザーに \`duckgate login ${server}\` を実行してもらってから、もう一度呼び出してください。`,
  );

export const scopeNeeded = (server: string, scopes: string) => {
  const command = `duckgate login ${server}${scopes && ` --scope "${scopes}"`}`;
  return text(
    `The login to "${server}" does not cover this call. The person can widen it with \`${command}\`.`,
    `"${server}" への今のログインでは、この操作の権限が足りません。ユーザーが \`${command}\` で権限を追加できます。`,
  );
};
