import * as z from 'zod';
import { Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { badDuration, badName, badVariable } from '../messages/policy.ts';
import { parseCommandPattern, parseDeniedCommand } from '../shell/rules.ts';
import { checkPattern } from './patterns.ts';

/** Reports a mistake in our own words. */
export function complain(context: z.core.ParsePayload, text: Text, path: PropertyKey[] = []): void {
  context.issues.push({ code: 'custom', input: context.value, path, params: { text } });
}

/** A mapping that refuses unknown keys. Its error message lists the known ones, for "did you mean". */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, { error: () => Object.keys(shape).join(' ') });
}

/** People write one value where a list is expected, and leave a key whose items are all commented out. */
export function list<Item extends z.ZodType>(item: Item) {
  const asList = (value: unknown) => (value === null ? [] : Array.isArray(value) ? value : [value]);
  return z.preprocess(asList, z.array(item));
}

export function choice<const Values extends readonly [string, ...string[]]>(values: Values) {
  return z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), z.enum(values));
}

function checked(check: (value: string) => unknown) {
  return z.string().check((context) => {
    try {
      check(context.value);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      complain(context, error.text);
    }
  });
}

function matching(pattern: RegExp, mistake: (value: string) => Text) {
  return z.string().check((context) => {
    if (!pattern.test(context.value)) complain(context, mistake(context.value));
  });
}

export const pathPatterns = list(checked(checkPattern));
export const commandPattern = checked(parseCommandPattern);
export const deniedCommand = checked(parseDeniedCommand);
export const identifier = matching(/^[A-Za-z][\w-]{0,31}$/, badName);
export const variableName = matching(/^[A-Za-z_]\w*$/, badVariable);
export const amount = z.int().min(0);

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
// A timer set further ahead than this fires at once.
const LONGEST = 24 * 86_400_000;

/** Written with a unit; read as milliseconds. */
export const duration = z.preprocess(
  (value) => (value === 0 ? '0s' : typeof value === 'number' ? String(value) : value),
  z.string().transform((value, context) => {
    const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(value.trim()) ?? [];
    const milliseconds = Math.round(Number(number) * (UNITS[unit] ?? Number.NaN));
    if (!(milliseconds <= LONGEST)) complain(context, badDuration(`"${value}"`));
    return milliseconds;
  }),
);
