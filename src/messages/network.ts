import { sentences, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

export function networkNotStarted(cause: string): Text {
  return text(
    `I could not set up a private network for the command: ${visibleLine(cause)}. \`duckgate doctor\` checks the sandbox.`,
    `コマンド専用のネットワークを用意できませんでした: ${visibleLine(cause)}。\`duckgate doctor\` でサンドボックスの状態を確認できます。`,
  );
}

export const networkEnded = text(
  "The task's private network has ended. Stop the task's jobs, if it has any, and run the command again.",
  'このタスク専用のネットワークは終了しています。ジョブが残っていれば止めてから、コマンドをもう一度実行してください。',
);

// A command reads the proxy's answers in some tool's output, so they name Duckgate instead of saying "I".

export const secretMissing = text(
  "Duckgate refused this request: it lacks the proxy's user name and password. Use the whole URL in this command's HTTPS_PROXY.",
  'プロキシのユーザー名とパスワードがないため、Duckgate はこのリクエストを拒否しました。このコマンドの HTTPS_PROXY にある URL をそのまま使ってください。',
);

export const malformedRequest = text(
  'Duckgate refused a request that its proxy does not take. Use `CONNECT host:port`, or a full http:// URL with no user name and any method but TRACE.',
  'プロキシが扱えない形式のリクエストだったため、Duckgate は拒否しました。`CONNECT host:port` か、ユーザー名を含まない完全な http:// の URL（メソッドは TRACE 以外）を使ってください。',
);

const refused = (place: string, en: string, ja: string) =>
  text(`Duckgate refused the connection to ${place}. ${en}`, `Duckgate は ${place} への接続を拒否しました。${ja}`);

export const hostNotAllowed = (destination: string) =>
  refused(
    destination,
    'This command may not reach it. The policy lists the hosts that commands may reach under `domains`.',
    'このコマンドには許可されていない接続先です。接続できるホストは、ポリシーの `domains` で指定します。',
  );

export const notJudged = (destination: string) =>
  refused(
    destination,
    'An error kept it from being checked or logged. If that happens again, run `duckgate doctor`.',
    'エラーのため、確認または記録ができませんでした。繰り返し起きる場合は `duckgate doctor` を実行してください。',
  );

export const localAddress = (host: string, address: string) =>
  refused(
    host,
    `It leads to ${address}, a loopback, unspecified or link-local address. For a service on this machine, list its port under \`local_ports\` and connect to localhost.`,
    `接続先の ${address} は、ループバック、未指定、リンクローカルのいずれかのアドレスです。このマシン上のサービスを使うには、ポートを \`local_ports\` に書いて localhost に接続してください。`,
  );

export const ownAddress = (host: string) =>
  refused(
    host,
    'It leads to this machine, which sandbox-runtime does not reach by name. List the address itself under `domains`, and connect to that.',
    '接続先はこのマシン自身で、sandbox-runtime では名前で接続できません。`domains` に IP アドレスを書いて、そのアドレスに接続してください。',
  );

export const privateAddress = (host: string, address: string) =>
  refused(
    host,
    `It leads to the private address ${address}, which a wildcard does not cover. To allow it, list ${host} itself under \`domains\`.`,
    `接続先の ${address} はプライベートアドレスなので、ワイルドカードでは許可されません。許可するには、\`domains\` に ${host} をそのまま書いてください。`,
  );

export function unreachable(destination: string, cause: string): Text {
  return text(
    `Duckgate could not reach ${destination} (${visibleLine(cause)}). Check the name and the port, and that the server is up.`,
    `Duckgate は ${destination} に接続できませんでした（${visibleLine(cause)}）。ホスト名とポート、サーバーが動いているかを確認してください。`,
  );
}

export function parentProxyUnusable(variable: string): Text {
  return text(
    `Duckgate cannot use the proxy in its own ${variable}. Set that to an http:// or https:// URL (SOCKS is not supported), and start Duckgate again.`,
    `Duckgate 自身の ${variable} に設定されたプロキシは使えません。http:// か https:// の URL に直して（SOCKS には対応していません）、Duckgate を起動し直してください。`,
  );
}

export function parentProxyUnreachable(cause: string): Text {
  return text(
    `Duckgate could not reach this machine's own proxy (${visibleLine(cause)}). Check the proxy variables that Duckgate was started with.`,
    `Duckgate は、このマシンで設定されているプロキシに接続できませんでした（${visibleLine(cause)}）。Duckgate を起動したときのプロキシの環境変数を確認してください。`,
  );
}

export function parentProxyRefused(destination: string, status: number): Text {
  return text(
    `Duckgate allowed ${destination}, but this machine's own proxy answered ${status}. Check that proxy's rules, and the login in the proxy variables that Duckgate was started with.`,
    `Duckgate は ${destination} を許可しましたが、このマシンで設定されているプロキシが ${status} を返しました。プロキシ側の規則と、Duckgate を起動したときのプロキシの環境変数にある認証情報を確認してください。`,
  );
}

export function notAPort(port: number): Text {
  return text(
    `${port} is not a port. Use a whole number from 1 to 65535.`,
    `${port} はポート番号として使えません。1 から 65535 までの整数を指定してください。`,
  );
}

export function portBothWays(port: number): Text {
  return text(
    `Port ${port} cannot be in both \`local_ports\` and \`publish_ports\`. Take it out of one.`,
    `ポート ${port} を \`local_ports\` と \`publish_ports\` の両方に指定することはできません。どちらかから外してください。`,
  );
}

export function portTakenInside(port: number): Text {
  return text(
    `I could not forward port ${port} (\`local_ports\`): something in this task's sandbox already listens on it. Stop that job, or move it to another port.`,
    `ポート ${port}（\`local_ports\`）を転送できませんでした。このタスクのサンドボックス内ですでに使われています。そのジョブを止めるか、別のポートに変えてください。`,
  );
}

export function portTakenOutside(port: number): Text {
  return text(
    `I could not publish port ${port}: another program on this machine, or another task's job, already listens on it. Stop that one, or use another port and list it under \`publish_ports\`.`,
    `ポート ${port} を公開できませんでした。このマシンの別のプログラムか、別のタスクのジョブが使っています。そちらを止めるか、別のポートを \`publish_ports\` に書いて使ってください。`,
  );
}

export function portFailed(key: string, port: number, cause: string): Text {
  return sentences(
    text(
      `I could not listen on port ${port} (${visibleLine(cause)}). Use another port under \`${key}\`.`,
      `ポート ${port} で待ち受けできませんでした（${visibleLine(cause)}）。\`${key}\` には別のポートを指定してください。`,
    ),
    cause === 'EACCES' &&
      port < 1024 &&
      text('Ports below 1024 are for root here.', 'この環境では、1024 未満のポートは root 専用です。'),
  );
}
