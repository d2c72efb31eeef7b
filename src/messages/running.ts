import { about, listOf, plural, sentences, someOf, type Text, text } from '../base/text.ts';

// Asking about a command, and telling how it went.

const LONGEST_IN_SUMMARY = 100;

const isLong = (command: string) => command.length > LONGEST_IN_SUMMARY || command.includes('\n');

export function mayIRun(command: string, background = false): Text {
  const what = isLong(command) ? text('the command below', '下のコマンド') : text(`\`${command}\``, `\`${command}\` `);
  if (background)
    return text(`May I start ${what.en} in the background?`, `${what.ja}をバックグラウンドで起動してもいいですか？`);
  return text(`May I run ${what.en}?`, `${what.ja}を実行してもいいですか？`);
}

export function mayIKeep(command: string, exitCode: number | undefined): Text {
  const what = isLong(command) ? text('The command', 'コマンド') : text(`\`${command}\``, `\`${command}\` `);
  const how =
    exitCode === undefined
      ? text('was stopped', '途中で停止しました')
      : text(`failed with exit code ${exitCode}`, `終了コード ${exitCode} で失敗しました`);
  return text(
    `${what.en} ${how.en}. May I keep what it changed anyway?`,
    `${what.ja}は${how.ja}。それでも、変更された内容を残してもいいですか？`,
  );
}

export const noteRan = (exitCode: number | undefined) =>
  exitCode === undefined
    ? text('has run, and was stopped', '実行済み、途中で停止')
    : text(`has run, exit ${exitCode}`, `実行済み、終了コード ${exitCode}`);
export const noteLastLines = text('the last lines', '末尾の数行');
export const riskHalfDone = text(
  'The command did not succeed, so these changes may be half done or damaged.',
  'コマンドが正常に終わらなかったため、変更が途中だったり、壊れていたりするおそれがあります。',
);

export const RISKS = {
  unconfined: text(
    'There is no sandbox: it can read and change all that you can, even answer its own requests, and nothing can be undone.',
    'サンドボックスなしで動きます。あなたと同じ範囲を読み書きでき、確認に自分で答えることさえできます。元には戻せません。',
  ),
  secret: text('The command seems to hold a secret.', 'コマンドに秘密の情報が含まれているようです。'),
  network: text(
    'It uses the network, so it can send out what it sees.',
    'ネットワークを使うので、見えているものを外へ送れます。',
  ),
  runsCode: text(
    'It can run project code. What it changes is checked like an edit before it is kept.',
    'プロジェクトのコードが動くことがあります。変更は、編集と同じように確かめてから反映します。',
  ),
};

export const writesInto = about(
  (names) => `It writes into ${names}.`,
  (names) => `${names} に書き込みます。`,
);

export const mayAlsoChange = about(
  (names) => `It may change ${names}.`,
  (names) => `${names} を変更することがあります。`,
);

export function outputsHaveNoUndo(patterns: readonly string[]): Text {
  const names = someOf(patterns, patterns.length);
  return text(
    `Output under ${names.en} is kept without another question, and cannot be undone.`,
    `${names.ja} への出力は改めて確認せずに残します。これは元に戻せません。`,
  );
}

/** `network` is the whole of it, or what can be reached. */
export function reach(folder: string, confined: boolean, network: boolean | Text | undefined): Text {
  const start = folder ? text(folder, `${folder} `) : text('the project root', 'プロジェクトのルート');
  if (!confined) return text(`The whole machine, starting in ${start.en}.`, `マシン全体（${start.ja}で実行）。`);
  if (typeof network === 'object') {
    return text(
      `A sandbox in ${start.en}, which reaches only ${network.en}.`,
      `サンドボックスの中（${start.ja}で実行、接続できるのは ${network.ja} だけ）。`,
    );
  }
  return text(
    `A sandbox in ${start.en}, ${network ? 'with the' : 'with no'} network.`,
    `サンドボックスの中（${start.ja}で実行、ネットワーク${network ? 'あり' : 'なし'}）。`,
  );
}

export const noSuchFolder = (folder: string) =>
  about(
    (name) => `${name} is not a folder. Please check cwd.`,
    (name) => `${name} というフォルダーはありません。cwd を確かめてください。`,
  )([folder]);

export const groundShifted = text(
  'A path in the command now leads elsewhere. Please call again.',
  'コマンド中のパスの行き先が変わりました。もう一度呼び出してください。',
);

export const timedOut = (seconds: number) =>
  text(
    `The command was still running after ${seconds} s, so I stopped it. Run a smaller part, or give it longer. Only the person can raise the policy's \`timeout\`.`,
    `${seconds} 秒たっても終わらなかったので、コマンドを止めました。範囲を絞るか、時間を延ばしてください。ポリシーの \`timeout\` を延ばせるのはユーザーだけです。`,
  );

export function ending(exitCode: number | undefined, printed: boolean): Text | undefined {
  if (exitCode === undefined) return printed ? text('Output until then:', 'そこまでの出力:') : undefined;
  return text(
    `Exit code ${exitCode}. ${printed ? 'Output:' : 'No output.'}`,
    `終了コード ${exitCode}。${printed ? '出力:' : '出力はありません。'}`,
  );
}

export const ranButNothingKept = text(
  'The command itself ran, but nothing that it wrote was kept.',
  'コマンド自体は動きましたが、書き込みは何も反映していません。',
);

export const ignoreScratch = text(
  "If that is only a tool's scratch file, ask the person to add it to .gitignore; it then stays out, and the rest goes on.",
  'ツールの一時ファイルにすぎないなら、.gitignore に加えてもらってください。そのファイルだけを捨てて、残りを進められます。',
);

function because(wasStopped: boolean, en: string, ja: string): Text {
  return wasStopped
    ? text(`The command was stopped before its end, so ${en}`, `コマンドを途中で止めたため、${ja}`)
    : text(`The command failed, so ${en}`, `コマンドが失敗したため、${ja}`);
}

export const nothingKept = (wasStopped: boolean) =>
  because(wasStopped, 'nothing that it wrote was kept.', '書き込みは何も反映していません。');

export const noOutputKept = (wasStopped: boolean) =>
  because(wasStopped, 'output_paths are as they were.', 'output_paths は元のままです。');

export const outputKept = about(
  (names) => `Output kept: ${names}.`,
  (names) => `残した出力: ${names}。`,
);

export const outputRemoved = about(
  (names) => `Output removed: ${names}.`,
  (names) => `削除した出力: ${names}。`,
);

export const riskNotKept = about(
  (names) => `The command also wrote ${names}, which will not be kept.`,
  (names) => `コマンドは ${names} にも書き込みましたが、そちらは残りません。`,
);

export const toldOffline = text(
  "This command was offline. An install reaches its registry under a rule that names it, as the whole line, at the project's root. Any other download needs its host under `domains`: ask for that with request_access, if you have that tool.",
  'このコマンドはオフラインで実行しました。インストールがレジストリに接続できるのは、ルールにあるコマンドを、プロジェクトのルートで単独の行として実行したときです。それ以外のダウンロードには、接続先を `domains` に加える必要があります。request_access が使えるなら、それでお願いしてください。',
);

export const noSuchHost = text(
  'The sandbox reaches no outside host. If the command needs one, ask the person to list it under `domains`.',
  'サンドボックスから外部のホストには接続できません。必要なら、`domains` に加えてもらってください。',
);

export const proxyIgnored = text(
  'Listed domains are reached only through the proxy in HTTPS_PROXY. Some programs ignore it unless told, such as Java programs and fetch in Node 20.',
  '許可されたドメインへは、HTTPS_PROXY のプロキシ経由でのみ接続できます。Java や Node 20 の fetch などは、設定しないとプロキシを使いません。',
);

export const ownLoopback = text(
  "The sandbox has a localhost of its own. A service on the person's machine is reached only if `local_ports` lists its port.",
  'サンドボックスの localhost はマシンのものとは別です。マシン上のサービスに接続するには、そのポートを `local_ports` に加えてもらってください。',
);

/** Each group is names, with the key that would show them. */
export function hidden(groups: readonly (readonly [readonly string[], string])[]): Text {
  const parts = groups.map(([paths, key]) =>
    about(
      (names) => `${names} (to show: ${key})`,
      (names) => `${names}（見せるには ${key}）`,
    )(paths),
  );
  return sentences(text('Hidden from the command:', 'コマンドから隠したもの: '), listOf(parts));
}

export const ranUnconfined = (howToGet: Text) =>
  sentences(text('It ran with no sandbox.', 'サンドボックスなしで実行しました。'), howToGet);

export const bytesLost = (bytes: number) =>
  text(`[${plural(bytes, 'byte')} were too many to keep]`, `[多すぎるため ${bytes} バイトは保存していません]`);

export const cutHere = (characters: number, id: string, offset: number) =>
  text(
    `[${plural(characters, 'character')} left out. To read on, call \`wait\` with id "${id}" and offset ${offset}.]`,
    `[${characters} 文字を省略しました。続きは id "${id}"、offset ${offset} で \`wait\` を呼ぶと読めます。]`,
  );

export const noSuchText = text(
  'I hold no long output with that id and offset. Only the latest few are kept, so please run the command again.',
  'その id と offset の出力は手元にありません。残しているのは直近の数件だけなので、もう一度実行してください。',
);
