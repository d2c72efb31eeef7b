import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { KeyPath } from './schema.ts';
import { insertInto, withItems } from './write-access.ts';

// These edits give one rule `ask: never`, and keep comments and layout. Each gives nothing for a node that an alias
// shares, as the edit would then count in other places too.

const NEVER = 'ask: never';

function nodeAt(source: string, path: KeyPath) {
  const document = parseDocument(source);
  const onTheWay = path.map((_, depth) => document.getIn(path.slice(0, depth + 1), true));
  return onTheWay.every((node) => isNode(node) && !node.anchor) ? onTheWay.at(-1) : undefined;
}

/** Adds `ask: never` to the command rule or entry at `path`, which has no `ask`. */
export function withoutAsking(source: string, path: KeyPath): string | undefined {
  const node = nodeAt(source, path);
  if (isMap(node)) return insertInto(source, node, [NEVER]);
  if (!isScalar(node) || !node.range) return undefined;
  const [start, end] = node.range;
  return `${source.slice(0, start)}{ command: ${JSON.stringify(String(node.value))}, ${NEVER} }${source.slice(end)}`;
}

/** Adds `ask: never` for the `fs_write` pattern at `path`. Unless it is the only one, it moves to its own entry. */
export function withPatternApart(source: string, path: KeyPath): string | undefined {
  const [list, pattern] = [nodeAt(source, path.slice(0, -1)), nodeAt(source, path)];
  if (isScalar(list) || (isSeq(list) && list.items.length === 1)) return withoutAsking(source, path.slice(0, -2));
  if (!isSeq(list) || !isScalar(pattern) || !pattern.range) return undefined;
  const [before, after] = [source.slice(0, pattern.range[0]), source.slice(pattern.range[1])];
  // The pattern takes along a comma, or else its line.
  const rest = !list.flow
    ? before.replace(/ *- +$/, '') + after.replace(/^ *\r?\n/, '')
    : /^ *,/.test(after)
      ? before + after.replace(/^ *, */, '')
      : before.replace(/, *$/, '') + after;
  return withItems(rest, path.slice(0, -3), [{ name: 'fs_write', paths: [pattern.value], ask: 'never' }]);
}
