import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isPair, isSeq, parse, parseDocument, stringify, type YAMLMap, type YAMLSeq } from 'yaml';
import { attempt } from '../base/problem.ts';
import { type Access, appended, itemsOf, targetOf } from './access.ts';
import type { Policy } from './parse.ts';
import { permissionsOf } from './permissions.ts';
import type { KeyPath } from './schema.ts';

// Text is only ever inserted, so comments and layout stay as they are.

const ON_ONE_LINE = { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 } as const;
const inline = (value: unknown) => stringify([value], ON_ONE_LINE).trim().slice(1, -1);

/** Adds items to the end of a YAML list or mapping, by inserting text in the collection's own style. */
export function insertInto(source: string, collection: YAMLMap | YAMLSeq, written: readonly string[]): string {
  const insert = (at: number, text: string) => source.slice(0, at) + text + source.slice(at);
  const start = collection.range?.[0] ?? 0;
  const item = collection.items.at(-1);
  const last = isPair(item) ? (item.value ?? item.key) : item;
  const end = isNode(last) ? last.range?.[1] : undefined;
  if (end === undefined) return insert(start + 1, written.join(', '));
  if (collection.flow) return insert(end, `, ${written.join(', ')}`);

  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  const indent = ' '.repeat(start - source.lastIndexOf('\n', start - 1) - 1) + (isSeq(collection) ? '- ' : '');
  // The new items go after any comment on the line of the last one.
  const lastCharacter = source.slice(0, end).trimEnd().length;
  const lineEnd = lastCharacter + source.slice(lastCharacter).search(/\r?\n|$/);
  return insert(lineEnd, written.map((line) => newline + indent + line).join(''));
}

/** Adds items to a list, unless the new text would mean more than that. An alias would carry them elsewhere. */
export function withItems(source: string, path: KeyPath, items: readonly unknown[]): string | undefined {
  const document = parseDocument(source);
  const [list, owner] = [document.getIn(path, true), document.getIn(path.slice(0, -1), true)];
  let next: string;
  if (isSeq(list)) next = insertInto(source, list, items.map(inline));
  else if (isMap(owner)) next = insertInto(source, owner, [`${String(path.at(-1))}: ${inline(items)}`]);
  else return undefined;
  const meaningOf = (text: string): unknown => parse(text, { merge: true, logLevel: 'error' });
  const isExact = attempt(() => isDeepStrictEqual(meaningOf(next), appended(meaningOf(source), path, items)));
  return isExact ? next : undefined;
}

/** Writes `access` into the policy's text for one role, unless the role lacks the tool or the layout forbids it. */
export function sourceWithAccess(policy: Policy, role: string, access: Access): string | undefined {
  let source: string | undefined = policy.source;
  for (const [accessKey, items] of itemsOf(access)) {
    const target = targetOf(permissionsOf(policy, role), accessKey);
    if (!target || source === undefined) return undefined;
    const { name, key, ask, entries, list } = target;
    const entry = entries.findLast((each) => each.ask === ask);
    const spelling = key === 'paths' && entry && 'allow_paths' in entry ? 'allow_paths' : key;
    source =
      (entry && withItems(source, [...entry.at, spelling], items)) ??
      withItems(source, list, [{ name, [key]: items, ...(ask && { ask }) }]);
  }
  return source;
}
