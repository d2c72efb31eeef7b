import { lines, someOf, type Text, text } from '../base/text.ts';

export const STAGE_HINTS = {
  observe: text(
    'Read the code, run the tests, see the diff, make branches.',
    '読み取り・テスト・差分の確認・ブランチ作成ができます。',
  ),
  edit: text('Also edit, lint, type-check and commit.', 'さらに、編集・lint・型チェック・コミットができます。'),
  ship: text(
    'Also push (never to main) and open pull requests.',
    'さらに、main 以外への push と PR の作成ができます。',
  ),
};

export const PRESET_HINTS = {
  careful: text(
    'Start by reading and testing, and ask me at each step.',
    '読み取りとテストから始めて、1 つずつ確認する',
  ),
  daily: text(
    'Work freely in a draft, and show me the whole change once.',
    '下書きの中で自由に作業して、変更全体を 1 回でレビューする',
  ),
};

/** The comments of a first policy. */
export const COMMENTS = {
  heading: text(
    'What an AI agent may do in this project. Whatever is not listed is denied.\nAfter editing this file, run `duckgate policy accept`.',
    'このプロジェクトで AI エージェントにできることの一覧です。書かれていない操作はすべて拒否されます。\n編集したら `duckgate policy accept` を実行してください。',
  ),
  mode: text(
    'What you are asked about. strict: everything; standard: changes and commands; draft: one review of the whole change; trusted: nothing.',
    '確認の範囲です。strict: すべて / standard: 変更とコマンド / draft: 変更全体を 1 回でレビュー / trusted: 確認なし',
  ),
  stage: text(
    'Each stage adds to those before it. `duckgate stage` shows the way to the next.',
    'ステージが進むごとに権限が加わります。次までの進み具合は `duckgate stage` で見られます。',
  ),
  denied: text(
    'Secrets and lock files: not to be read or changed, at any depth.',
    '秘密情報とロックファイルです。どの階層にあっても、読み書きできません。',
  ),
  secrets: text(
    'Secrets: not to be read or changed, at any depth.',
    '秘密情報です。どの階層にあっても、読み書きできません。',
  ),
  mayRequest: text(
    'What the agent may ask you to add. No answer reaches what is denied, but for the keys of a .env file.',
    'エージェントが追加をお願いできるものです。拒否したものには、承認しても届きません（.env のキーを除く）。',
  ),
  everything: text(
    'All that git does not ignore, unless it is denied.',
    'git が無視していないものすべてです（拒否したものを除きます）。',
  ),
  checks: text('These run on a draft before you are asked to review it.', '下書きのレビューの前に実行します。'),
  dailyEdit: text(
    'Also edit, run any command, install, commit, merge and push.',
    'さらに、編集・任意のコマンド・インストール・コミット・マージ・push ができます。',
  ),
  dailyShip: text('Also open pull requests.', 'さらに、PR の作成ができます。'),
  lockFilesByInstalls: text(
    'Only an install changes a lock file.',
    'ロックファイルを変更できるのは、インストールだけです。',
  ),
  history: text(
    'Commands get the real history, without denied content.',
    'コマンドから git の履歴を見られます（拒否したファイルの中身は除く）。',
  ),
  devServer: text("You can open a job's dev server on these ports.", 'ジョブの開発サーバーを、このポートで開けます。'),
  localRegistry: text(
    'Your package registry is on this machine. Every command can reach it.',
    'このマシン上のパッケージレジストリです。すべてのコマンドから接続できます。',
  ),
  install: text(
    "A task's first install is asked about. The hosts come from the package manager's settings.",
    'タスクの最初のインストールで確認します。接続先は、パッケージマネージャーの設定から取りました。',
  ),
  installWithoutHosts: text(
    'Each install is asked about. The agent has to request any host that it needs.',
    'インストールは毎回確認します。接続先が必要なときは、エージェントが追加をお願いします。',
  ),
  push: text(
    'Each push is asked about, in every mode. The default branch takes no commit and no push.',
    'push はどのモードでも毎回確認します。デフォルトブランチには、コミットも push もできません。',
  ),
  noTests: text(
    'I found no test command. Add yours here, such as "make test".',
    'テストのコマンドは見つかりませんでした。"make test" のように、ここに追加してください。',
  ),
  readProject: text(
    'Commands see, and so can print, every file that git does not ignore, except the denied ones.',
    'コマンドからは、git が無視しないファイルがすべて見え、出力もできます（deny_paths は除く）。',
  ),
  lockFiles: text(
    'Package managers need to read their lock files.',
    'ロックファイルは、コマンドからの読み取りだけ許可します。',
  ),
  outputs: text(
    'Build output. Commands see it, and outside a draft it is kept without a second question.',
    'ビルドの出力です。コマンドから見えるようにし、draft モード以外では追加の確認なしで保存します。',
  ),
  fixtures: text(
    'Lets commands read these files, which git tracks. Make sure that they hold no real secret.',
    'git 管理下の次のファイルを、コマンドから読めるようにします。本物の秘密情報がないか確かめてください。',
  ),
  envFiles: text(
    'Commands get these with stand-ins for secret values. The agent can read the keys under reveal.',
    'コマンドには、秘密の値を代替値にして渡します。reveal のキーの値は、エージェントが読めます。',
  ),
  budget: text('How many files one task may change.', '1 つのタスクで変更できるファイル数です。'),
  anyCommand: text(
    'Any command, in the sandbox and offline. What it changes must still pass the rules for edits.',
    'サンドボックス内（ネットワークなし）で任意のコマンドを許可します。変更には編集と同じルールが適用されます。',
  ),
  uncomment: text('To turn this on, uncomment the entry below.', '使うときは、下の項目のコメントを外してください。'),
  tests: text('`duckgate policy test` checks these verdicts.', '`duckgate policy test` で確かめる判定です。'),
};

export const ASK = {
  preset: text(
    'How would you like the agent to work? (↑↓, Enter)',
    'エージェントには、どう作業してもらいますか？（↑↓ で選んで Enter）',
  ),
  anyCommand: text(
    'From the edit stage on, allow any command?\nIt runs in the sandbox, offline, and what it changes is judged like an edit.',
    'edit ステージから、任意のコマンドを許可しますか？\nネットワークのないサンドボックスで動き、変更は編集と同じく判定します。',
  ),
  clients: text(
    'Which agents shall I connect? (Space picks, Enter goes on; none is fine)',
    'どのエージェントを接続しますか？（Space で選んで Enter。なしでも可）',
  ),
  connect: text('Shall I make these changes?', 'この内容で変更しますか？'),
  yes: text('Yes', 'はい'),
  no: text('No', 'いいえ'),
};

const shown = (fixtures: readonly string[]) =>
  someOf(
    fixtures.map((pattern) => pattern.slice(1)),
    3,
  );

export const askFixtures = (fixtures: readonly string[]) =>
  text(
    `git tracks files that look like secrets: ${shown(fixtures).en}\nTests may need them. Let commands read them?`,
    `秘密情報に見えるファイルが git で管理されています: ${shown(fixtures).ja}\nテストに必要かもしれません。コマンドから読めるようにしますか？`,
  );

export function found(root: string, toolchains: readonly string[], suite: string | undefined): Text {
  const project =
    toolchains.length > 0
      ? text(
          `I looked at ${root}: ${toolchains.join(', ')}.`,
          `${root} を見てみました。${toolchains.join('、')} のプロジェクトですね。`,
        )
      : text(
          `I looked at ${root}, and found no Node, Python, Go or Rust project.`,
          `${root} を見てみましたが、Node・Python・Go・Rust のプロジェクトは見つかりませんでした。`,
        );
  const tests = suite
    ? text(`Its tests run with \`${suite}\`.`, `テストは \`${suite}\` で実行します。`)
    : text(
        'I found no one command that runs all its tests, so the edit stage will ask for days alone.',
        'テスト全体を実行するコマンドが見つからないため、edit ステージの条件は日数だけにします。',
      );
  return lines(project, tests);
}

export const confirmWrite = (file: string) =>
  text(`Shall I write ${file} and put it into effect?`, `この内容で ${file} を作成して、有効にしますか？`);
export const written = (file: string, stage: string) =>
  text(
    `Wrote and accepted ${file}. We start at the ${stage} stage.`,
    `${file} を作成して承認しました。${stage} ステージから始めますね。`,
  );
export const whatCommandsSee = text(
  'Commands see all that git does not ignore, except what is denied, even where the file tools reach less.',
  'ファイル操作の範囲を絞っていても、コマンドからは git が無視しないファイルがすべて見えます（拒否したものは除く）。',
);
export const commitThem = (files: readonly string[]) =>
  text(
    `Commit ${files.join(' and ')}, so that every branch and teammate has the same rules. No agent can do that for you.`,
    `${files.join(' と ')} はコミットしてください。どのブランチでも、チームの誰でも同じルールになります（エージェントはコミットできません）。`,
  );
export const installsReach = (manager: string, hosts: readonly string[]) =>
  hosts.length > 0
    ? text(
        `Installs with ${manager} may reach ${hosts.join(', ')}, as its settings say.`,
        `${manager} のインストールは、その設定のとおり ${hosts.join('、')} に接続できます。`,
      )
    : text(
        `I could not tell where ${manager} downloads from, so the agent will request that host when it needs it.`,
        `${manager} の取得先はわかりませんでした。必要になったときに、エージェントが接続先の追加をお願いします。`,
      );
export const anyCommandLeftOff = text(
  'The sandbox works, so the edit stage could allow any command. That entry is in the file, commented out.',
  'サンドボックスが使えるので、edit ステージで任意のコマンドも許可できます。その項目はコメントにしてあります。',
);
export const fixturesLeftOff = (fixtures: readonly string[]) =>
  text(
    `Commands cannot see ${shown(fixtures).en}. If the tests need that, uncomment the entry in the file.`,
    `${shown(fixtures).ja} はコマンドから見えません。テストに必要なら、ポリシーの該当項目のコメントを外してください。`,
  );

export const nextSteps = (connected: boolean, canRun: boolean) =>
  lines(
    text('Next:', '次はこちらです:'),
    canRun &&
      !connected &&
      text(
        '  duckgate run NAME            starts an agent inside a draft',
        '  duckgate run NAME            エージェントを下書きの中で起動します',
      ),
    connected
      ? text('  duckgate doctor              proves the set-up', '  duckgate doctor              設定を点検します')
      : text(
          '  duckgate init --client NAME  connects claude, codex, gemini or opencode',
          '  duckgate init --client NAME  claude・codex・gemini・opencode を接続します',
        ),
    text('  duckgate inbox               answers my questions', '  duckgate inbox               確認に答えます'),
    text(
      '  duckgate stage               shows the way to the next stage',
      '  duckgate stage               次のステージまでの進み具合を表示します',
    ),
  );

export const policyExists = (path: string, isAbove: boolean) =>
  lines(
    text(
      `${path} exists already, so I left it alone. To connect an agent, use \`duckgate init --client NAME\` by itself; to change the stage, \`duckgate stage promote\`.`,
      `${path} はすでにあるので、そのままにしました。エージェントの接続は \`duckgate init --client NAME\` だけで、ステージの変更は \`duckgate stage promote\` でできます。`,
    ),
    isAbove &&
      text(
        'To give this folder a policy of its own, add `--root .`.',
        'このフォルダー専用のポリシーを作るには、`--root .` を付けてください。',
      ),
  );
export const keepingPolicy = (file: string) =>
  text(`${file} exists already, and stays as it is.`, `${file} はすでにあるので、そのまま使います。`);
export const stillToAccept = (file: string) =>
  text(
    `You have not accepted ${file} as it stands, so it grants nothing new yet. Read it with \`duckgate policy accept\`.`,
    `今の ${file} は未承認なので、新しい権限はまだ有効になっていません。\`duckgate policy accept\` で内容を確認してください。`,
  );
export const needsClient = (option: string) =>
  text(
    `${option} is about a client, so it needs --client too.`,
    `${option} はクライアントについての指定です。--client も一緒に指定してください。`,
  );
export const needsSandbox = (option: string) =>
  text(
    `${option} needs a working sandbox, and there is none here. I wrote nothing.`,
    `${option} にはサンドボックスが必要ですが、ここでは使えません。何も書き込んでいません。`,
  );
export const notAProject = (folder: string) =>
  text(
    `${folder} holds far more than one project. Run \`duckgate init\` in the project's own folder.`,
    `${folder} は、1 つのプロジェクトとしては広すぎます。プロジェクトのフォルダーで \`duckgate init\` を実行してください。`,
  );
