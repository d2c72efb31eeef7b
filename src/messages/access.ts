import { listOf, sentences, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { opens, riskKeyNames } from './secrets.ts';

// Asking for more than the policy gives.

type Key =
  'read_paths' | 'write_paths' | 'commands' | 'domains' | 'ports' | 'publish_ports' | 'env_files' | 'toolchain_paths';
type Parts = readonly (readonly [Key, readonly (string | number | Parameters<typeof opens>[0])[]])[];

const DOING: Record<Exclude<Key, 'env_files'>, (what: Text) => Text> = {
  read_paths: ({ en, ja }) => text(`read ${en}`, `${ja} の読み取り`),
  write_paths: ({ en, ja }) => text(`change ${en}`, `${ja} の変更`),
  commands: ({ en, ja }) => text(`run ${en}`, `${ja} の実行`),
  domains: ({ en, ja }) => text(`connect to ${en}`, `${ja} への接続`),
  ports: ({ en, ja }) => text(`connect to port ${en} of this machine`, `このマシンのポート ${ja} への接続`),
  publish_ports: ({ en, ja }) => text(`publish port ${en}`, `ポート ${ja} の公開`),
  toolchain_paths: ({ en, ja }) => text(`let commands read ${en}`, `コマンドによる ${ja} の読み取り`),
};

function doing(parts: Parts, most: number): Text {
  const spelled = (key: Key, item: unknown) => visibleLine(key === 'commands' ? `\`${item}\`` : String(item));
  const each = parts.flatMap(([key, items]) =>
    key === 'env_files'
      ? items.flatMap((item) => (typeof item === 'object' ? opens(item) : []))
      : DOING[key](
          someOf(
            items.map((item) => spelled(key, item)),
            most,
          ),
        ),
  );
  return text(new Intl.ListFormat('en').format(each.map(({ en }) => en)), listOf(each).ja);
}

// The question

export function mayIHave(parts: Parts): Text {
  const { en, ja } = doing(parts, 3);
  return text(`For this task, may I also ${en}?`, `このタスクの間、${ja}も許可してもらえますか？`);
}

export const RISKS: Record<Key, Text> = {
  read_paths: text("What is read goes to the agent's model.", '読み取った内容は、エージェントのモデルに送られます。'),
  write_paths: text(
    'Those files can then be created, edited and deleted, as far as the budget goes.',
    '予算の範囲で、これらのファイルを作成・編集・削除できるようになります。',
  ),
  commands: text(
    'Such a command runs in the sandbox, and what it changes is judged like an edit.',
    'コマンドはサンドボックス内で動き、その変更は編集と同じように判定されます。',
  ),
  domains: text(
    'Every command of the task could send what it sees to those hosts, and that cannot be undone.',
    'このタスクのどのコマンドも、見えているものをそのホストへ送れるようになります。送ったものは取り消せません。',
  ),
  ports: text(
    'Every command of the task could use the service on that port, and what it does there cannot be undone.',
    'このタスクのどのコマンドも、そのポートのサービスを使えるようになります。そこでの操作は元に戻せません。',
  ),
  env_files: riskKeyNames,
  toolchain_paths: text(
    "Every command of the task could read all that is in those folders, and pass it to the agent's model. They are outside the project, and stay unchanged.",
    'このタスクのどのコマンドも、プロジェクトの外にあるこれらのフォルダーの中身をすべて読み、エージェントのモデルに渡せるようになります。変更はできません。',
  ),
  publish_ports: text(
    'Your browser, and any other program on this machine, could reach a job on that port.',
    'ブラウザなど、このマシン上のプログラムから、そのポートのジョブに接続できるようになります。',
  ),
};

export const riskAnyCommand = text('`*` allows any command at all.', '`*` は、あらゆるコマンドを許可します。');

export function riskNamesNothing(patterns: readonly string[]): Text {
  const { en, ja } = someOf(patterns);
  return text(
    `${en} names no one file or folder: it reaches across the whole project.`,
    `${ja} は特定のファイルやフォルダーではなく、プロジェクト全体にかかる指定です。`,
  );
}

export function riskActingLater(patterns: readonly string[]): Text {
  const { en, ja } = someOf(patterns.map(visibleLine));
  return text(
    `Other programs act on ${en} later, outside any sandbox.`,
    `${ja} は、あとで別のプログラムがサンドボックスの外で使うファイルです。`,
  );
}

export const riskNeighbours = text(
  'Commands also see the files directly in each folder on the way, unless they are denied or git ignores them.',
  'コマンドからは、途中の各フォルダー直下のファイルも見えるようになります（禁止されたものと git の管理外のものは除きます）。',
);

export const riskNoSandbox = text(
  'There is no sandbox: such a command can read and change all that you can.',
  'サンドボックスがないため、コマンドはあなたと同じ範囲を読み書きできます。',
);

export function riskIgnoredShown(paths: readonly string[]): Text {
  const { en, ja } = someOf(paths.map(visibleLine));
  return text(
    `It could read what git ignores, which is often private: ${en}.`,
    `git の管理外のものも読めるようになります（非公開の情報を含みがちです）：${ja}`,
  );
}

export const lintWarns = (warning: Text) => sentences(text('Warning:', '警告：'), warning);

export const scope = (mode: string) =>
  sentences(
    text(
      'This task and its subtasks, also if an agent takes it up after a restart. Whatever else is denied or protected stays so.',
      'このタスクとそのサブタスクに限ります（再起動後に引き継いだ場合も含みます）。ほかの禁止・保護されているものはそのままです。',
    ),
    mode === 'draft'
      ? text(
          'Edits and commands then go into the draft unasked, and you review it at the end.',
          '編集やコマンドは確認なしで下書きに入り、最後にまとめてレビューしてもらいます。',
        )
      : text(
          `Each action is still asked about as ${mode} mode says.`,
          `個々の操作は、これまでどおり ${mode} モードに従って確認します。`,
        ),
  );

export const yesForTask = text('Yes, for this task', 'はい、このタスクの間は許可する');

export const saveInto = (file: string) =>
  text(`add it to ${file}, for later tasks too`, `${file} に書き加えて、今後のタスクでも許可`);

/** In the list of grants. */
export function label(parts: Parts): Text {
  const { en, ja } = doing(parts, 20);
  return text(`access to ${en}`, `追加の許可：${ja}`);
}

export const noSaveOffered = (id: string) =>
  text(
    `Request ${id} cannot be saved into the policy from here, so it is still open. Approve it without saving.`,
    `確認 ${id} はここからポリシーに保存できないため、まだ返事待ちです。保存せずに承認してください。`,
  );

export const policyEditedSince = (id: string, file: string) =>
  text(
    `${file} has changed since request ${id} was made, so I saved nothing, and the request is still open. Approve it without saving.`,
    `確認 ${id} を出したあとに ${file} が変更されたため、何も保存していません。確認は返事待ちのままです。保存せずに承認してください。`,
  );

// A change to a path that could be requested

export function riskOffered(paths: readonly string[]): Text {
  const { en, ja } = someOf(paths.map(visibleLine));
  return text(
    `It changes ${en}, which the policy does not list for writing. A yes is to this change only.`,
    `ポリシーで書き込みを許可していない ${ja} を変更します。承認しても、許可されるのは今回の変更だけです。`,
  );
}

export const flagOffered = text('not listed in the policy', 'ポリシーの範囲外');

export function riskOfferedInDraft(paths: readonly string[]): Text {
  const { en, ja } = someOf(paths.map(visibleLine));
  return text(
    `It runs on a draft that has changed ${en}. The policy does not list that, and you have not reviewed it yet.`,
    `下書きには ${ja} の変更が入っています。ポリシーの範囲外で、まだレビューされていません。`,
  );
}

export const riskReachesExtras = text(
  'A command that has more than the others, such as the network, is running and would see this change at once.',
  'ネットワークなどの追加の権限を持つコマンドが実行中で、この変更はすぐにそのコマンドから見えます。',
);

// For the agent

export function offeredSince(paths: readonly string[]): Text {
  const { en, ja } = someOf(paths.map(visibleLine));
  return text(
    `${en} changed after the person was asked, so this command did not run. Make the call again.`,
    `確認を出したあとに ${ja} が変更されたため、このコマンドは実行していません。もう一度呼び出してください。`,
  );
}

export function youMayRequest(access: object): Text {
  const call = `request_access ${visibleLine(JSON.stringify(access))}`;
  return text(
    `If the task needs it, ask the person with ${call} and a purpose.`,
    `作業に必要なら、${call} に purpose を添えてユーザーにお願いできます。`,
  );
}

export function given(parts: Parts): Text {
  const { en, ja } = doing(parts, 20);
  return text(
    `This task may ${en}. What is denied or protected stays so. Make your call again; a job that runs keeps the access that it started with.`,
    `このタスクでは、${ja}が許可されています。禁止・保護されているものはそのままです。元の呼び出しをもう一度行ってください。実行中のジョブは、起動時の許可のまま動きます。`,
  );
}

export const notRequestable = (key: string, requestable: readonly string[]) =>
  text(
    `${key} cannot be requested: \`may_request\` must list it, and the role must have the tool at this stage. What can be: ${requestable.join(', ') || 'nothing'}.`,
    `${key} はお願いできません。\`may_request\` に含まれ、かつ今のステージでそのツールを持っている必要があります。お願いできるもの：${requestable.join('、') || 'なし'}。`,
  );

export const gitNotRequestable = (command: string) =>
  text(
    `\`${command}\` would not run as a command here, whatever the person answers. Use the git tool.`,
    `\`${command}\` は、承認されてもコマンドとしては実行できません。git ツールを使ってください。`,
  );

export const portBothWays = (port: number) =>
  text(
    `Port ${port} cannot be both a service of the person's (ports) and a job's own (publish_ports). Use another number for the job.`,
    `ポート ${port} を、ユーザーのサービス（ports）とジョブ（publish_ports）の両方には使えません。ジョブには別の番号を使ってください。`,
  );

export const accessNeedsPerson = text(
  'Only a person can give access, and in trusted mode nobody is asked.',
  '許可を追加できるのはユーザーだけですが、trusted モードでは確認を行いません。',
);

export const namesNothing = (keys: readonly string[], most: number) =>
  text(
    `Name something under one of: ${keys.join(', ')}. Each takes up to ${most} items.`,
    `${keys.join('、')} のどれかを指定してください。それぞれ ${most} 件までです。`,
  );

export const holdsSecret = text(
  'That command seems to hold a secret, which would stay on record. Ask for its first words and a final *.',
  'コマンドに秘密の情報が含まれているようです。記録に残ってしまうため、先頭の単語と末尾の * でお願いしてください。',
);
