import { text } from '../../base/text.ts';
import { CLIENT_NAMES } from '../../clients/names.ts';
import type { Commands } from '../../terminal/command.ts';
import { JSON_OPTION } from '../options.ts';

export const UPKEEP: Commands = {
  policy: { help: text('accept, check and document the policy file', 'ポリシーファイルの承認・検査・文書化') },
  'policy accept': {
    help: text(
      'show what the file would widen, and put it into effect',
      '何が広がるかを確認して、ポリシーを有効にする',
    ),
    // So that opting out takes a review back from the hub, though no server runs.
    hub: 'during',
    load: async () => (await import('../../terminal/commands/policy-accept.ts')).accept,
  },
  'policy suggest': {
    help: text(
      'propose rules for what you keep allowing, and list unused ones',
      '何度も許可したものをルールとして提案し、使われていないルールを示す',
    ),
    options: JSON_OPTION,
    load: async () => (await import('../commands/policy-suggest.ts')).suggest,
  },
  'policy lint': {
    help: text(
      'find mistakes and risky rules; only mistakes fail',
      '誤りと危険なルールを探す（失敗になるのは誤りだけ）',
    ),
    options: JSON_OPTION,
    load: async () => (await import('../commands/policy-lint.ts')).lint,
  },
  'policy test': {
    help: text(
      'check the verdicts listed under `tests`, running nothing',
      '`tests` に書いた判定を、何も実行せずに確かめる',
    ),
    options: JSON_OPTION,
    load: async () => (await import('../commands/policy-test.ts')).test,
  },
  'policy docs': {
    help: text('write ai/allowed-tools.md from the policy', 'ポリシーから ai/allowed-tools.md を書き出す'),
    options: {
      '--check': text('write nothing, and fail if it is out of date', '書き込まず、古くなっていたら失敗する'),
    },
    load: async () => (await import('../commands/policy-docs.ts')).docs,
  },
  'policy schema': {
    help: text('print a JSON Schema of the policy, for editors', 'エディター用に、ポリシーの JSON Schema を出力する'),
    options: JSON_OPTION,
    load: async () => (await import('../commands/policy-schema.ts')).schema,
  },
  doctor: {
    help: text('check the set-up, and look for ways around the gate', '設定を点検して、抜け道がないか調べる'),
    options: JSON_OPTION,
    load: async () => (await import('../commands/doctor.ts')).doctor,
  },
  'disconnect <client>': {
    help: text("take Duckgate out of a client's settings", 'クライアントの設定から Duckgate を外す'),
    choices: CLIENT_NAMES,
    options: { '--user-hook': text('take only the hook out of your own settings', 'ユーザー設定のフックだけを外す') },
    load: async () => (await import('../commands/disconnect.ts')).disconnect,
  },
  'hook <client>': {
    help: text('what a client runs before each tool call', 'クライアントがツールを呼ぶ前に実行するフック'),
    choices: CLIENT_NAMES,
    // Reached only when an option comes first; `main.ts` takes the quick way otherwise.
    load: async () => {
      const { runHook } = await import('../../clients/hook.ts');
      return () => runHook(process.argv.slice(2).toSpliced(process.argv.indexOf('hook') - 2, 1));
    },
  },
  'login <server>': {
    help: text('log in to an MCP server that uses OAuth', 'OAuth を使う MCP サーバーにログインする'),
    options: {
      '--scope <scopes>': text(
        'the scopes to ask for, in place of what the server suggests',
        '要求するスコープ（既定：サーバーの提案どおり）',
      ),
      '--client-id <id>': text(
        'a client that you registered with the provider; its secret, if any, goes in DUCKGATE_CLIENT_SECRET',
        '認可サーバーに登録済みのクライアント ID（シークレットがあれば DUCKGATE_CLIENT_SECRET に設定）',
      ),
      '--port <number>': text(
        'the local port that the browser comes back to (default: any)',
        'ブラウザーが戻ってくるローカルのポート（既定：空いているもの）',
      ),
    },
    examples: ['login tracker'],
    load: async () => (await import('../commands/login.ts')).login,
  },
  'logout <server>': {
    help: text("end an MCP server's login", 'MCP サーバーからログアウトする'),
    load: async () => (await import('../commands/login.ts')).logout,
  },
};
