import { closest, distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import type { Text } from '../base/text.ts';
import * as say from '../messages/policy.ts';
import type { KeyPath } from './schema.ts';

function guess(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const plain = word.normalize('NFKC').toLowerCase().slice(0, 60);
  const nearest = closest(plain, known);
  return distance(plain, nearest) <= Math.max(2, plain.length / 3) ? nearest : undefined;
}

/** Spells a value as JSON, or by its type: a program can pass what JSON cannot spell, such as a cycle. */
function spelled(value: unknown): string {
  try {
    return JSON.stringify(value) ?? 'nothing';
  } catch {
    return typeof value;
  }
}

function shown(value: unknown): string {
  const json = spelled(value);
  return json.length > 60 ? `${json.slice(0, 60)}…` : json;
}

function notOneOf(key: string, value: unknown, options: readonly unknown[]): Text {
  const known = options.map(String);
  return value === undefined
    ? say.missingKey(key)
    : say.unknownValue(key, shown(value), guess(typeof value === 'string' ? value : spelled(value), known), known);
}

/** Puts one schema issue in plain words, with the keys that lead to it. It needs `reportInput`. */
export function explainIssue(issue: z.core.$ZodIssue, whole: string): { at: KeyPath; text: Text }[] {
  const at = issue.path;
  const key = String(at.findLast((part) => typeof part === 'string') ?? whole);
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = issue.message.split(' ');
      return issue.keys
        .slice(0, 10)
        .map((name) => ({ at: [...at, name], text: say.unknownKey(name.slice(0, 60), guess(name, known), known) }));
    }
    case 'invalid_key':
      return issue.issues.flatMap((inner) => explainIssue({ ...inner, path: at }, whole));
    case 'invalid_value':
      return [{ at, text: notOneOf(key, issue.input, issue.values) }];
    case 'invalid_union': {
      if (!('options' in issue && issue.options && issue.discriminator)) break;
      const value = (issue.input as Record<string, unknown> | undefined)?.[issue.discriminator];
      return [{ at, text: notOneOf(key, value, issue.options) }];
    }
    case 'invalid_type': {
      if (issue.input === undefined) return [{ at, text: say.missingKey(key) }];
      return [{ at, text: say.wrongType(key, issue.expected, shown(issue.input)) }];
    }
    case 'custom':
      if (issue.params?.text) return [{ at, text: issue.params.text }];
  }
  return [{ at, text: say.badValue(key, issue.message) }];
}
