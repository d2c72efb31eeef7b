import { text } from '../../base/text.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { JSON_OPTION } from '../options.ts';

export const POLICY: readonly CommandSpec[] = [
  {
    usage: 'policy',
    help: text('accept, check and document the policy file', 'ポリシーファイルの承認・検査・文書化'),
    subcommands: [
      {
        usage: 'accept',
        // So that opting out takes a review back from the hub, though no server runs.
        hub: 'during',
        help: text(
          'show what the file would widen, and put it into effect',
          '何が広がるかを確認して、ポリシーを有効にする',
        ),
        load: async () => (await import('../../terminal/commands/policy-accept.ts')).accept,
      },
      {
        usage: 'suggest',
        help: text(
          'propose rules for what you keep allowing, and list unused ones',
          '何度も許可したものをルールとして提案し、使われていないルールを示す',
        ),
        options: [JSON_OPTION],
        load: async () => (await import('../commands/policy-suggest.ts')).suggest,
      },
      {
        usage: 'lint',
        help: text(
          'find mistakes and risky rules; only mistakes fail',
          '誤りと危険なルールを探す（失敗になるのは誤りだけ）',
        ),
        options: [JSON_OPTION],
        load: async () => (await import('../commands/policy-lint.ts')).lint,
      },
      {
        usage: 'test',
        help: text(
          'check the verdicts listed under `tests`, running nothing',
          '`tests` に書いた判定を、何も実行せずに確かめる',
        ),
        options: [JSON_OPTION],
        load: async () => (await import('../commands/policy-test.ts')).test,
      },
      {
        usage: 'docs',
        help: text('write ai/allowed-tools.md from the policy', 'ポリシーから ai/allowed-tools.md を書き出す'),
        options: [
          {
            flags: '--check',
            help: text('write nothing, and fail if it is out of date', '書き込まず、古くなっていたら失敗する'),
          },
        ],
        load: async () => (await import('../commands/policy-docs.ts')).docs,
      },
      {
        usage: 'schema',
        help: text(
          'print a JSON Schema of the policy, for editors',
          'エディター用に、ポリシーの JSON Schema を出力する',
        ),
        options: [JSON_OPTION],
        load: async () => (await import('../commands/policy-schema.ts')).schema,
      },
    ],
  },
];
