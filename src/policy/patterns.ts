import { braceExpand, GLOBSTAR, Minimatch } from 'minimatch';
import { Problem } from '../base/problem.ts';
import { badPattern, PATTERN_FIXES } from '../messages/policy.ts';
import { asBytes, gitNameMatcher, gitNames, gitReadings } from './gitignore.ts';

/**
 * Chooses how patterns are read. `allow` starts at the root and minds case. `deny` errs toward matching: it follows
 * .gitignore, with braces expanded and letter case ignored, and also matches whatever git itself would.
 */
export type PatternStyle = 'allow' | 'deny';
/** Adds `git`, which is git's own reading of a `deny` pattern. */
type Reading = PatternStyle | 'git';

const MOST_EXPANSIONS = 100;
// A name is matched by a regular expression, whose worst case grows with each star.
const MOST_STARS_IN_A_NAME = 3;
const SYNTAX = { dot: true, nobrace: true, nocomment: true, noext: true, nonegate: true, platform: 'linux' } as const;
const BEYOND_ASCII = /[^ -~]/;
const BRACE_OR_BEYOND_ASCII = /[^ -z|}~]/;
export const WILD = /[*?[]/;
/** Finds the signs by which git can match more than the `deny` reading does, on any path. */
const GIT_READS_OTHERWISE = /[?[]|[^/]\*\*/;

const count = (value: string, character: string) => value.split(character).length - 1;
export const expand = (pattern: string) =>
  pattern.includes('{') ? braceExpand(pattern, { braceExpandMax: MOST_EXPANSIONS + 1 }) : [pattern];

function flawOf(pattern: string): keyof typeof PATTERN_FIXES | undefined {
  if (pattern === '' || pattern !== pattern.trim()) return 'empty';
  if (pattern.length > 1000 || count(pattern, '{') > 8) return 'complex';
  if (pattern.startsWith('!')) return 'negated';
  if (pattern.includes('\\')) return 'backslash';
  if (/[＊／．￥¥\u00a0\p{Cf}]|^[“”‘’＂「]/u.test(pattern)) return 'lookalike';
  // YAML takes `#` for a comment only after a plain space, and `-` for an item only before one.
  if (/\s#|＃/.test(pattern)) return 'comment';
  if (/^[-－・]/.test(pattern)) return 'dash';
  if (count(pattern, '{') !== count(pattern, '}') || count(pattern, '[') !== count(pattern, ']')) return 'unbalanced';
  if (/[@+?*!]\(.*\)/.test(pattern)) return 'extended';
  const expansions = expand(pattern);
  if (expansions.length > MOST_EXPANSIONS) return 'complex';
  for (const expansion of expansions) {
    const names = expansion.split('/');
    if (/[,;\n、，]|\s[*./]|[*/]\s/.test(expansion)) return 'several';
    if (names.includes('..') || names[0] === '~' || /^[a-z]:$/i.test(names[0] ?? '')) return 'outside';
    if (names.some((name) => count(name, '*') > MOST_STARS_IN_A_NAME)) return 'complex';
  }
  return undefined;
}

/** Refuses a pattern that would quietly match less, or more, than its author meant. */
export function checkPattern(pattern: string): void {
  const flaw = flawOf(pattern);
  if (flaw) throw new Problem('bad_pattern', badPattern(pattern.slice(0, 200), PATTERN_FIXES[flaw]));
}

/** Counts how many names a text would add to an index, were it a pattern. */
export function namesIn(text: string): number {
  const expansions = text.length > 1000 || count(text, '{') > 8 ? [''] : expand(text);
  return expansions.reduce((sum, expansion) => sum + count(expansion, '/') + 1, 0);
}

// Folds to upper case first: `ſ` and `s` are one letter to a file system that ignores case. A final sigma depends on
// what follows it, which differs between a pattern and a name.
export const foldCase = (value: string) => value.toUpperCase().toLowerCase().replaceAll('ς', 'σ');

/** Returns one spelling for all the paths that a file system which ignores case takes for one. */
export const folded = (path: string) => foldCase(path.normalize('NFC'));

/** Lists the names that a pattern without braces asks for, from the root. */
export function namesOf(reading: Reading, pattern: string): string[] {
  const names = (reading === 'git' ? gitNames(pattern) : pattern.split('/')).filter((name) => name && name !== '.');
  const atAnyDepth = reading !== 'allow' && !/\/./.test(pattern) && names.length > 0;
  return atAnyDepth ? ['**', ...names] : names;
}

interface Wildcard<T> {
  readonly glob: string;
  readonly matches: (name: string) => boolean;
  readonly next: PatternNode<T>;
}

/** Stands for one position in many patterns at once. */
class PatternNode<T> {
  readonly names = new Map<string, PatternNode<T>>();
  /** Groups wildcards by the extension that they demand, or under '' if they demand none. */
  readonly wildcards = new Map<string, Wildcard<T>[]>();
  anyDepth: PatternNode<T> | undefined;
  /** Holds the values of patterns that match the path which leads here. */
  readonly here: T[] = [];
  /** Holds the values of patterns that match everything below it. */
  readonly below: T[] = [];

  constructor(readonly repeats = false) {}
}

function extensionOf(name: string): string {
  const dot = name.lastIndexOf('.');
  return dot < 0 ? '' : name.slice(dot);
}

function nameMatcher(glob: string): (name: string) => boolean {
  const compiled = new Minimatch(glob, SYNTAX).set[0]?.[0];
  // Brackets are common in real names, so a pattern always matches its own spelling.
  if (typeof compiled === 'object') return (name) => name === glob || compiled.test(name);
  return (name) => name === glob || name === compiled || compiled === GLOBSTAR;
}

/** Holds many path patterns as one tree: a lookup costs the depth of the path, not the number of patterns. */
class PatternTree<T> {
  private readonly root = new PatternNode<T>();
  /** Remembers the last folder, as lists and searches ask about one folder's files in a row. */
  private lastFolder: { path: string; nodes: PatternNode<T>[]; covering: T[] } | undefined;

  constructor(private readonly reading: Reading) {}

  add(pattern: string, value: T): this {
    this.lastFolder = undefined;
    const forms =
      this.reading === 'git'
        ? [...new Set([pattern, ...expand(pattern)])].map(asBytes).flatMap(gitReadings)
        : expand(this.normalise(pattern));
    for (const form of forms) this.addExpanded(form, value);
    return this;
  }

  matching(path: string, isFolder: boolean): T[] {
    const found: T[] = [];
    for (const node of this.walk(path, found)) {
      for (const value of node.here) found.push(value);
      if (isFolder) for (const value of node.below) found.push(value);
    }
    return found;
  }

  coversAllIn(folder: string): boolean {
    const found: T[] = [];
    return this.walk(folder, found).some((node) => node.below.length > 0) || found.length > 0;
  }

  reachesInto(folder: string): boolean {
    const found: T[] = [];
    const goesOn = (node: PatternNode<T>) => node.below.length + node.names.size + node.wildcards.size > 0;
    return this.walk(folder, found).some(goesOn) || found.length > 0;
  }

  private normalise(value: string): string {
    if (!BEYOND_ASCII.test(value)) return this.reading === 'deny' ? value.toLowerCase() : value;
    if (this.reading === 'git') return asBytes(value);
    const composed = value.normalize('NFC');
    return this.reading === 'deny' ? foldCase(composed) : composed;
  }

  private isWild(name: string): boolean {
    // `app/[id]/**` allows that folder, and not also `app/i` and `app/d`.
    if (this.reading === 'allow' && name.startsWith('[') && !/[*?]/.test(name)) return false;
    return WILD.test(name);
  }

  private addExpanded(pattern: string, value: T): void {
    const names = namesOf(this.reading, pattern);
    let contentsOnly = names.length === 0;
    while (names.at(-1) === '**') {
      names.pop();
      contentsOnly = true;
    }
    const last = names.reduce((node, name) => this.nodeAfter(node, name), this.root);
    if (!contentsOnly) last.here.push(value);
    // `src/*` allows what is in `src`, and no deeper: a wildcard names no folder.
    const namesFolder = this.reading !== 'allow' || pattern.endsWith('/') || !this.isWild(names.at(-1) ?? '');
    if (contentsOnly || namesFolder) last.below.push(value);
  }

  private nodeAfter(node: PatternNode<T>, name: string): PatternNode<T> {
    if (name === '**') {
      if (node.repeats) return node;
      node.anyDepth ??= new PatternNode(true);
      return node.anyDepth;
    }
    if (!this.isWild(name)) {
      const next = node.names.get(name) ?? new PatternNode();
      node.names.set(name, next);
      return next;
    }
    const extension = /[*?[\]]/.test(extensionOf(name)) ? '' : extensionOf(name);
    const wildcards = node.wildcards.get(extension) ?? [];
    node.wildcards.set(extension, wildcards);
    const known = wildcards.find(({ glob }) => glob === name);
    if (known) return known.next;
    const next = new PatternNode<T>();
    wildcards.push({ glob: name, matches: (this.reading === 'git' ? gitNameMatcher : nameMatcher)(name), next });
    return next;
  }

  /** Finds the nodes that `path` leads to. Patterns that cover a folder on the way are added to `found`. */
  private walk(path: string, found: T[]): PatternNode<T>[] {
    const start: PatternNode<T>[] = [];
    if (path === '') return enter(start, this.root);
    const slash = path.lastIndexOf('/');
    const folder = path.slice(0, Math.max(0, slash));
    if (this.lastFolder?.path !== folder) {
      const covering: T[] = [];
      const names = folder === '' ? [] : this.normalise(folder).split('/');
      const nodes = names.reduce((nodes, name) => advance(nodes, name, covering), enter(start, this.root));
      this.lastFolder = { path: folder, nodes, covering };
    }
    for (const value of this.lastFolder.covering) found.push(value);
    return advance(this.lastFolder.nodes, this.normalise(path.slice(slash + 1)), found);
  }
}

function advance<T>(nodes: readonly PatternNode<T>[], name: string, found: T[]): PatternNode<T>[] {
  const next: PatternNode<T>[] = [];
  for (const node of nodes) {
    for (const value of node.below) found.push(value);
    if (node.repeats) enter(next, node);
    enter(next, node.names.get(name));
    if (node.wildcards.size === 0) continue;
    const extension = extensionOf(name);
    enterMatching(next, node.wildcards.get(''), name);
    if (extension) enterMatching(next, node.wildcards.get(extension), name);
  }
  return next;
}

function enter<T>(nodes: PatternNode<T>[], node: PatternNode<T> | undefined): PatternNode<T>[] {
  if (!node || nodes.includes(node)) return nodes;
  nodes.push(node);
  return enter(nodes, node.anyDepth);
}

function enterMatching<T>(nodes: PatternNode<T>[], wildcards: Wildcard<T>[] | undefined, name: string): void {
  if (!wildcards) return;
  for (const wildcard of wildcards) if (wildcard.matches(name)) enter(nodes, wildcard.next);
}

/** Indexes path patterns, each with a value. Paths are relative to the root, and '' is the root. */
export class PatternIndex<T> {
  private readonly tree: PatternTree<T>;
  private readonly added: [pattern: string, value: T][] = [];
  // Git's reading adds matches only for a few patterns, or on a few paths. Most lookups need neither tree.
  private someAsGit: PatternTree<T> | undefined;
  private allAsGit: PatternTree<T> | undefined;

  constructor(private readonly style: PatternStyle) {
    this.tree = new PatternTree(style);
  }

  add(pattern: string, value: T): this {
    this.tree.add(pattern, value);
    if (this.style === 'allow') return this;
    this.added.push([pattern, value]);
    this.allAsGit = undefined;
    if (GIT_READS_OTHERWISE.test(pattern))
      this.someAsGit = (this.someAsGit ?? new PatternTree('git')).add(pattern, value);
    return this;
  }

  /** Returns the values of all patterns that match `path`. */
  matching(path: string, isFolder = false): T[] {
    const found = this.tree.matching(path, isFolder);
    const asGit = this.gitTreeFor(path);
    return asGit ? [...new Set([...found, ...asGit.matching(path, isFolder)])] : found;
  }

  covers(path: string, isFolder = false): boolean {
    return this.matching(path, isFolder).length > 0;
  }

  /** Tests whether everything in `folder` is sure to match, and with `alsoAsFile` a file of that name too. */
  coversAllIn(folder: string, alsoAsFile: boolean): boolean {
    return this.tree.coversAllIn(folder) && (!alsoAsFile || this.tree.matching(folder, false).length > 0);
  }

  /** Tests whether something in `folder` could match an `allow` pattern. */
  reachesInto(folder: string): boolean {
    return this.tree.reachesInto(folder);
  }

  private gitTreeFor(path: string): PatternTree<T> | undefined {
    if (this.added.length === 0) return undefined;
    // Git expands no braces, and composes no accents.
    const isOdd = BRACE_OR_BEYOND_ASCII.test(path) && (path.includes('{') || path !== path.normalize('NFC'));
    if (!isOdd) return this.someAsGit;
    this.allAsGit ??= this.added.reduce(
      (tree, [pattern, value]) => tree.add(pattern, value),
      new PatternTree<T>('git'),
    );
    return this.allAsGit;
  }
}

export type PatternSet = PatternIndex<string>;

export function patternSet(style: PatternStyle, patterns: readonly string[]): PatternSet {
  return patterns.reduce((set, pattern) => set.add(pattern, pattern), new PatternIndex<string>(style));
}

/** Makes up a path that `pattern` matches and that nothing is likely to name on purpose. */
export const sampleOf = (pattern: string) => pattern.replace(/^\.?\/|\/$/g, '').replace(/\*+|\?/g, '_');

/** Makes up one that lies two levels below each `**`, as a rule for one level covers only a part of that. */
export const deepSampleOf = (pattern: string) => sampleOf(pattern.replaceAll('**', '_/_'));
