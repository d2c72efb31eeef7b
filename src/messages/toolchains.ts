import { someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// Installs, and the folders of the machine that a toolchain needs.

const all = (items: readonly string[]) => someOf(items.map(visibleLine), items.length);

export function mayIOpenRegistry(program: string, domains: readonly string[]): Text {
  const { en, ja } = all(domains);
  return text(
    `A command wants to reach the registry of ${program}. For this task, may commands connect to ${en}?`,
    `コマンドが ${program} のレジストリに接続しようとしています。このタスクの間、${ja} への接続を許可してもらえますか？`,
  );
}

export function riskOpensRegistry(domains: readonly string[]): Text {
  const { en, ja } = all(domains);
  return text(
    `A yes also opens ${en} to every command of this task, which can send there what it sees. Further installs are not asked about.`,
    `承認すると、このタスクのすべてのコマンドが ${ja} に接続し、見えているものを送れるようになります。以後のインストールは確認しません。`,
  );
}

export const registryAwaitsAnswer = (id: string) =>
  text(
    `The person has been asked, and did not answer in time. Call \`wait\` with id "${id}", and after a yes run the command again.`,
    `ユーザーに確認しましたが、時間内に返事がありませんでした。id "${id}" で \`wait\` を呼び、承認されたらコマンドをもう一度実行してください。`,
  );

export const installing = (command: string, seconds: number, line: string) =>
  text(
    `The files have landed. \`${visibleLine(command)}\` has run for ${seconds} s. ${line}`.trim(),
    `ファイルは反映済みです。\`${visibleLine(command)}\` を実行中です（${seconds} 秒）。${line}`,
  );

export function riskInstallsOutside(commands: readonly string[]): Text {
  const { en, ja } = all(commands.map((command) => `\`${command}\``));
  return text(
    `It changes dependencies that are installed outside the project. After a yes, run ${en} yourself.`,
    `プロジェクトの外にインストールされる依存パッケージが変わります。承認したあと、お手元で ${ja} を実行してください。`,
  );
}

export function folderClosed(path: string): Text {
  const shown = visibleLine(path);
  return text(
    `${shown} cannot be requested. Name an existing folder of a toolchain outside the project, such as ~/.cache/tool: not the home folder, the system's, Duckgate's own, or one that holds keys, logins or a socket.`,
    `${shown} はお願いできません。~/.cache/tool のように、プロジェクトの外に実在するツールのフォルダーを指定してください。ホームフォルダー、システムや Duckgate 自身のフォルダー、鍵やログイン情報、ソケットのある場所は対象外です。`,
  );
}

export const unmaskProc = text(
  'The container masks parts of /proc, as Docker does, so bubblewrap cannot mount its own. To get a sandbox, start the container with `--security-opt systempaths=unconfined` (Podman: `--security-opt unmask=ALL`). If the container is a throwaway anyway, set `sandbox: off` in the policy.',
  'Docker などのコンテナが /proc の一部を隠しているため、bubblewrap が /proc をマウントできません。サンドボックスを使うには、`--security-opt systempaths=unconfined`（Podman では `--security-opt unmask=ALL`）を付けてコンテナを起動してください。もともと使い捨てのコンテナなら、ポリシーに `sandbox: off` と書けます。',
);
