import { text } from '../../base/text.ts';
import type { Commands } from '../../terminal/command.ts';
import { MODE_OPTION, ROLE_OPTION, TRUST_OPTION } from '../options.ts';

/** Stands alone, as its bundle holds no other command. */
export const SERVE: Commands = {
  serve: {
    help: text(
      'serve MCP on standard input and output; this is what a client runs',
      '標準入出力で MCP を提供する（クライアントが起動するコマンド）',
    ),
    options: { ...ROLE_OPTION, ...MODE_OPTION, ...TRUST_OPTION },
    hub: 'during',
    load: async () => (await import('../commands/serve.ts')).serve,
  },
};
