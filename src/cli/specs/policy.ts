import { text } from '../../messages/text.ts';
import type { CommandSpec } from '../command.ts';

export const POLICY: readonly CommandSpec[] = [
  {
    usage: 'policy',
    help: text('accept, check and document the policy file', 'ポリシーファイルの承認・検査・文書化'),
    subcommands: [
      {
        usage: 'accept',
        help: text('show what the file would widen, and let it count', '何が広がるかを確認して、ポリシーを有効にする'),
        load: async () => (await import('../commands/policy-accept.ts')).accept,
      },
    ],
  },
];
