import { text } from '../../base/text.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { JSON_OPTION } from '../options.ts';

const handlers = () => import('../commands/stage.ts');

export const STAGE: CommandSpec = {
  usage: 'stage',
  help: text('show the stage, and the way to the next', '今のステージと、次までの進み具合を表示する'),
  options: [JSON_OPTION],
  load: async () => (await handlers()).show,
  subcommands: [
    {
      usage: 'promote',
      help: text(
        'show the evidence and what would unlock, then move on',
        '実績と広がる権限を確認して、次のステージに進む',
      ),
      options: [
        {
          flags: '--anyway',
          help: text('go on without the evidence; this is logged', '実績が足りなくても進める（記録に残ります）'),
        },
      ],
      load: async () => (await handlers()).promote,
    },
    {
      usage: 'demote',
      help: text('go back one stage', '1 つ前のステージに戻す'),
      load: async () => (await handlers()).demote,
    },
  ],
};
