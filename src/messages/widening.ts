import { plural, sentences, type Text, text, verbatim } from '../base/text.ts';

// What accepting a policy would change. `what` names a role, a key and its value, as the policy spells them.

export const nothingWidens = text(
  'Nothing becomes possible that was not before.',
  '新たにできるようになることはありません。',
);

export const possiblyWidens = (what: string) =>
  text(
    `Possibly widens ${what}. I cannot tell for sure, so please check the diff.`,
    `許可が広がる可能性があります：${what}（確実には判定できないため、差分を確認してください）`,
  );

// Tools

export const nowAllows = (what: string) => text(`Newly allows ${what}`, `新たに許可：${what}`);

const ASKING = { always: text(', asking every time', '（毎回確認）'), never: text(', without asking', '（確認なし）') };

export function nowAllowsAsking(what: string, ask: keyof typeof ASKING | undefined): Text {
  const [allows, how] = [nowAllows(what), ask && ASKING[ask]];
  return how ? text(allows.en + how.en, allows.ja + how.ja) : allows;
}

export const noLongerAsks = (what: string) =>
  text(`Stops asking, except in strict mode, about ${what}`, `確認なしになります（strict モードを除く）：${what}`);
export const noLongerAlwaysAsks = (what: string) =>
  text(`No longer insists on asking every time about ${what}`, `毎回の確認が必須ではなくなります：${what}`);
export const nowLowRisk = (what: string) =>
  text(`Now counts as low risk: ${what}`, `低リスクの扱いになります：${what}`);
export const nowGrantable = (what: string) =>
  text(`A grant can now cover ${what}`, `「まとめて許可」の対象になります：${what}`);

const DOING = { read: text('reading', '読み取り'), write: text('changing', '変更'), run: text('running', '実行') };

export function denialLifted(role: string, doing: keyof typeof DOING, what: string, except: readonly string[] = []) {
  const { en, ja } = DOING[doing];
  if (except.length === 0) {
    return text(`Lifts the ban on ${role} ${en} ${what}`, `${role} による ${what} の${ja}の禁止がなくなります`);
  }
  return text(
    `The ban on ${role} ${en} ${what} now leaves out ${except.join(', ')}`,
    `${role} による ${what} の${ja}の禁止から、${except.join('、')} が除かれます`,
  );
}

export const commandsMaySee = (role: string, pattern: string) =>
  text(
    `The commands of ${role} may see more of ${pattern} than before.`,
    `${role} のコマンドから、これまで見えなかった ${pattern} が見えるようになる可能性があります。`,
  );

export const limitRises = (what: string, from: Text, to: Text) =>
  text(`Raises ${what} from ${from.en} to ${to.en}`, `上限の引き上げ：${what}（${from.ja} → ${to.ja}）`);
export const limitGoes = (what: string, from: Text) =>
  text(`Removes the limit ${what}, which was ${from.en}`, `上限がなくなります：${what}（これまでは ${from.ja}）`);

export function memory(bytes: number): Text {
  const megabytes = Math.round(bytes / 2 ** 20);
  return verbatim(megabytes % 1024 === 0 ? `${megabytes / 1024}GB` : `${megabytes}MB`);
}

export const historyShown = (what: string) =>
  text(
    `Newly allows ${what}: commands see past commits, with their messages and the old content of the files that they may see.`,
    `新たに許可：${what}（過去のコミットとそのメッセージ、見えるファイルの以前の内容が、コマンドから読めるようになります）`,
  );
export const hooksRun = (what: string) =>
  text(
    `Newly allows ${what}: the repository's hooks will run, outside the sandbox and with your rights.`,
    `新たに許可：${what}（リポジトリのフックが、サンドボックスの外であなたの権限で実行されます）`,
  );
export const branchUnprotected = (role: string, pattern: string) =>
  text(
    `No longer protects the branch ${pattern} from commits and pushes by ${role}`,
    `ブランチ ${pattern} が、${role} のコミットや push から保護されなくなります`,
  );
export const defaultBranchUnprotected = (role: string) =>
  text(
    `The remote's default branch stays protected from ${role} only if protected_branches names it.`,
    `リモートの既定ブランチは、protected_branches に書かれていなければ ${role} から保護されなくなります。`,
  );

const REQUESTABLE = {
  paths: 'パス',
  commands: 'コマンド',
  domains: 'ドメイン',
  ports: 'ポート',
  secrets: '秘密の値',
  toolchains: 'ツールのフォルダー',
};
export const mayRequest = (kind: keyof typeof REQUESTABLE) =>
  text(
    `Newly allows may_request ${kind}: an agent may ask you for more ${kind}, and gets them only if you say yes.`,
    `新たに許可：may_request ${kind}（エージェントが${REQUESTABLE[kind]}の追加をお願いできるようになります。あなたが承認したときだけ広がります）`,
  );

export const newRole = (role: string) =>
  text(`Adds the role ${role}, which can be given tasks.`, `ロール ${role} が追加され、タスクを渡せるようになります。`);
export const laterStage = (stage: string, isNew: boolean) =>
  text(
    `The later stage "${stage}" ${isNew ? 'is new' : 'changes'}, and possibly widens the policy once you promote to it.`,
    `今後のステージ "${stage}" が${isNew ? '追加' : '変更'}されます。そこへ進むと、許可が広がる可能性があります。`,
  );

// Settings

const SECONDS = { size: 1000, en: 'second', ja: '秒' };
const UNITS = [
  { size: 86_400_000, en: 'day', ja: '日' },
  { size: 3_600_000, en: 'hour', ja: '時間' },
  { size: 60_000, en: 'minute', ja: '分' },
];

/** In the largest unit that says it exactly. */
export function duration(milliseconds: number): Text {
  const unit = UNITS.find(({ size }) => milliseconds >= size && milliseconds % size === 0) ?? SECONDS;
  const count = milliseconds / unit.size;
  return text(plural(count, unit.en), `${count} ${unit.ja}`);
}

function timeChanges(what: Text, from: number, to: number): Text {
  const [was, is] = [duration(from), duration(to)];
  return text(`${what.en} ${is.en} instead of ${was.en}.`, `${what.ja}が ${was.ja}から ${is.ja}に変わります。`);
}

export const waitChanges = (from: number, to: number) =>
  timeChanges(text('A call waits for your answer for', '呼び出しが回答を待つ時間'), from, to);
export const expiryChanges = (from: number, to: number) =>
  timeChanges(text('A request stays open for', 'リクエストの有効期間'), from, to);
export const memoryChanges = (from: number, to: number) =>
  timeChanges(text('A no is remembered for at least', '拒否を覚えておく最短の時間'), from, to);
export const notifyDelayChanges = (from: number, to: number) =>
  timeChanges(text('You are notified of an unseen request after', '未読のリクエストを通知するまでの時間'), from, to);
export const serverTimeoutFalls = (name: string, from: number, to: number) =>
  timeChanges(text(`${name} may be silent for`, `${name} の応答を待つ時間`), from, to);

const settingChanges = (key: string, from: string, to: string) =>
  text(`Changes ${key} from ${from} to ${to}.`, `${key} が ${from} から ${to} に変わります。`);

const MODES = {
  strict: text('You are asked about every action, reads included.', '読み取りも含め、すべての操作を確認します。'),
  standard: text(
    'You are asked before changes and commands, but not before reads, unless a rule says otherwise.',
    'ルールに指定がなければ、変更やコマンドの前に確認し、読み取りは確認しません。',
  ),
  draft: text(
    'Questions about edits and sandboxed commands stop, connections to their domains and ports included. Changes go into a draft, which you review before it lands.',
    '編集とサンドボックス内のコマンド（許可したドメインやポートへの接続を含む）は確認しなくなります。変更は下書きに入り、反映する前にレビューできます。',
  ),
  trusted: text(
    'Questions stop: all that the policy allows runs without asking you, except where it says `ask: always`.',
    '確認がなくなり、ポリシーで許可された操作は `ask: always` のものを除いてそのまま実行されます。',
  ),
};
export const modeChanges = (from: keyof typeof MODES, to: keyof typeof MODES) =>
  sentences(settingChanges('mode', from, to), MODES[to]);
export const personCanAllowAgain = text(
  'What only a person may allow, such as a task that the agent proposes for itself, is asked about instead of denied.',
  'エージェントが自分用に提案するタスクなど、人だけが許可できる操作は、拒否されずに確認されるようになります。',
);

const SANDBOXES = {
  required: text('Commands run only in a sandbox.', 'コマンドはサンドボックス内でのみ実行されます。'),
  auto: text(
    'Commands run in a sandbox. Where none works, they run unconfined if you say yes.',
    'コマンドはサンドボックス内で実行されます。使えない環境では、あなたが許可すれば隔離なしで実行されます。',
  ),
  off: text(
    'Commands run unconfined, and can reach all that you can.',
    'コマンドは隔離なしで実行され、あなたと同じ範囲にアクセスできます。',
  ),
};
export const sandboxChanges = (from: keyof typeof SANDBOXES, to: keyof typeof SANDBOXES) =>
  sentences(settingChanges('sandbox', from, to), SANDBOXES[to]);
export const anyBashStartsWorking = text(
  'The rule "*", which needs a sandbox, starts to allow any command.',
  'サンドボックスが必要なルール "*" が有効になり、任意のコマンドを実行できるようになります。',
);
export const gitStartsWorking = text(
  '`git_history`, which needs a sandbox, starts to let the git commands that a rule allows run.',
  'サンドボックスが必要な `git_history` が有効になり、ルールで許可された git コマンドを実行できるようになります。',
);

export const scratchStartsWorking = text(
  "An allowed command may now redirect to and from files in /tmp, which in the sandbox is not the machine's.",
  '許可されたコマンドで、/tmp のファイルへのリダイレクトが使えるようになります（サンドボックスの /tmp は、マシンのものとは別です）。',
);
export const unconfinedCanRun = text(
  'Where there is no sandbox, commands are no longer denied for that alone, as they are in draft mode.',
  'draft モードと違い、サンドボックスがないという理由だけでは、コマンドは拒否されなくなります。',
);

export const commandsStartWorking = text(
  'Commands, which in draft mode need a sandbox, start to run.',
  'draft モードでサンドボックスが必要なコマンドを、実行できるようになります。',
);

export const handoffRequired = text(
  'Agents act only on a task that was handed to them.',
  'エージェントは、引き継がれたタスクの中でだけ作業するようになります。',
);
export const handoffNotRequired = text(
  'Agents may act without a task being handed to them.',
  'エージェントは、タスクの引き継ぎがなくても作業できるようになります。',
);

export const stageChanges = (_from: string | undefined, to: string | undefined) =>
  to
    ? text(`The current stage becomes "${to}".`, `現在のステージが "${to}" になります。`)
    : text('There are no stages any more.', 'ステージがなくなります。');

const LANGUAGES = { en: text('English', '英語'), ja: text('Japanese', '日本語') };
export const languageChanges = (_from: unknown, to: keyof typeof LANGUAGES | undefined) =>
  to
    ? text(`Messages are in ${LANGUAGES[to].en}.`, `メッセージが${LANGUAGES[to].ja}になります。`)
    : text("Messages follow the machine's language.", 'メッセージがマシンの言語設定に従うようになります。');

const CHANNELS = {
  client: text("the client's dialog", 'クライアントのダイアログ'),
  inbox: text('the inbox', '受信箱'),
  hub: text('the hub', 'ハブ'),
};
const hubOpens = text(
  'Questions, with their diffs, now leave this machine for the hub that it has joined, and can be answered there.',
  '確認とその差分が、このマシンの参加しているハブへ送られ、ハブからも回答できるようになります。',
);
export const channelOpens = (channel: keyof typeof CHANNELS) =>
  channel === 'hub'
    ? hubOpens
    : text(
        `Requests can now be answered in ${CHANNELS[channel].en}.`,
        `${CHANNELS[channel].ja}でもリクエストに回答できるようになります。`,
      );
export const channelCloses = (channel: keyof typeof CHANNELS) =>
  text(
    `An agent's requests can no longer be answered in ${CHANNELS[channel].en}.`,
    `${CHANNELS[channel].ja}ではエージェントのリクエストに回答できなくなります。`,
  );

export const newProgram = (name: string) =>
  text(
    `Lets Duckgate start the program of ${name}, outside the sandbox and with your rights.`,
    `${name} のプログラムを、サンドボックスの外であなたの権限で起動できるようになります。`,
  );
export const newAddress = (name: string) =>
  text(`Lets Duckgate send data to the address of ${name}.`, `${name} のアドレスにデータを送れるようになります。`);
export const endpointGoes = (name: string) => text(`Stops using ${name}.`, `${name} を使わなくなります。`);
