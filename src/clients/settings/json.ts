// The library's own `modify` drops comments next to what it removes and reflows neighbouring lines,
// so only its parser is used.
import { getNodeValue, type Node, type ParseError, parseTree, stripComments } from 'jsonc-parser';
import { attempt } from '../../base/problem.ts';
import { type Format, type KeyPath, lineEnding, splice, type Table, Unparsable } from './format.ts';

const end = (node: Node): number => node.offset + node.length;

function tree(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (root?.type === 'object' && errors.length === 0) return root;
  throw new Unparsable(text.slice(0, errors[0]?.offset ?? 0).split('\n').length);
}

/** Of two equal keys the last counts, as it does for the clients. */
function child(parent: Node | undefined, key: string | number): Node | undefined {
  if (typeof key === 'number') return parent?.children?.[key];
  return parent?.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

function find(text: string, path: KeyPath): Node | undefined {
  return path.reduce<Node | undefined>(child, tree(text));
}

function existing(text: string, path: KeyPath): Node {
  const node = find(text, path);
  if (!node) throw new Error(`No value at ${path.join('.')}`);
  return node;
}

function indentAt(text: string, offset: number): string {
  const line = text.slice(text.lastIndexOf('\n', offset) + 1);
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

const indentUnit = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

function spell(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineEnding(text) + indent);
}

/** Where the comma after `member` is, if it has one. */
function commaAfter(text: string, member: Node): number | undefined {
  const next = /^(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/.exec(text.slice(end(member)));
  const offset = end(member) + (next?.[0].length ?? 0);
  return text[offset] === ',' ? offset : undefined;
}

/** An empty object or list follows the one around it. */
function isOneLine(text: string, node: Node): boolean {
  if (text.slice(node.offset, end(node)).includes('\n')) return false;
  if (node.type !== 'property' && node.children?.length) return true;
  return node.parent !== undefined && isOneLine(text, node.parent);
}

function insert(text: string, parent: Node, key: string | number, value: unknown, place?: 'first'): string {
  const label = typeof key === 'string' ? `${JSON.stringify(key)}: ` : '';
  const last = parent.children?.at(-1);
  const inside = text.slice(parent.offset + 1, end(parent) - 1);
  const oneLine = isOneLine(text, parent);
  const outer = indentAt(text, parent.offset);
  const indent = last ? indentAt(text, last.offset) : outer + indentUnit(text);
  const member = oneLine
    ? ` ${label}${JSON.stringify(value)}`
    : lineEnding(text) + indent + label + spell(text, value, indent);

  const afterContent = parent.offset + 1 + inside.trimEnd().length;
  if (!last) {
    const closing = oneLine ? ' ' : lineEnding(text) + outer;
    return splice(text, afterContent, end(parent) - 1, member + closing);
  }
  if (place === 'first') {
    const restOfLine = oneLine ? '' : (/^[ \t]*(?:\/\/.*)?/.exec(inside)?.[0] ?? '');
    const offset = parent.offset + 1 + restOfLine.length;
    return splice(text, offset, offset, `${member},`);
  }
  if (commaAfter(text, last) !== undefined) return splice(text, afterContent, afterContent, `${member},`);
  return splice(splice(text, afterContent, afterContent, member), end(last), end(last), ',');
}

/** Cuts a member, with the space before it unless that ends a `//` comment which would swallow what follows. */
function cut(text: string, from: number, to: number): string {
  const start = text.slice(0, from).trimEnd().length;
  const joinsLines = text.slice(start, from).includes('\n') && !/^[ \t]*\r?\n/.test(text.slice(to));
  return splice(text, joinsLines ? from : start, to);
}

function remove(text: string, path: KeyPath): string {
  const node = existing(text, path);
  const member = node.parent?.type === 'property' ? node.parent : node;
  const siblings = member.parent?.children ?? [];
  const ownComma = commaAfter(text, member);
  const previous = siblings[siblings.indexOf(member) - 1];
  const previousComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;

  let result = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  result = cut(result, member.offset, end(member));
  if (previousComma !== undefined) result = splice(result, previousComma, previousComma + 1);

  const parent = existing(result, path.slice(0, -1));
  const hollow = result.slice(parent.offset + 1, end(parent) - 1).trim() === '';
  return hollow ? splice(result, parent.offset + 1, end(parent) - 1) : result;
}

function restore(text: string, path: KeyPath, source: string): string {
  const node = existing(text, path);
  return splice(text, node.offset, end(node), source);
}

export const json: Format = {
  empty: '{}\n',
  // The round trip gives plain objects, which compare equal to literals.
  parse: (text) => JSON.parse(JSON.stringify(getNodeValue(tree(text)))) as Table,
  source(text, path) {
    const node = existing(text, path);
    return text.slice(node.offset, end(node));
  },
  set(text, path, value, place) {
    const node = find(text, path);
    if (node) return restore(text, path, spell(text, value, indentAt(text, node.offset)));
    return insert(text, existing(text, path.slice(0, -1)), path.at(-1) ?? '', value, place);
  },
  restore,
  remove,
};

/** Whether a client that takes no trailing commas, and perhaps no comments, can read `text`. */
export function isStrictJson(text: string, { comments = false } = {}): boolean {
  return attempt(() => JSON.parse(comments ? stripComments(text) : text)) !== undefined;
}
