import { basename } from 'node:path';
import { sha256 } from '../base/ids.ts';
import { attempt } from '../base/problem.ts';
import type { Folded } from '../base/question.ts';
import { maskSecrets } from '../base/secrets.ts';
import * as say from '../messages/folding.ts';
import { type Locked, lockReader } from './lock-files.ts';

const OTHER_LOCK_FILE = /^(bun|deno|composer|flake|mix|pubspec|Gemfile|Pipfile|Podfile)\.lock$/;
const GENERATED_NAME = /\.(min\.(js|css)|(js|css)\.map)$/;
const GENERATED_MARK = /^\W*(@generated\b|(code )?(auto-?)?generated .*do not edit)/im;
const MARK_WITHIN = 500;
const LARGEST_READ = 5_000_000;
const MOST_REMEMBERED = 20;

const identityOf = (locked: Locked) => JSON.stringify(locked);
const labelOf = ({ name, version }: Locked) => `${name} ${version}`.trim();

/** Strips an address of its login, and of the commit that it is pinned to. */
const placeOf = ({ source = '' }: Locked) => maskSecrets(source.replace(/(?<=\/\/)[^/]*@|[?#].*/gs, ''));

function grouped(all: readonly Locked[], keyOf: (each: Locked) => string, itemOf: (each: Locked) => string) {
  const groups = new Map<string, Set<string>>();
  for (const each of all) groups.set(keyOf(each), (groups.get(keyOf(each)) ?? new Set<string>()).add(itemOf(each)));
  return new Map([...groups].map(([key, items]) => [key, [...items].sort()]));
}

const versionsIn = (all: readonly Locked[]) =>
  grouped(
    all,
    ({ name }) => name,
    ({ version }) => version,
  );

function summaryOf(old: readonly Locked[], next: readonly Locked[]): Folded {
  const [before, after] = [versionsIn(old), versionsIn(next)];
  const onlyIn = (one: typeof before, other: typeof before) =>
    [...one].flatMap(([name, versions]) => (other.has(name) ? [] : `${name} ${versions.join(' + ')}`.trim()));
  const changed = [...after].flatMap(([name, versions]) => {
    const [was, is] = [before.get(name)?.join(' + '), versions.join(' + ')];
    return was === undefined || was === is ? [] : `${name} ${was} → ${is}`;
  });

  const [known, labels, places] = [identityOf, labelOf, placeOf].map((keyOf) => new Set(old.map(keyOf)));
  const fresh = next.filter((each) => !known?.has(identityOf(each)));
  const named = (test: (each: Locked) => unknown) => [...new Set(fresh.filter(test).map(labelOf))];
  const foreign = fresh.filter((each) => each.source && !places?.has(placeOf(each)));
  const warnings = [
    ...say.fromNewPlaces([...grouped(foreign, placeOf, labelOf)]),
    ...say.withScripts(named(({ hasScripts }) => hasScripts)),
    ...say.repinned(named((each) => labels?.has(labelOf(each)))),
  ];
  const lines = [...say.added(onlyIn(after, before)), ...say.changed(changed), ...say.removed(onlyIn(before, after))];
  if (lines.length + warnings.length === 0) lines.push(say.samePackages);
  if (fresh.some(({ hasScripts }) => hasScripts === undefined)) lines.push(say.scriptsUnknown);
  return { warnings, lines };
}

// A large lock file takes a second to parse, and a draft is drawn up again at each change.
const remembered = new Map<string, Folded>();

/** Returns what stands for the diff of a file that nobody reads line by line. A side that is missing is an empty text. */
export function foldingOf(path: string, old: string, next: string): Folded | undefined {
  const name = basename(path);
  const read = lockReader(name);
  if (old === next) return undefined;
  if (!read) {
    if (OTHER_LOCK_FILE.test(name)) return { warnings: [], lines: [say.notSummedUp] };
    // A file counts as generated only by what it was before, or an agent could fold its own code away.
    const isGenerated = old !== '' && (GENERATED_NAME.test(name) || GENERATED_MARK.test(old.slice(0, MARK_WITHIN)));
    return isGenerated ? { warnings: [], lines: [say.generated] } : undefined;
  }
  const key = `${name} ${sha256(old)} ${sha256(next)}`;
  const packagesIn = (text: string) => (text === '' ? [] : read(text));
  const sumUp = () => Math.max(old.length, next.length) <= LARGEST_READ && summaryOf(packagesIn(old), packagesIn(next));
  const folded = remembered.get(key) || attempt(sumUp) || { warnings: [say.notSummedUp], lines: [] };
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(key, folded);
  return folded;
}
