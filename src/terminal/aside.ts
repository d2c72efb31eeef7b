import type { Text } from '../base/text.ts';
import { visibleBlock } from '../base/visible.ts';
import type { Invocation } from './command.ts';

/** Says something on standard error, where standard output is a patch's, a command's or an agent's. */
export const aside = ({ language }: Pick<Invocation, 'language'>, message: Text) =>
  void process.stderr.write(`${visibleBlock(message[language])}\n`);
