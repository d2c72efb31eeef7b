import { type Document, isAlias, isMap, isNode, isScalar, isSeq, Lexer, type Node, visit } from 'yaml';
import { LIMITS } from '../base/limits.ts';
import type { Text } from '../base/text.ts';
import * as say from '../messages/policy.ts';
import { namesIn } from './patterns.ts';
import type { KeyPath } from './schema.ts';

// This file reads the policy as YAML, before its keys mean anything. No input may take long or much memory here.

const MOST_ALIASES = 100;

export interface Flaw {
  readonly offset: number;
  readonly text: Text;
}

const flawAt = (node: Node, text: Text): Flaw => ({ offset: node.range?.[0] ?? 0, text });

/** Finds what is valid YAML, or nearly, and hardly what its author meant. */
function slipIn(document: Document, source: string): Flaw | undefined {
  let found: Flaw | undefined;
  let aliases = 0;
  visit(document, {
    Alias(_key, alias) {
      if (++aliases > MOST_ALIASES) found ??= flawAt(alias, say.tooManyAliases);
    },
    // The parser's own check compares each key with every other, which takes minutes on a large mapping.
    Map(_key, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        const name = String(key.source);
        if (seen.has(name)) found ??= flawAt(key, say.keyTwice(name.slice(0, 60)));
        seen.add(name);
      }
    },
    // A list item that is indented too far, or lacks its dash, would silently join the one before it.
    Scalar(_key, scalar) {
      const [start, end] = scalar.range ?? [0, 0];
      if (scalar.type === 'PLAIN' && source.slice(start, end).includes('\n')) found ??= flawAt(scalar, say.valueRunsOn);
    },
  });
  return found;
}

/** Tests whether there are too many items to parse, as each takes about a kilobyte. */
export const hasTooManyItems = (source: string) =>
  source.split(/[[{,]|[-:?]\s/, LIMITS.policyItems + 1).length > LIMITS.policyItems;

/** Finds the first line that has anything but ASCII outside a comment. */
export function firstLineBeyondAscii(source: string): number | undefined {
  const tokens = [...new Lexer().lex(source.replace(/\r\n?/g, '\n'))];
  const rules = tokens.filter((token) => !token.startsWith('#')).join('');
  return rules.split('\n').findIndex((line) => /\P{ASCII}/u.test(line)) + 1 || undefined;
}

function isTooLarge(value: unknown): boolean {
  let [names, characters] = [0, 0];
  const exceeds = (item: unknown): boolean => {
    names += typeof item === 'string' ? namesIn(item) : 1;
    characters += typeof item === 'string' ? item.length : 0;
    if (names > LIMITS.policyNames || characters > 2 * LIMITS.policyBytes) return true;
    return typeof item === 'object' && item !== null && Object.values(item).some(exceeds);
  };
  return exceeds(value);
}

/** Returns the document's plain value, or why it has none that can be used. */
export function plainValue(document: Document, source: string): { value: unknown } | Flaw {
  const [error] = [...document.errors, ...document.warnings];
  if (error) return { offset: error.pos[0], text: say.badYaml(error.message) };
  const slip = slipIn(document, source);
  if (slip) return slip;
  try {
    const value = document.toJS({ maxAliasCount: MOST_ALIASES });
    return isTooLarge(value) ? { offset: 0, text: say.tooManyPatterns } : { value };
  } catch {
    // An alias that contains itself ends here too, when the stack does.
    return { offset: Math.max(0, source.search(/(?<=[\s[,])\*/)), text: say.tooManyAliases };
  }
}

// Resolving an alias walks the whole document.
const targets = new WeakMap<Node, unknown>();

/** Finds where `keys` lead in the source, or as near as they get. */
export function offsetOf(document: Document, keys: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of keys) {
    if (isAlias(node)) {
      if (!targets.has(node)) targets.set(node, node.resolve(document));
      node = targets.get(node);
    }
    let marker: unknown;
    if (isSeq(node) && typeof key === 'number') {
      node = node.items[key];
      marker = node;
    } else if (isMap(node) && typeof key === 'string') {
      const pair = node.items.find((item) => isScalar(item.key) && String(item.key.value) === key);
      node = pair?.value;
      marker = pair?.key;
    }
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
