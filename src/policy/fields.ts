import { posix } from 'node:path';
import * as z from 'zod';
import { Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { badDuration, badMemory, badName, badPort, badVariable } from '../messages/policy.ts';
import { badEnvPath } from '../messages/secrets.ts';
import { parseCommandLine } from '../shell/parse.ts';
import { parseCommandPattern, parseDeniedCommand } from '../shell/rules.ts';
import { canonicalDomain, isPort } from './domains.ts';
import { checkPattern } from './patterns.ts';

/** Reports a mistake in our own words. */
export function complain(context: z.core.ParsePayload, text: Text, path: PropertyKey[] = []): void {
  context.issues.push({ code: 'custom', input: context.value, path, params: { text } });
}

/** Makes a mapping that refuses unknown keys. Its error message lists the known ones, for "did you mean". */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, { error: () => Object.keys(shape).join(' ') });
}

/** Makes a list that also takes one value, or a key whose items are all commented out, as people write those. */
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
export const commandLine = checked(parseCommandLine).trim().min(1);
export const deniedCommand = checked(parseDeniedCommand);
export const identifier = matching(/^[A-Za-z][\w-]{0,31}$/, badName);
export const variableName = matching(/^[A-Za-z_]\w*$/, badVariable);
export const amount = z.int().min(0);

export const domains = list(checked(canonicalDomain).transform(canonicalDomain));

const envKey = matching(/^[\w.-]{1,100}$/, badVariable);
const envPath = checked(checkPattern)
  .overwrite((path) => posix.normalize(path).replace(/^\//, ''))
  .check((context) => {
    if (/[*?[\]{}\\]|\/$|^\.$/.test(context.value)) complain(context, badEnvPath);
  });

/** Checks an item of `env_files`, which may be a bare path. */
export const envFile = z.preprocess(
  (value) => (typeof value === 'string' ? { path: value } : value),
  section({
    path: envPath.describe('The file, from the project root.'),
    reveal: list(envKey).optional().describe('Keys with their real values, which the agent can then read.'),
    send: z
      .preprocess((value) => value ?? {}, z.record(envKey, domains))
      .optional()
      .describe('For each key, the hosts that get its real value in HTTPS headers. Commands may reach them.'),
  }),
);

/** Reads a list of ports. A quoted port is a port too. */
export const ports = list(
  z.preprocess((value, context) => {
    const written = typeof value === 'string' ? value.trim() : JSON.stringify(value);
    if (isPort(written)) return Number(written);
    complain(context, badPort(written));
    return z.NEVER;
  }, z.int().min(1).max(65535)),
);

const LEAST_MEMORY = 16 * 2 ** 20;

/** Reads a size with a unit as bytes. `8G`, `8GB` and `8 GiB` are the same, as they are to Docker. */
export const memory = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string().transform((value, context) => {
    const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?([KMGT])(?:I?B?)$/.exec(value.trim().toUpperCase()) ?? [];
    const bytes = Math.round(Number(number) * 1024 ** ('KMGT'.indexOf(unit) + 1));
    if (!Number.isSafeInteger(bytes) || bytes < LEAST_MEMORY) complain(context, badMemory(value));
    return bytes;
  }),
);

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
// A timer set further ahead than this fires at once.
const LONGEST = 24 * 86_400_000;

/** Reads a time with a unit as milliseconds. */
export const duration = z.preprocess(
  (value) => (value === 0 ? '0s' : typeof value === 'number' ? String(value) : value),
  z.string().transform((value, context) => {
    const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(value.trim()) ?? [];
    const milliseconds = Math.round(Number(number) * (UNITS[unit] ?? Number.NaN));
    if (!(milliseconds <= LONGEST)) complain(context, badDuration(`"${value}"`));
    return milliseconds;
  }),
);
