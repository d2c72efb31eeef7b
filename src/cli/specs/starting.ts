import { text } from '../../base/text.ts';
import { CLIENT_NAMES } from '../../clients/names.ts';
import type { Commands } from '../../terminal/command.ts';
import { JSON_OPTION, MODE_OPTION, ROLE_OPTION, TRUST_OPTION } from '../options.ts';
import { SERVE } from './serve.ts';

export const STARTING: Commands = {
  demo: {
    help: text(
      'watch a scripted agent meet the gate, on a scratch project',
      '一時的なプロジェクトで、台本どおりのエージェントとゲートを試す',
    ),
    load: async () => (await import('../commands/demo.ts')).demo,
  },
  'run <agent...>': {
    help: text(
      'start claude, codex, gemini, opencode or any program inside a draft',
      'claude、codex、gemini、opencode、または任意のプログラムを下書きの中で起動する',
    ),
    options: {
      ...ROLE_OPTION,
      '--draft <id>': text('go on with this draft or task', 'この下書きまたはタスクの続きから始める'),
      ...TRUST_OPTION,
    },
    examples: ['run claude', 'run --draft k3m9xq2ab codex resume --last', 'run -- python agent.py'],
    hub: 'during',
    passesOn: true,
    load: async () => (await import('../commands/run.ts')).run,
  },
  init: {
    help: text(
      'write a staged policy that fits the project, and connect clients',
      'プロジェクトに合った段階つきのポリシーを作り、クライアントを接続する',
    ),
    options: {
      '--preset <name>': {
        ...text(
          'careful asks at each step; daily works in a draft that you review once',
          'careful は 1 つずつ確認、daily は下書きで作業して 1 回でレビュー',
        ),
        choices: ['careful', 'daily'],
      },
      '--client <name>': {
        ...text('connect this client; can be repeated', '接続するクライアント（複数回指定できます）'),
        choices: CLIENT_NAMES,
        repeats: true,
      },
      '--user-hook': text(
        'also guard subfolders, by a hook in your own settings for those clients',
        'クライアントのユーザー設定にフックを加えて、サブフォルダーも守る',
      ),
      '--role <role>': text('the role that those clients take', '接続するクライアントのロール'),
      '--stage <name>': { ...text('the stage to start at', '最初のステージ'), choices: ['observe', 'edit', 'ship'] },
      '--any-command': text(
        'allow any command in the sandbox, from the edit stage on',
        'edit ステージから、サンドボックス内の任意のコマンドを許可する',
      ),
      '--fixtures': text(
        'let commands read the .env files and test keys that git tracks',
        'git 管理下の .env ファイルやテスト用の鍵を、コマンドから読めるようにする',
      ),
    },
    examples: ['init', 'init --yes --preset daily --client claude', 'init --client codex --role sub_planner'],
    load: async () => (await import('../commands/init.ts')).init,
  },
  ...SERVE,
  up: {
    help: text(
      'serve the inbox page and MCP over HTTP, on this machine only',
      '受信箱のページと HTTP の MCP を、このマシン内だけに公開する',
    ),
    options: {
      '--port <number>': text(
        'the port; 0 takes any free one (default: one that the project keeps)',
        'ポート番号。0 なら空いているものを使う（既定：プロジェクトごとに決まった番号）',
      ),
      '--new-tokens': text("replace the roles' tokens", 'ロールのトークンを作り直す'),
      ...MODE_OPTION,
      ...TRUST_OPTION,
      ...JSON_OPTION,
    },
    examples: ['up', 'up --port 0 --json'],
    hub: 'during',
    load: async () => (await import('../commands/up.ts')).up,
  },
  chat: {
    help: text('work with a companion that asks first', '先に確認してくれる相棒と一緒に作業する'),
    options: {
      '--model <name>': text('the model (or DUCKGATE_MODEL)', '使うモデル（DUCKGATE_MODEL でも指定可）'),
      '--base-url <url>': text(
        "the model's endpoint (or DUCKGATE_BASE_URL)",
        'モデルの接続先（DUCKGATE_BASE_URL でも指定可）',
      ),
      '--provider <api>': {
        ...text('the API it speaks (or DUCKGATE_PROVIDER)', '接続先の API の種類（DUCKGATE_PROVIDER でも指定可）'),
        choices: ['openai', 'anthropic'],
      },
      '-p, --prompt <text>': text('one turn, then exit', '1 回だけやり取りして終了する'),
      '--plan': text('talk to a planner, which hands the work off', 'プランナーと相談し、作業はワーカーに任せる'),
      '--role-model <role=name>': {
        ...text('another model for one role', '特定のロールだけ別のモデルにする'),
        repeats: true,
      },
      '--context <tokens>': text("the size of the model's context (100000)", 'モデルのコンテキスト長（既定は 100000）'),
      ...MODE_OPTION,
      ...TRUST_OPTION,
    },
    examples: [
      'chat --base-url http://localhost:11434/v1 --model qwen3',
      'chat --plan --role-model worker=qwen3-coder',
      'chat -p "What does src/parse.ts do?"',
    ],
    hub: 'during',
    load: async () => (await import('../commands/chat.ts')).chat,
  },
};
