import { isDeepStrictEqual } from 'node:util';
import { type Text, verbatim } from '../../base/text.ts';
import * as say from '../../messages/widening.ts';
import { type Answer, EXACT, type Sets } from './sets.ts';

// This file holds the general ways to compare one key of two policies.

export interface Change {
  /** Says that it gives, or may give, some action a laxer verdict or plan. Otherwise it is a mere setting. */
  readonly widens: boolean;
  readonly text: Text;
}

/** Compares one key. `key` is what a message calls the key, such as `worker: fs_write max_files`. */
export type Compare<Subject> = (before: Subject, after: Subject, key: string) => Change[];

export const widens = (text: Text): Change => ({ widens: true, text });
export const possiblyWidens = (what: string) => widens(say.possiblyWidens(what));
export const setting = (text: Text): Change => ({ widens: false, text });

/** Reports `text` if something is no longer within what it was, and admits it if that cannot be told. */
export function unlessWithin(answer: Answer, what: string, text: Text): Change[] {
  if (answer === 'yes') return [];
  return [answer === 'no' ? widens(text) : possiblyWidens(what)];
}

/** Compares each key of some mappings by `table`. One that it does not know possibly widens whenever it changes. */
export function compareKeys<Subject>(
  table: Readonly<Record<string, Compare<Subject>>>,
  mappings: (subject: Subject) => readonly object[],
  prefix: string,
) {
  return (before: Subject, after: Subject): Change[] => {
    const valuesOf = (subject: Subject, key: string) => mappings(subject).map((each) => Reflect.get(each, key));
    const keys = new Set([table, ...mappings(before), ...mappings(after)].flatMap(Object.keys));
    return [...keys].flatMap((key) => {
      const compare = table[key];
      if (compare) return compare(before, after, prefix + key);
      return isDeepStrictEqual(valuesOf(before, key), valuesOf(after, key)) ? [] : [possiblyWidens(prefix + key)];
    });
  };
}

/** Skips a key that is compiled into another, and compared with it. */
export const partOf = (_other: string) => (): Change[] => [];

/** Compares a denial only if the new policy allows something that it would bind. */
export function onlyIf<Subject>(matters: (after: Subject) => boolean, compare: Compare<Subject>): Compare<Subject> {
  return (before, after, key) => (matters(after) ? compare(before, after, key) : []);
}

/** Compares a key that can widen in several ways. */
export function allOf<Subject>(...ways: Compare<Subject>[]): Compare<Subject> {
  return (before, after, key) => ways.flatMap((compare) => compare(before, after, key));
}

/** Compares a flag, which widens when it is turned on. */
export function flag<Subject>(read: (subject: Subject) => boolean, words = say.nowAllows): Compare<Subject> {
  return (before, after, key) => (read(after) && !read(before) ? [widens(words(key))] : []);
}

/** Compares a list, which widens with each new item. */
export function list<Subject>(
  read: (subject: Subject) => readonly (string | number)[],
  sets: Pick<Sets<string>, 'within'> = EXACT,
): Compare<Subject> {
  return (before, after, key) =>
    newItems(read(before).map(String), read(after).map(String), sets, (item) => `${key} ${item}`);
}

export function newItems(
  before: readonly string[],
  after: readonly string[],
  sets: Pick<Sets<string>, 'within'>,
  label: (item: string) => string,
): Change[] {
  const wasAllowed = sets.within(before);
  return after.flatMap((item) => unlessWithin(wasAllowed(item), label(item), say.nowAllows(label(item))));
}

/** Compares a limit, which widens when it is raised or taken away, if the new policy allows something that it binds. */
export function limitIf<Subject>(
  binds: (after: Subject) => boolean,
  read: (subject: Subject) => number | undefined,
  spell = (amount: number) => verbatim(String(amount)),
): Compare<Subject> {
  return (before, after, key) => {
    const [from, to] = [read(before), read(after)];
    if (from === undefined || !binds(after)) return [];
    if (to === undefined) return [widens(say.limitGoes(key, spell(from)))];
    return to > from ? [widens(say.limitRises(key, spell(from), spell(to)))] : [];
  };
}

/** Compares a setting that changes no verdict and no plan. */
export function neutral<Subject, Value>(
  read: (subject: Subject) => Value,
  words: (from: Value, to: Value) => Text,
): Compare<Subject> {
  return (before, after) => (read(before) === read(after) ? [] : [setting(words(read(before), read(after)))]);
}
