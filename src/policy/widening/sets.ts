import { isDeepStrictEqual } from 'node:util';
import { type CommandPattern, type DeniedCommand, matchesPattern } from '../../shell/rules.ts';
import { coversDomain } from '../domains.ts';
import { expand, foldCase, namesOf, type PatternSet, type PatternStyle, patternSet, WILD } from '../patterns.ts';

// A rule stands for a set: of paths, of commands, of calls. These compare such sets without listing them.

export type Answer = 'yes' | 'no' | 'maybe';

export interface Sets<Item> {
  /** Says whether all that an item stands for is covered by `others`. `yes` is always proved. */
  within(others: readonly Item[]): (item: Item) => Answer;
  /** Returns false only if the two are sure to share nothing. */
  overlap(a: Item, b: Item): boolean;
}

/** Compares items that stand only for themselves. */
export const EXACT: Sets<string> = {
  within(others) {
    const known = new Set(others);
    return (item) => (known.has(item) ? 'yes' : 'no');
  },
  overlap: (a, b) => a === b,
};

export const DOMAINS: Pick<Sets<string>, 'within'> = {
  within: (others) => (domain) => (coversDomain(others, domain) ? 'yes' : 'no'),
};

const startsWith = (whole: readonly string[], start: readonly string[]) =>
  start.every((part, index) => part === whole[index]);

/** Returns the names before the first wildcard. All that a pattern matches is at that path, or below it. */
function stemOf(names: readonly string[]): readonly string[] {
  const wild = names.findIndex((name) => WILD.test(name));
  return wild < 0 ? names : names.slice(0, wild);
}

function coversStem(set: PatternSet, names: readonly string[]): boolean {
  const stem = stemOf(names);
  return set.coversAllIn(stem.join('/'), stem.length > 0 && stem.length === names.length);
}

/** Makes up some paths that a pattern is likely to match, and that no other is likely to name. */
const samplesOf = (names: readonly string[]) =>
  [[], ['_'], ['_', '_']].map((anyDepth) =>
    names.flatMap((name) => (name === '**' ? anyDepth : name.replace(/\*+|\?/g, '_'))).join('/'),
  );

function pathPatterns(style: PatternStyle): Sets<string> {
  // A denial also matches its braces as plain characters, as it does in git.
  const formsOf = (pattern: string) => (style === 'deny' ? [pattern, ...expand(pattern)] : expand(pattern));
  const namesIn = (pattern: string) => formsOf(pattern).map((form) => namesOf(style, form));
  const stemsIn = (pattern: string) => namesIn(foldCase(pattern.normalize('NFC'))).map(stemOf);
  return {
    within(others) {
      const forms = new Set(others.flatMap(formsOf));
      const all = patternSet(style, others);
      const atAnyDepth = patternSet(
        style,
        others.filter((other) => namesIn(other).every(([first]) => first === '**')),
      );
      const isCovered = (form: string) => {
        const names = namesOf(style, form);
        return (
          forms.has(form) || coversStem(all, names) || (names[0] === '**' && coversStem(atAnyDepth, names.slice(1)))
        );
      };
      return (pattern) => {
        if (formsOf(pattern).every(isCovered)) return 'yes';
        const own = patternSet(style, [pattern]);
        const samples = expand(pattern).flatMap((form) => samplesOf(namesOf(style, form)));
        return samples.some((path) => own.covers(path) && !all.covers(path)) ? 'no' : 'maybe';
      };
    },
    overlap: (a, b) => stemsIn(a).some((x) => stemsIn(b).some((y) => startsWith(x, y) || startsWith(y, x))),
  };
}

export const ALLOW_PATTERNS = pathPatterns('allow');
export const DENY_PATTERNS = pathPatterns('deny');

/** Builds the sets of items that are compared in pairs. */
function pairwise<Item>(within: (item: Item, other: Item) => Answer): Sets<Item> {
  return {
    within: (others) => (item) => {
      if (others.some((other) => within(item, other) === 'yes')) return 'yes';
      return others.some((other) => within(item, other) === 'maybe') ? 'maybe' : 'no';
    },
    overlap: (a, b) => within(a, b) !== 'no' || within(b, a) !== 'no',
  };
}

export const COMMANDS = pairwise<CommandPattern>((item, other) => {
  // `*` allows nothing where no sandbox works, while a rule that names its words does.
  if (other.any) return item.any ? 'yes' : 'maybe';
  return matchesPattern(other, item.words) && (other.more || !item.more) ? 'yes' : 'no';
});

export const DENIED_COMMANDS = pairwise<DeniedCommand>((item, other) => {
  if (other.program !== item.program || !other.flags.every((flag) => item.flags.includes(flag))) return 'no';
  if (!other.operands.every((operand) => item.operands.includes(operand))) return 'no';
  const isSure = startsWith(item.operands, other.operands) && (other.subcommand ?? item.subcommand) === item.subcommand;
  return isSure ? 'yes' : 'maybe';
});

export const UPSTREAM_CALLS = pairwise<{ server: string; tool: string; schema?: object }>((item, other) => {
  if (item.server !== other.server || item.tool !== other.tool) return 'no';
  if (!other.schema || isDeepStrictEqual(item.schema, other.schema)) return 'yes';
  return item.schema ? 'maybe' : 'no';
});
