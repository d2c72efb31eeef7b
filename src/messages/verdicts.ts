import { sentences, someOf, type Text, text } from '../base/text.ts';

type Access = 'read' | 'write';
const VERBS = { read: text('read', '読み取り'), write: text('changed', '変更') };

function allowedInstead(allowed: readonly string[]): Text {
  if (allowed.length === 0) return text('Nothing is listed for this role.', 'このロールには何も許可されていません。');
  const some = someOf(allowed, 20);
  return text(`Allowed: ${some.en}.`, `許可されているのは ${some.ja} です。`);
}

const offering = (reason: Text, allowed: readonly string[]) => sentences(reason, allowedInstead(allowed));

export const outsideProject = (path: string) =>
  text(
    `${path} leads outside the project. No call reaches there: use a path inside it.`,
    `${path} はプロジェクトの外を指しています。そこに届く呼び出しはないので、プロジェクト内のパスを使ってください。`,
  );

export const protectedPath = (path: string, access: Access) =>
  text(
    `${path} is protected and cannot be ${VERBS[access].en}, whatever the policy says. Only the person can do that, by hand.`,
    `${path} は保護されているため、ポリシーの内容にかかわらず${VERBS[access].ja}できません。必要ならユーザーに直接お願いしてください。`,
  );

export const deniedPath = (path: string, pattern: string, allowed: readonly string[]) =>
  offering(
    text(
      `${path} is off limits: it matches "${pattern}" in deny_paths.`,
      `${path} は deny_paths の "${pattern}" に当たるため扱えません。`,
    ),
    allowed,
  );

export const unlistedPath = (path: string, access: Access, allowed: readonly string[]) =>
  offering(
    text(
      `${path} is not among the paths that may be ${VERBS[access].en}.`,
      `${path} は${VERBS[access].ja}できるパスに含まれていません。`,
    ),
    allowed,
  );

export const ignoredPath = (path: string) =>
  text(
    `Git ignores ${path}, or did, so it is hidden until a pattern names it or git tracks it.`,
    `${path} は git の無視対象（または以前そうだったもの）です。パターンで名指しされるか、git の管理下に入るまでは隠します。`,
  );

export const outsideTask = (what: string, task: string, allowed: readonly string[]) =>
  offering(text(`${what} is outside task ${task}.`, `${what} はタスク ${task} の範囲外です。`), allowed);

const PROPOSE = text(
  'To go on, propose a new task with `handoff`; the person only has to say yes once.',
  '続けるには `handoff` で新しいタスクを提案してください。ユーザーの承認は 1 回で済みます。',
);

export const tooManyFiles = (count: number, most: number) =>
  text(
    `This would make ${count} changed files in this task, and max_files is ${most}. ${PROPOSE.en}`,
    `このタスクで変更したファイルが ${count} 個になり、上限（max_files: ${most}）を超えます。${PROPOSE.ja}`,
  );

export const tooManyLines = (path: string, count: number, most: number) =>
  text(
    `This would make ${count} changed lines of ${path} in this task, and max_lines_per_file is ${most}. Make a smaller change if you can. ${PROPOSE.en}`,
    `このタスクでの ${path} の変更が ${count} 行になり、上限（max_lines_per_file: ${most}）を超えます。できれば変更を小さくしてください。${PROPOSE.ja}`,
  );

export const deniedCommand = (command: string, pattern: string, allowed: readonly string[]) =>
  offering(
    text(
      `\`${command}\` is stopped by "${pattern}" in deny_commands.`,
      `\`${command}\` は deny_commands の "${pattern}" に当たるため実行できません。`,
    ),
    allowed,
  );

export const unlistedCommand = (command: string, allowed: readonly string[]) =>
  offering(
    text(`\`${command}\` is not in allowed_commands.`, `\`${command}\` は allowed_commands にありません。`),
    allowed,
  );

export const useFileTool = (tool: string) =>
  text(`For this, there is the \`${tool}\` tool.`, `この用途には \`${tool}\` ツールを使えます。`);

export const unlistedVariable = (name: string, allowed: readonly string[]) =>
  offering(
    text(
      `A command may not set ${name}, as \`env\` does not list it.`,
      `${name} は \`env\` にないため設定できません。`,
    ),
    allowed,
  );

export const unlistedDomain = (domain: string) =>
  text(
    `${domain} is not among the hosts that this command may reach. To allow it, the person adds "${domain}" to \`domains\` of shell_exec, or of the command's rule.`,
    `${domain} は、このコマンドが接続できるホストに含まれていません。必要なら、shell_exec かコマンドのルールの \`domains\` に "${domain}" を追加するようユーザーにお願いしてください。`,
  );

export const unplannedDomain = (domain: string) =>
  text(
    `${domain} was not allowed when this command started. Run the command again.`,
    `${domain} は、このコマンドの開始時には許可されていませんでした。コマンドを実行し直してください。`,
  );

export const unlistedPort = (port: number, key: string) =>
  text(
    `Port ${port} is not in \`${key}\`. To allow it, the person adds it there, in the shell_exec entry.`,
    `ポート ${port} は \`${key}\` にありません。必要なら、shell_exec の \`${key}\` に追加するようユーザーにお願いしてください。`,
  );

export const useGitTool = (calls: readonly string[]) =>
  text(
    `git does not run as a command for this. Call the \`git\` tool instead: ${calls.join(', and then ')}`,
    `この git の操作はコマンドとしては実行できません。代わりに \`git\` ツールを呼んでください：${calls.join('、続けて ')}`,
  );

export const noGitCall = text(
  'git does not run as a command for this, and there is no `git` tool call that this role may make for it. Ask the person to run it.',
  'この git の操作はコマンドとしては実行できず、このロールが代わりに使える `git` ツールの操作もありません。ユーザーに実行をお願いしてください。',
);

export const gitNeedsHistory = text(
  'This needs `git_history: true` in the shell_exec entry, a rule and a sandbox.',
  'これを実行するには、shell_exec の `git_history: true` と、許可するルール、サンドボックスが必要です。',
);

export const gitNeedsSandbox = text(
  '`git_history` works only with a sandbox, and none is in use.',
  '`git_history` はサンドボックスがあるときだけ有効ですが、今は使われていません。',
);

export const WITHHELD = {
  unknown: text('what the line runs cannot be known beforehand', '実行される内容を事前に確定できない'),
  notAlone: text('the line holds more than that command', 'そのコマンド以外のものが同じ行にある'),
  wrapped: text('another program starts that command', '別のプログラムを経由して起動している'),
  elsewhere: text('it does not start at the project root', 'プロジェクトのルート以外で実行している'),
  unlisted: (name: string) =>
    text(`it sets ${name}, which \`env\` does not list`, `\`env\` にない ${name} を設定している`),
  choosesCode: (name: string) =>
    text(`it sets ${name}, which can change what code runs`, `実行されるコードを変えられる ${name} を設定している`),
};

export function extrasWithheld(rule: string, keys: readonly string[], cause: Text, command: string | undefined): Text {
  const names = keys.map((key) => `\`${key}\``);
  const what = command
    ? text(`\`${command}\``, `\`${command}\` `)
    : text('one command, in plain words,', '変数などを使わない 1 つのコマンド');
  return sentences(
    text(
      `This line does not get the ${names.join(', ')} of the rule "${rule}", because ${cause.en}.`,
      `${cause.ja}ため、ルール "${rule}" の ${names.join('、')} はこの行には適用されません。`,
    ),
    text(
      `For that, run ${what.en} by itself at the project root. Variables that \`env\` lists may come before it, and \`2>&1\` or filters such as \`| tail\` after it.`,
      `適用するには、${what.ja}をプロジェクトのルートで単独で実行してください。前に \`env\` にある変数、後ろに \`2>&1\` や \`| tail\` などのフィルターを付けるのは構いません。`,
    ),
  );
}

export const anyCommandNeedsSandbox = text(
  'allowed_commands: ["*"] works only with a sandbox, and none is in use. List the command itself, or use a sandbox.',
  'allowed_commands: ["*"] はサンドボックスがあるときだけ有効ですが、今は使われていません。コマンドを個別に書くか、サンドボックスを使ってください。',
);

export const sandboxRequired = text(
  'The policy requires a sandbox, and none works here.',
  'ポリシーでサンドボックスが必須になっていますが、この環境では使えません。',
);

export const unconfinedNeedsPerson = text(
  "With no sandbox, each command needs a person's yes, and trusted mode asks nobody.",
  'サンドボックスがない環境ではコマンドごとに承認が必要ですが、trusted モードでは確認を行いません。',
);

export const deniedOperation = (operation: string, allowed: readonly string[]) =>
  offering(text(`git ${operation} is not allowed.`, `git ${operation} は許可されていません。`), allowed);

export const protectedBranch = (branch: string) =>
  text(
    `${branch} is a protected branch, and takes no commit, merge or push. Make a branch first (operation "branch").`,
    `${branch} は保護されたブランチなので、コミット、マージ、プッシュはできません。先に operation "branch" でブランチを作ってください。`,
  );

export const unlistedTool = (tool: string, allowed: readonly string[]) =>
  offering(text(`This role has no tool ${tool}.`, `このロールでは ${tool} を使えません。`), allowed);

export const argumentsNarrowed = (detail: string) =>
  text(`The policy does not allow these arguments: ${detail}`, `この引数はポリシーで許可されていません：${detail}`);

export const wrongReceiver = (to: string, allowed: readonly string[]) =>
  offering(text(`This role cannot hand work to "${to}".`, `このロールから "${to}" には引き継げません。`), allowed);

export const ownTaskNeedsPerson = text(
  "A task that a worker proposes for itself needs a person's yes, and trusted mode asks nobody. The person can run `duckgate task new GOAL`.",
  'ワーカー自身が提案したタスクには承認が必要ですが、trusted モードでは確認を行いません。ユーザーに `duckgate task new GOAL` をお願いしてください。',
);

export const needsTask = text(
  'This project requires a handoff (require_handoff). Take a task with `task_accept`, or propose one with `handoff`.',
  'このプロジェクトでは引き継ぎが必須です（require_handoff）。`task_accept` でタスクを受け取るか、`handoff` で提案してください。',
);

export const taskEnded = text(
  'Your task is reported or closed, so nothing may be changed until it is sent back or you take another.',
  'タスクは報告済みか終了済みです。差し戻されるか、別のタスクを受け取るまでは何も変更できません。',
);

export const nothingMatches = text('No rule allows this.', 'これを許可するルールがありません。');
export const allowedLow = text('Allowed, and low in risk.', '許可されていて、リスクも低い操作です。');
export const allowedWithCommand = text(
  'The policy lists it, so it is allowed along with the command.',
  'ポリシーに書かれているため、コマンドと合わせて許可されます。',
);
export const allowedByEntry = text(
  'Allowed, and its entry says `ask: never`.',
  '許可されていて、`ask: never` が指定されています。',
);
export const allowedTrusted = text(
  'Allowed, and trusted mode asks nothing.',
  '許可されていて、trusted モードでは確認しません。',
);
export const askedHigh = text(
  'Allowed, but risky, so the person is asked.',
  '許可されていますが、リスクがあるので確認します。',
);
export const askedByEntry = text(
  'Allowed, and its entry says `ask: always`.',
  '許可されていますが、`ask: always` が指定されているので確認します。',
);
export const askedStrict = text(
  'Allowed, and strict mode asks about everything.',
  '許可されていますが、strict モードではすべて確認します。',
);
