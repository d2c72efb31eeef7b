import { isUtf8 } from 'node:buffer';
import { createReadStream, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { LIMITS } from '../base/limits.ts';
import { DEPENDENCY_FOLDERS } from '../policy/names.ts';
import { decodeText, LEGACY_ENCODINGS } from './encoding.ts';
import { isInside, parentOf, realOrNothing, statOrNothing } from './paths.ts';
import { type RipgrepRun, ripgrep } from './ripgrep.ts';
import { inScratch } from './scratch.ts';
import { legacyFlags, patternFlags } from './search-pattern.ts';
import { type Layer, layerAt, statIn, type Tree } from './tree.ts';

export interface Search {
  /** Names a real path from the root. */
  readonly path: string;
  readonly query?: string;
  readonly regex?: boolean;
  /** Counts the lines to give before and after each match. */
  readonly context?: number;
  /** Names the encoding of the files that are not Unicode, in place of a guess. */
  readonly encoding?: string;
  readonly includeIgnored?: boolean;
  /** Lets files whose name does not match this glob be skipped. It is only a hint that saves work. */
  readonly name?: string;
  /** Tells whether a file may give hits. */
  wants(path: string): boolean;
}

export interface Hit {
  readonly path: string;
  readonly line?: number;
  readonly text?: string;
  /** Says that it only stands near a match. */
  readonly isContext?: boolean;
  /** Names the file's encoding, where that is a guess. */
  readonly guessed?: string;
}

/** Takes a hit, and returns false to end the search. A line may come more than once. */
export type OnHit = (hit: Hit) => boolean;

const MOST_GUESSED_BLINDLY = 20;
const SHOWN_BYTES = 300;
const BYTES_BEFORE_MATCH = 100;

/** Cuts a long line down to the part around `column`. */
function excerptOf(line: Buffer, column: number): string {
  if (line.length <= SHOWN_BYTES) return line.toString().trimEnd();
  const start = Math.max(0, Math.min(column - BYTES_BEFORE_MATCH, line.length - SHOWN_BYTES));
  const end = start + SHOWN_BYTES;
  const whole = line.toString('utf8', start, end).replace(/^\uFFFD+|\uFFFD+$/g, '');
  return (start > 0 ? '…' : '') + whole.trimEnd() + (end < line.length ? '…' : '');
}

/** Reads a line of ripgrep's, which is `LINE:COLUMN:TEXT` for a match, and `LINE-TEXT` for context. */
function hitOf(path: string, record: Buffer): Hit {
  const [prefix = '', line, column] = /^(\d+)(?::(\d+):|-)/.exec(record.toString('latin1', 0, 48)) ?? [];
  const text = excerptOf(record.subarray(prefix.length), Number(column ?? 0));
  return { path, line: Number(line), text, isContext: column === undefined };
}

/** Returns the encoding `given`, or `fs_read`'s guess, unless the file needs none, is no text or has gone. */
async function encodingOf(file: string, given: string | undefined): Promise<string | undefined> {
  const bytes = await buffer(createReadStream(file, { end: LIMITS.fileBytes })).catch(() => undefined);
  const isCut = bytes && bytes.length > LIMITS.fileBytes;
  const decoded = bytes && decodeText(isCut ? bytes.subarray(0, bytes.lastIndexOf('\n')) : bytes);
  return decoded?.guessed ? (given ?? decoded.encoding) : undefined;
}

async function searchIn(place: Omit<RipgrepRun, 'withLines'>, search: Search, take: OnHit): Promise<void> {
  const { query, regex, context = 0, name, wants } = search;
  const flags = [...place.flags, ...(name ? [`--type-add=wanted:${name}`, '--type=wanted'] : [])];
  const eachFile = (more: readonly string[], visit: (path: string) => boolean) =>
    ripgrep({ ...place, flags: [...flags, ...more], withLines: false }, (path) => !wants(path) || visit(path));
  if (query === undefined) return void (await eachFile(['--files'], (path) => take({ path })));

  // Files in other encodings are put aside, and then searched as what they are.
  // ripgrep takes UTF-16 with no mark for binary data, so a file that was asked for by name always gets a guess.
  const isNamed = (path: string) => path === search.path && wants(path) && isPlainFile(place.folder, path);
  const aside = new Set(place.paths.filter(isNamed));
  const putAside = (path: string) => Boolean(aside.add(path));
  const matching = [...patternFlags({ query, regex }), `--context=${context}`];
  const legacy = legacyFlags({ query, regex }, search.encoding);
  const [goesOn] = await Promise.all([
    ripgrep(
      { ...place, flags: [...flags, ...matching], withLines: true },
      (path, record) => !wants(path) || (isUtf8(record) ? take(hitOf(path, record)) : putAside(path)),
    ),
    legacy.length > 0 && eachFile(['--files-with-matches', ...legacy], putAside),
  ]);
  if (!goesOn) return;

  // A guess costs far more than a search, so of many files only those that match in some encoding get one.
  if (aside.size > MOST_GUESSED_BLINDLY) {
    const paths = [...aside];
    aside.clear();
    for (const encoding of search.encoding ? [search.encoding] : LEGACY_ENCODINGS) {
      const narrowing = ['--files-with-matches', ...matching, `--encoding=${encoding}`];
      await ripgrep({ ...place, paths, flags: narrowing, withLines: false }, putAside);
    }
  }
  const byEncoding = new Map<string, string[]>();
  for (const path of aside) {
    place.signal.throwIfAborted();
    const encoding = await encodingOf(join(place.folder, path), search.encoding);
    if (encoding) byEncoding.set(encoding, [...(byEncoding.get(encoding) ?? []), path]);
  }
  for (const [encoding, paths] of byEncoding) {
    const guessed = search.encoding ? undefined : encoding;
    const run = { ...place, paths, flags: [...matching, `--encoding=${encoding}`], withLines: true };
    if (!(await ripgrep(run, (path, record) => take({ ...hitOf(path, record), guessed })))) return;
  }
}

/** Tells whether ripgrep may be given this name. It would follow a symlink, and wait on a pipe. */
function isPlainFile(folder: string, path: string): boolean {
  const file = join(folder, path);
  return statOrNothing(file)?.isFile() === true && realOrNothing(file) === join(realOrNothing(folder) ?? '', path);
}

/** Searches the files that a layer answers for. ripgrep gets copies, as a command could put links in its way. */
async function searchLayer(tree: Tree, layer: Layer, search: Search, signal: AbortSignal, take: OnHit): Promise<void> {
  const { path, query, includeIgnored, wants } = search;
  const paths = layer.paths.entries(path).flatMap(([file, { stats, ignoredAt }]) => {
    const isSkipped = !includeIgnored && ignoredAt !== undefined && isInside(path, ignoredAt);
    return stats?.isFile() && !isSkipped && wants(file) && layerAt(tree, file) === layer ? file : [];
  });
  if (query === undefined || paths.length === 0) return void paths.every((file) => take({ path: file }));
  await inScratch(async (folder) => {
    for (const parent of new Set(paths.map(parentOf))) mkdirSync(join(folder, parent), { recursive: true });
    for (const file of paths) await layer.save(file, join(folder, file));
    await searchIn({ folder, paths, flags: [], signal }, search, take);
  });
}

/**
 * Hands each hit to `take`. It skips what git ignores, and follows no symlink. `tracked` gives the files that git
 * tracks though an ignore rule matches them; outside a repository there is no such thing.
 */
export async function searchFiles(
  tree: Tree,
  search: Search,
  tracked: Promise<readonly string[]> | undefined,
  signal: AbortSignal,
  take: OnHit,
): Promise<void> {
  const { root, layers = [] } = tree;
  const { path, includeIgnored } = search;
  const withoutGit = ['--no-require-git', ...[...DEPENDENCY_FOLDERS].map((name) => `--glob=!${name}/`)];
  const flags = includeIgnored ? ['--no-ignore'] : ['--no-ignore-dot', ...(tracked ? [] : withoutGit)];
  const isPersons = (file: string) => layers.length === 0 || (!layerAt(tree, file) && statIn(tree, file) !== undefined);
  const persons = { ...search, wants: (file: string) => search.wants(file) && isPersons(file) };
  const searchNamed = (files: readonly string[]) => {
    const isWanted = (file: string) => (file === path || isInside(path, file)) && persons.wants(file);
    const paths = files.filter((file) => isWanted(file) && isPlainFile(root, file));
    return searchIn({ folder: root, paths, flags: [], signal }, persons, take);
  };
  await Promise.all([
    statOrNothing(join(root, path)) && searchIn({ folder: root, paths: [path], flags, signal }, persons, take),
    tracked?.then(searchNamed),
    ...layers.map((layer) => searchLayer(tree, layer, search, signal, take)),
  ]);
}
