import { namesSecret } from '../../base/secrets.ts';
import * as say from '../../messages/lint.ts';
import { secretExcepted, secretRevealed } from '../../messages/secrets.ts';
import { isAmong, isEnvName } from '../env-files.ts';
import { deepSampleOf, patternSet, sampleOf } from '../patterns.ts';
import type { PathRules, Permissions } from '../permissions.ts';
import { allEntries } from '../schema.ts';
import { SECRET_FILES } from '../sensitive.ts';
import { type LintRule, patternsUnder } from './rule.ts';

const ALLOWING_KEYS = ['paths', 'allow_paths', 'read_paths', 'output_paths'];
const MACHINE_FOLDER = /^\/(home|Users|root|etc|tmp|var|usr|opt|mnt|private|srv|Volumes)(\/|$)/;
const TEMPLATE = /\.(example|sample|template|dist|pub)$/i;

function denial({ deny }: PathRules, path: string) {
  return deny.matching(path).find(({ except }) => !except);
}

/** Flags a denial such as `keys/**`, which holds only at the root, unlike `keys/`. */
export const anchoredDenials: LintRule = function* ({ policy, paths, everyone }) {
  const denials = patternsUnder(policy, ['deny_paths']);
  const denied = patternSet(
    'deny',
    denials.flatMap(({ pattern }) => [pattern, ...(policy.fromRoot?.get(pattern) ?? [])]),
  );
  // Commands do not see what git ignores, so that matters only where the file tools reach it.
  const isReached = (path: string) =>
    everyone.some(({ read, write }) => read.allow.covers(path) || write.allow.covers(path));
  const open = paths.filter(
    ({ path, isFolder, ignored }) => !denied.covers(path, isFolder) && (!ignored || isReached(path)),
  );
  for (const { pattern, line } of denials) {
    // A leading slash says that the root alone is meant.
    if (!/^[^/].*\/./.test(pattern) || pattern.startsWith('**/')) continue;
    const anywhere = `**/${pattern.replace(/^\.\//, '')}`;
    const wider = patternSet('deny', [anywhere]);
    const missed = open.find(({ path, isFolder }) => wider.covers(path, isFolder));
    if (!missed) continue;
    const text = say.missesDeeper(pattern, missed.path + (missed.isFolder ? '/' : ''), anywhere);
    yield { code: 'deny_misses_deeper', line, text };
  }
};

/** Flags absolute paths. A leading slash is the project's root; only a denial is read from the machine's too. */
export const absolutePatterns: LintRule = function* ({ policy, root, paths }) {
  for (const { pattern, key, line } of patternsUnder(policy, [...ALLOWING_KEYS, 'deny_paths', 'except_paths'])) {
    const portable = key === 'deny_paths' && policy.fromRoot?.get(pattern);
    if (portable) {
      yield { code: 'absolute_pattern', line, text: say.deniesOnlyHere(pattern, portable) };
      continue;
    }
    const fromRoot = pattern.startsWith(`${root}/`) ? pattern.slice(root.length + 1) : undefined;
    const top = MACHINE_FOLDER.exec(pattern)?.[1];
    if (fromRoot === undefined && (!top || paths.some(({ path }) => path === top))) continue;
    yield { code: 'absolute_pattern', line, text: say.looksAbsolute(pattern, fromRoot) };
  }
};

function ruleShowingToCommands({ policy, entries, sandbox }: Permissions, path: string, ignored: boolean) {
  const shells = entries('shell_exec');
  // An exception names the file on purpose.
  if (patternSet('deny', sandbox.exceptPaths).covers(path)) return undefined;
  const naming = shells.find(({ read_paths = [] }) => patternSet('allow', read_paths).covers(path));
  if (naming) return policy.ruleAt([...naming.at, 'read_paths']);
  if (ignored) return undefined;
  const whole = shells.find(({ read_project }) => read_project);
  if (whole) return policy.ruleAt([...whole.at, 'read_project']);
  // Commands always see the files directly in the root.
  return path.includes('/') ? undefined : shells[0]?.rule;
}

/** Flags files that look secret, and that a file tool or a command may read. */
export const readableSecrets: LintRule = function* ({ everyone, paths }) {
  const secret = patternSet('deny', SECRET_FILES);
  const present = paths.filter(({ path, isFolder }) => !isFolder && secret.covers(path) && !TEMPLATE.test(path));
  // The project may have no `.env` today, and one tomorrow.
  const candidates = present.some(({ path }) => path === '.env')
    ? present
    : [...present, { path: '.env', ignored: true }];

  for (const permissions of everyone) {
    const byLine = new Map<number, { paths: string[]; byCommands: boolean }>();
    for (const { path, ignored } of candidates) {
      if (permissions.read.deny.covers(path)) continue;
      const [reading] = permissions.read.allow.matching(path);
      const rule = reading?.rule ?? ruleShowingToCommands(permissions, path, ignored);
      if (!rule) continue;
      const exposed = byLine.get(rule.line) ?? { paths: [], byCommands: !reading };
      exposed.paths.push(path);
      byLine.set(rule.line, exposed);
    }
    for (const [line, { paths: exposed, byCommands }] of byLine) {
      const patterns = [...new Set(exposed.flatMap((path) => secret.matching(path)))];
      yield { code: 'secret_readable', line, text: say.secretReadable(exposed, patterns, byCommands) };
    }
  }
};

/** Flags what hands a `.env` file's secrets to the agent on purpose, where a stand-in might do. */
export const openedSecrets: LintRule = function* ({ policy, paths, everyone }) {
  const present = paths.flatMap(({ path, isFolder }) =>
    !isFolder && isEnvName(path) && !TEMPLATE.test(path) ? path : [],
  );
  const whole = ['.env', ...present].filter(
    (path) => !everyone.some(({ sandbox }) => isAmong(sandbox.envFiles, { path })),
  );
  for (const { at, entry } of allEntries(policy.data)) {
    if (entry.name !== 'shell_exec') continue;
    const lineOf = (key: string) => policy.ruleAt([...at, key]).line;
    const exceptions = patternSet('deny', entry.except_paths ?? []);
    for (const path of whole.filter((each) => exceptions.covers(each)))
      yield { code: 'secret_readable', line: lineOf('except_paths'), text: secretExcepted(path) };
    for (const key of (entry.env_files ?? []).flatMap(({ reveal = [] }) => reveal).filter(namesSecret))
      yield { code: 'secret_readable', line: lineOf('env_files'), text: secretRevealed(key) };
  }
};

/** Flags an allowed pattern that a denial takes back whole. */
export const deniedAllowances: LintRule = function* ({ everyone }) {
  for (const rules of everyone.flatMap(({ read, write }) => [read, write])) {
    for (const { pattern, rule } of rules.allowed) {
      const hit = denial(rules, sampleOf(pattern));
      if (!hit || !denial(rules, deepSampleOf(pattern))) continue;
      yield { code: 'allows_nothing', line: rule.line, text: say.takenBack(pattern, hit.pattern, hit.rule.line) };
    }
  }
};
