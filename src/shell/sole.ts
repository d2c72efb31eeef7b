import type { Command, ParsedScript, SyntaxNode } from 'unbash';
import { START } from './folders.ts';
import { LineReader } from './reader.ts';

const onlyMovesOutput = (node: SyntaxNode): node is Command =>
  node.type === 'Command' && node.redirects.every((each) => each.type === 'Redirect' && each.operator.includes('>'));

/**
 * Rebuilds a line that is one command, with at most assignments before it, and `2>&1`, `> /dev/null` or filters
 * after it. Such a line may get its rule's extras, so its filters are held to more than others are:
 * - They are the system's own (`command -p`), as `PATH` may lead into the project.
 * - The command's failure is the line's, or `| tail` would pass half an install for a whole one.
 *   A filter's failure counts too, as that of a `grep` that finds nothing.
 * - What they leave unread is read to the end, or `| head` would kill the command halfway.
 */
export function soleScript({ commands: [statement, next] }: ParsedScript, source: string): string | undefined {
  if (!statement || next || statement.background) return undefined;
  const pipeline = statement.command.type === 'Pipeline' ? statement.command : undefined;
  const nodes = pipeline?.commands ?? [statement.command];
  if (pipeline?.prefixes.length || !nodes.every(onlyMovesOutput)) return undefined;

  const reader = new LineReader(source, 'refuse');
  const [first, ...filters] = nodes.map((command, index) => {
    const { script } = reader.list([{ ...statement, command }], START);
    return pipeline?.operators[index] === '|&' ? `${script} 2>&1` : script;
  });
  const [command, ...others] = reader.commands;
  if (!command?.words.length || reader.redirections.size > 0) return undefined;
  if (others.some(({ kind }) => kind !== 'filter')) return undefined;
  if (filters.length === 0) return first;
  const filtering = filters.map((filter) => `command -p ${filter}`).join(' | ');
  const draining = `{ ${filtering}; code=$?; command -p cat > /dev/null; exit $code; }`;
  return `${first} | ${draining}; exit $(( PIPESTATUS[0] ? PIPESTATUS[0] : PIPESTATUS[1] ))`;
}
