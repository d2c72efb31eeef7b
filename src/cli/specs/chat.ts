import { text } from '../../base/text.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { MODE_OPTION, TRUST_OPTION } from '../options.ts';

export const CHAT: CommandSpec = {
  usage: 'chat',
  help: text('work with a companion that asks first', '先に確認してくれる相棒と一緒に作業する'),
  options: [
    { flags: '--model <name>', help: text('the model (or DUCKGATE_MODEL)', '使うモデル（DUCKGATE_MODEL でも指定可）') },
    {
      flags: '--base-url <url>',
      help: text("the model's endpoint (or DUCKGATE_BASE_URL)", 'モデルの接続先（DUCKGATE_BASE_URL でも指定可）'),
    },
    {
      flags: '--provider <api>',
      help: text('the API it speaks (or DUCKGATE_PROVIDER)', '接続先の API の種類（DUCKGATE_PROVIDER でも指定可）'),
      choices: ['openai', 'anthropic'],
    },
    { flags: '-p, --prompt <text>', help: text('one turn, then exit', '1 回だけやり取りして終了する') },
    {
      flags: '--plan',
      help: text('talk to a planner, which hands the work off', 'プランナーと相談し、作業はワーカーに任せる'),
    },
    {
      flags: '--role-model <role=name>',
      help: text('another model for one role', '特定のロールだけ別のモデルにする'),
      repeats: true,
    },
    {
      flags: '--context <tokens>',
      help: text("the size of the model's context (100000)", 'モデルのコンテキスト長（既定は 100000）'),
    },
    MODE_OPTION,
    TRUST_OPTION,
  ],
  examples: [
    'chat --base-url http://localhost:11434/v1 --model qwen3',
    'chat --plan --role-model worker=qwen3-coder',
    'chat -p "What does src/parse.ts do?"',
  ],
  hub: 'during',
  load: async () => (await import('../commands/chat.ts')).chat,
};
