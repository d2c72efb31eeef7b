import { isMap, isNode, LineCounter, parseDocument } from 'yaml';
import { Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import * as say from '../messages/policy.ts';
import { explainIssue } from './mistakes.ts';
import { type KeyPath, type PolicyData, policySchema } from './schema.ts';
import { hasTooManyItems, offsetOf, plainValue } from './yaml.ts';

/** Names the place in a policy file that a verdict rests on. */
export interface Rule {
  readonly file: string;
  readonly line: number;
}

export interface Policy {
  /** Holds the file's name, as shown to people. */
  readonly file: string;
  readonly source: string;
  readonly data: PolicyData;
  /** Respells, from the root, each denied pattern that is an absolute path into the project. */
  readonly fromRoot?: ReadonlyMap<string, readonly string[]>;
  ruleAt(keys: KeyPath): Rule;
}

export const formatRule = (rule: Rule) => `${rule.file}:${rule.line}`;

export class InvalidPolicy extends Problem {
  constructor(readonly mistakes: readonly { rule: Rule; text: Text }[]) {
    super(
      'policy_invalid',
      say.policyInvalid(mistakes.map(({ rule, text }) => say.located(rule.file, rule.line, text))),
    );
  }
}

/** Throws `InvalidPolicy`, naming every mistake with its line. */
export function parsePolicy(source: string, file: string): Policy {
  if (hasTooManyItems(source)) throw new InvalidPolicy([{ rule: { file, line: 1 }, text: say.tooManyPatterns }]);
  const lineCounter = new LineCounter();
  // Old Mac line endings would otherwise turn the whole file into one comment.
  const yaml = source.replace(/\r(?!\n)/g, '\n');
  const document = parseDocument(yaml, { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false });
  const ruleAtOffset = (offset: number) => ({ file, line: Math.max(1, lineCounter.linePos(offset).line) });
  const ruleAt = (keys: KeyPath) => ruleAtOffset(offsetOf(document, keys));

  const read = plainValue(document, yaml);
  if ('offset' in read) throw new InvalidPolicy([{ rule: ruleAtOffset(read.offset), text: read.text }]);

  const result = policySchema.safeParse(read.value ?? {}, { reportInput: true, jitless: true });
  if (result.success) return { file, source, data: result.data, ruleAt };
  const mistakes = result.error.issues.slice(0, 50).flatMap((issue) => explainIssue(issue, file));
  throw new InvalidPolicy(
    mistakes.map(({ at, text }) => ({ rule: ruleAt(at), text })).sort((a, b) => a.rule.line - b.rule.line),
  );
}

/** Sets one top-level key in the policy's text. Every other character, comments included, stays. */
export function withSetting(source: string, key: 'mode' | 'stage', value: string): string {
  const { contents } = parseDocument(source);
  const node = isMap(contents) ? contents.get(key, true) : undefined;
  if (isNode(node) && node.range) return source.slice(0, node.range[0]) + value + source.slice(node.range[1]);

  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  if (!isMap(contents) || !contents.range) return `${source}${source === '' ? '' : newline}${key}: ${value}${newline}`;
  const start = contents.range[0];
  if (contents.flow) return `${source.slice(0, start + 1)} "${key}": "${value}",${source.slice(start + 1)}`;
  const indent = /[ ]*$/.exec(source.slice(0, start))?.[0] ?? '';
  return `${source.slice(0, start)}${key}: ${value}${newline}${indent}${source.slice(start)}`;
}
