import { compose, listOf, plural, type Text, text, verbatim } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// The words of ai/allowed-tools.md, which are Markdown.

/** A code span that nothing inside it can end. */
export function code(value: string): string {
  const longest = Math.max(0, ...(value.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, space] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return fence + space + visibleLine(value) + space + fence;
}

export const codes = (values: readonly string[]): Text => listOf([...new Set(values)].map(code).map(verbatim));
export const labelled = (label: Text, value: Text) => compose((language) => `${label[language]}: ${value[language]}`);
export const qualified = (what: Text, notes: readonly Text[]) =>
  notes.length === 0 ? what : text(`${what.en} (${listOf(notes).en})`, `${what.ja}（${listOf(notes).ja}）`);

export const title = text('# What the AI agent may do', '# AI エージェントにできること');
export const introduction = (file: string) =>
  text(
    `Duckgate writes this page from ${code(file)}, and enforces that file. To change it, edit the policy and run \`duckgate policy docs\`.`,
    `このページは Duckgate が ${code(file)} から生成しています。変更するときはポリシーを編集して、\`duckgate policy docs\` を実行してください。`,
  );
export const currentStage = (name: string, position: number, count: number) =>
  text(
    `Stage: ${code(name)} (${position} of ${count}).`,
    `現在のステージは ${code(name)}（${position}/${count}）です。`,
  );
export const MODE_MEANS = {
  strict: text(
    'Mode: `strict`. A person is asked about every action.',
    'モードは `strict` で、すべての操作を人に確認します。',
  ),
  standard: text(
    'Mode: `standard`. A person is asked before changes and commands.',
    'モードは `standard` で、変更やコマンドの前に人に確認します。',
  ),
  draft: text(
    'Mode: `draft`. Changes and sandboxed commands go into a draft without a question, and the person reviews it once.',
    'モードは `draft` です。変更とサンドボックス内のコマンドは確認なしで下書きに入り、最後にまとめてレビューします。',
  ),
  trusted: text(
    'Mode: `trusted`. What is allowed runs without a question.',
    'モードは `trusted` で、許可された操作は確認なしで実行します。',
  ),
};
export const needsHandoff = text(
  'The worker acts only on a task that was handed to it.',
  'ワーカーは、引き継がれたタスクの中でだけ作業します。',
);

export const HEADINGS = {
  allowed: text('## Allowed for the worker', '## ワーカーに許可されていること'),
  forbidden: text('## Forbidden', '## 禁止されていること'),
};
export const roleHeading = (role: string) => text(`## The role ${code(role)}`, `## ロール ${code(role)}`);
export const laterHeading = (stage: string) =>
  text(`## Not yet: the ${code(stage)} stage`, `## 今後のステージ: ${code(stage)}`);

export const LABELS = {
  read: text('Read', '読み取り'),
  write: text('Create, edit, move and delete', '作成・編集・移動・削除'),
  run: text('Run', 'コマンドの実行'),
  git: text('git', 'git'),
  commandsRead: text('Commands may also read', 'コマンドからのみ読み取り可'),
  commandsReadDenied: text(
    'Denied, but commands, and so the agent, may read all of',
    '禁止されていても、コマンド（つまりエージェント）から全内容を読み取り可',
  ),
  secrets: text('Secrets', '秘密の値'),
  domains: text('Hosts that commands may reach', 'コマンドが接続できるホスト'),
  mayRequest: text('Ask you for more, with `request_access`', '`request_access` で追加をお願いできるもの'),
  localPorts: text('Ports of this machine that commands may reach', 'コマンドが接続できる、このマシンのポート'),
  publishPorts: text("A job's ports that open on this machine", 'このマシンから開けるジョブのポート'),
  maxProcesses: text('The most processes of a command', 'コマンドのプロセス数の上限'),
  maxMemory: text('The most memory of a command', 'コマンドのメモリの上限'),
  modelTools: text("The model provider's own tools", 'モデルのプロバイダー側のツール'),
  clientTools: text("The client's own tools", 'クライアント自身のツール'),
  noRead: text('Reading or changing', '読み取りと変更'),
  noWrite: text('Changing', '変更'),
  noRun: text('Running', 'コマンドの実行'),
  protectedBranches: text('Committing or pushing to', '次のブランチへのコミットと push'),
  needs: text('Evidence that it asks for', '必要な実績'),
};
export const nothing = text('Nothing.', 'ありません。');
export const anyCommand = text('any command, in the sandbox', '任意のコマンド（サンドボックス内）');
export const openPullRequests = text('Open pull requests', 'プルリクエストの作成');
export const readsProject = text(
  'Commands see every file that git does not ignore, unless it is forbidden below',
  'コマンドからは、git が無視しないファイルが見えます（禁止されたものは除く）',
);
export const readsHistory = text(
  "Commands see git's history, without the content of files that they may not see",
  'コマンドからは git の履歴が見えます（見えないファイルの内容は除く）',
);
export const mayReach = (domains: Text) => text(`may reach ${domains.en}`, `${domains.ja} に接続可`);
export const serverTools = (server: string) => text(`Tools of ${code(server)}`, `${code(server)} のツール`);
export const ASKED = { always: text('always asks', '毎回確認'), never: text('without asking', '確認なし') };
export const withNetwork = text('with the network', 'ネットワークあり');
export const narrowedArguments = text('with limits on the arguments', '引数に制限あり');
export const mayChange = (paths: Text) => text(`may change ${paths.en}`, `${paths.ja} を変更可`);
export const except = (paths: Text) => text(`except ${paths.en}`, `${paths.ja} は除く`);
export const mostFiles = (count: number) =>
  text(`at most ${plural(count, 'file')} a task`, `1 タスクにつき ${count} ファイルまで`);
export const mostLines = (count: number) =>
  text(`at most ${plural(count, 'line')} a file`, `1 ファイルにつき ${count} 行まで`);
export const defaultBranches = text(
  "`main`, `master` and the remote's default branch",
  '`main`、`master`、リモートの既定ブランチ',
);

export const alwaysForbidden = (file: string, gitHistory: boolean) => [
  gitHistory
    ? text(
        'Force pushes and rewriting real history. A commit reaches it only through the `git` tool or a review',
        '強制 push と実際の履歴の書き換え（コミットが履歴に入るのは、`git` ツールかレビューを通したときだけです）',
      )
    : text(
        'Force pushes and rewriting history. `git` is reached only through the `git` tool',
        '強制 push と履歴の書き換え（`git` は `git` ツールからのみ使えます）',
      ),
  text(
    `Changing ${code(file)}, \`ai/allowed-tools.md\`, \`.git\` or an agent's own settings`,
    `${code(file)}、\`ai/allowed-tools.md\`、\`.git\`、エージェント自身の設定の変更`,
  ),
  text('Anything that is not listed as allowed', '許可の一覧にないことすべて'),
];

export const daysBefore = (days: number) =>
  text(`${plural(days, 'day')} in the stage before`, `前のステージで ${days} 日`);
const rateOf = (what: Text, { runs, pass_rate }: { runs: number; pass_rate: number }) => {
  const percent = Number((pass_rate * 100).toFixed(1));
  return text(
    `${percent}% of the last ${runs} ${what.en} pass`,
    `直近 ${runs} 回の ${what.ja} の成功率が ${percent}% 以上`,
  );
};
export const testRate = (rate: { command: string; runs: number; pass_rate: number }) =>
  rateOf(text(`runs of ${code(rate.command)}`, code(rate.command)), rate);
export const ciRate = (rate: { runs: number; pass_rate: number }) => rateOf(text('CI runs', 'CI'), rate);

// What the commands say about the page.

export const pageWritten = (page: string) =>
  text(
    `Wrote ${page}, which tells people and agents the rules.`,
    `人とエージェント向けのルール説明を ${page} に書きました。`,
  );
export const pageCurrent = (page: string) => text(`${page} is up to date.`, `${page} は最新です。`);
export const pageStale = (page: string) =>
  text(
    `${page} does not match the policy. Run \`duckgate policy docs\` and commit the result.`,
    `${page} がポリシーと一致していません。\`duckgate policy docs\` を実行して、結果をコミットしてください。`,
  );
export const pageIsForeign = (page: string) =>
  text(
    `Someone else wrote ${page}, so I left it alone. \`duckgate policy docs\` can replace it.`,
    `${page} は Duckgate が書いたものではないので、そのままにしました。\`duckgate policy docs\` で置き換えられます。`,
  );
export const confirmReplace = (page: string) =>
  text(`Someone else wrote ${page}. Replace it?`, `${page} は Duckgate が書いたものではありません。置き換えますか？`);
export const pageIsLinked = (page: string) =>
  text(
    `${page} leads through a symbolic link, so I did not write it. Make it a plain file, then run \`duckgate policy docs\`.`,
    `${page} はシンボリックリンクの先にあるため、書き込みませんでした。通常のファイルにしてから \`duckgate policy docs\` を実行してください。`,
  );
