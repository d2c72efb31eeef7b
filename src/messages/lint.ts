import { plural, someOf, type Text, text } from '../base/text.ts';

export const missesDeeper = (pattern: string, missed: string, anywhere: string) =>
  text(
    `"${pattern}" holds only at the root, so it misses ${missed}. Write "${anywhere}" to deny it at any depth.`,
    `"${pattern}" はルート直下にしか効かないため、${missed} は拒否されません。どの階層でも拒否するには "${anywhere}" と書いてください。`,
  );
export const looksAbsolute = (pattern: string, fromRoot: string | undefined) =>
  text(
    `"${pattern}" looks like a path on this machine, but patterns start at the project root. ${fromRoot ? `Write "${fromRoot}".` : 'The file tools never reach outside the project.'}`,
    `"${pattern}" は絶対パスに見えますが、パターンはプロジェクトのルートが起点です。${fromRoot ? `"${fromRoot}" と書いてください。` : 'ファイル操作はもともとプロジェクトの外には届きません。'}`,
  );
export function deniesOnlyHere(pattern: string, fromRoot: readonly string[]): Text {
  const fix = fromRoot.map((each) => `"${each}"`).join(', ');
  return text(
    `"${pattern}" denies only while the project is at this place, and not in another checkout. Write ${fix}.`,
    `"${pattern}" はプロジェクトがこの場所にあるときだけ有効で、別のチェックアウトでは効きません。${fix} と書いてください。`,
  );
}
export function secretReadable(paths: readonly string[], patterns: readonly string[], byCommands: boolean): Text {
  const [shown, fix] = [someOf(paths, 3), patterns.map((pattern) => `"${pattern}"`).join(', ')];
  return text(
    `This lets ${byCommands ? 'commands' : 'the agent'} read ${shown.en}, where secrets are often kept. Add ${fix} to deny_paths.`,
    `この設定では、秘密情報が入りやすい ${shown.ja} を${byCommands ? 'コマンド' : 'エージェント'}が読めます。deny_paths に ${fix} を追加してください。`,
  );
}
export const takenBack = (allowed: string, denied: string, line: number) =>
  text(
    `"${allowed}" allows nothing: "${denied}" on line ${line} denies it, and a denial always wins.`,
    `"${allowed}" は ${line} 行目の "${denied}" で拒否されるため、効果がありません（拒否がつねに優先されます）。`,
  );

export const runsAnything = (command: string) =>
  text(
    `"${command}" can run any code at all. Name the script or tool, or write "*" if that is what you mean.`,
    `"${command}" は任意のコードを実行できます。スクリプトやツールの名前まで書くか、意図どおりなら "*" と書いてください。`,
  );
export const removesAnything = (command: string) =>
  text(
    `"${command}" can remove any file, and without a sandbox there is no undo. fs_delete does the same job safely.`,
    `"${command}" はどのファイルでも削除でき、サンドボックスがないと元に戻せません。fs_delete なら安全に削除できます。`,
  );
export const anyWithNetwork = (command: string) =>
  text(
    `"${command}" with network: true can send all that commands see to anywhere. Give the network to named commands only.`,
    `"${command}" に network: true を付けると、コマンドから見える内容をどこへでも送れます。ネットワークは特定のコマンドだけに許可してください。`,
  );
export const anyWithoutSandbox = text(
  '"*" needs a sandbox, so under sandbox: off it allows nothing. List the commands instead.',
  '"*" にはサンドボックスが必要なため、sandbox: off では効果がありません。コマンドを個別に書いてください。',
);
export const needsHistory = (command: string, flag: string) =>
  text(
    `"${command}" uses ${flag}, but commands see no git history. It would find nothing to check, and pass. Set git_history: true, or allow the full run instead.`,
    `"${command}" は ${flag} を使いますが、コマンドからは git の履歴が見えません。対象なしで成功してしまうので、git_history: true を指定するか、全体を実行するコマンドにしてください。`,
  );
export const gitIsATool = (command: string) =>
  text(
    `"${command}" allows nothing: that use of git never runs as a command. Use a git entry with allowed_operations.`,
    `この git の操作はコマンドとしては実行できないため、"${command}" は効果がありません。git の項目の allowed_operations を使ってください。`,
  );
export const gitNeedsHistory = (command: string) =>
  text(
    `"${command}" allows nothing without git_history: true. Set that, or use a git entry with allowed_operations.`,
    `git_history: true がないため、"${command}" は効果がありません。これを指定するか、git の項目の allowed_operations を使ってください。`,
  );
export const wholeNetwork = (command: string) =>
  text(
    `"${command}" has network: true, so it can reach any host, and every service on this machine. List what it needs under domains or local_ports instead.`,
    `"${command}" は network: true のため、あらゆるホストと、このマシンのすべてのサービスに接続できます。代わりに、必要な接続先だけを domains か local_ports に書いてください。`,
  );
export const sharedDomain = (domain: string) =>
  text(
    `Anyone can have a host under "${domain}", so commands could send what they see to a stranger. Name the hosts that you need.`,
    `"${domain}" の下には誰でもホストを作れるため、コマンドから見える内容を第三者に送れてしまいます。必要なホストを個別に書いてください。`,
  );
export const riskyPort = (port: number, service: string) =>
  text(
    `Port ${port} usually belongs to ${service}, through which a command could act outside the sandbox. Take it out of local_ports, unless something else listens there.`,
    `ポート ${port} は通常 ${service} のもので、コマンドがサンドボックスの外を操作する経路になります。別の用途でなければ local_ports から外してください。`,
  );
export const noTestEvidence = (stage: string, before: string, command: string) =>
  text(
    `${stage} asks for runs of "${command}", which ${before} does not allow. Add it to allowed_commands there.`,
    `${stage} には "${command}" の実績が必要ですが、${before} では実行できません。${before} の allowed_commands に追加してください。`,
  );
export const noCiEvidence = (stage: string, before: string) =>
  text(
    `${stage} asks for CI results of commits made through me, but ${before} allows no commit. Add commit to allowed_operations there.`,
    `${stage} には Duckgate 経由のコミットの CI 実績が必要ですが、${before} ではコミットできません。${before} の allowed_operations に commit を追加してください。`,
  );

export const neverInStrict = text(
  'ask: never does nothing here: strict mode asks about everything.',
  'strict モードではすべて確認するため、この ask: never は効果がありません。',
);
export const neverShadowed = (line: number) =>
  text(
    `ask: never has no effect where the rule on line ${line} allows the same and asks: the stricter one wins. Narrow that rule.`,
    `${line} 行目のルールも同じ操作に当てはまり、厳しいほうが優先されるため、この ask: never は効きません。${line} 行目の範囲を狭めてください。`,
  );
export const emptyEntry = (name: string, key: string) =>
  text(
    `This ${name} entry allows nothing. List what it may do under ${key}, or remove it.`,
    `この ${name} の項目は何も許可していません。${key} に対象を書くか、項目を削除してください。`,
  );
export const plannerHasTool = (role: string, name: string) =>
  text(
    `${role} is given ${name}, so it can reach the machine without a handoff. Leave that to the worker, or make a role of your own.`,
    `${role} に ${name} があると、引き継ぎなしでマシンを操作できます。ワーカーに任せるか、別のロールを作ってください。`,
  );
export const sandboxOff = text(
  'With sandbox: off, commands can do all that you can, and nothing they change is judged or undoable. Keep it for throwaway machines.',
  'sandbox: off では、コマンドがあなたと同じ権限で動き、変更の判定も取り消しもできません。使い捨てのマシンだけで使ってください。',
);

export const LEVELS = { error: text('error', 'エラー'), warning: text('warning', '注意') };
export const allClear = (file: string) =>
  text(`I found nothing wrong in ${file}.`, `${file} に問題は見つかりませんでした。`);
export const warningCount = (count: number) =>
  text(
    `The policy is valid, with ${plural(count, 'warning')}.`,
    `ポリシーは有効ですが、気になる点が ${count} 件あります。`,
  );
export const errorCount = (count: number) =>
  text(
    `${plural(count, 'error')}. Every call is denied until the file is mended.`,
    `エラーが ${count} 件あります。直すまでは、すべての操作を拒否します。`,
  );
