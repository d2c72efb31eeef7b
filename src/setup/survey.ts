import { childOf, nameOf } from '../files/paths.ts';
import type { ProjectTree } from '../git/project-tree.ts';
import { dependencyFolderOf } from '../policy/names.ts';
import { patternSet } from '../policy/patterns.ts';
import { LOCK_FILES, SECRET_FILES } from '../policy/sensitive.ts';
import type { Commands } from '../toolchains/row.ts';
import { toolchainsIn } from '../toolchains/table.ts';
import { acrossMembers, findLayout, type Layout, SOURCE } from './layout.ts';
import { isPlainName } from './names.ts';

/** What a first policy is made from. Every string is a pattern that is safe to put in one. */
export interface Survey extends Omit<Layout, 'members'> {
  readonly preset: 'careful';
  readonly toolchains: readonly string[];
  /** The folders that may hold a manifest; the root is ''. */
  readonly packages: readonly string[];
  readonly secrets: readonly string[];
  readonly lockFiles: readonly string[];
  /** Files that git tracks and that look like secrets, but that tests probably need. */
  readonly fixtures: readonly string[];
  readonly outputs: readonly string[];
  readonly suite: string | undefined;
  readonly tests: readonly string[];
  readonly checks: readonly string[];
}

const IN_A_NEW_PROJECT = ['src/**', 'tests/**', 'docs/**'];
const RARE_LOCK_FILES = ['bun.lockb', 'npm-shrinkwrap.json', 'go.work.sum'];
/** Listed even before the first build. */
const EXPECTED_OUTPUT = ['dist', 'target'];
const AMONG_TESTS = /(^|\/)(tests?|__tests__|specs?|e2e|testdata|(__)?fixtures(__)?)\//;
const MOST_FIXTURES = 40;
const GENERATED =
  /(^|[._-])(gen|generated|codegen|pb2?)([._-]|$)|^_version\.py$|-env\.d\.ts$|^\.(svelte-kit|nuxt|astro|react-router)$/;
const MOST_GENERATED = 40;

/** Each allows further words, and none repeats what a shorter one allows. */
function commandPatterns(commands: readonly string[]): string[] {
  const distinct = [...new Set(commands)];
  return distinct
    .filter((command) => !distinct.some((shorter) => command.startsWith(`${shorter} `)))
    .map((command) => `${command} *`);
}

/** Those that can test the project from its root come first. Make counts only where no other can. */
function findToolchains(tree: ProjectTree, members: readonly string[]): Commands[] {
  const found = toolchainsIn(tree, ['', ...members]).flatMap(({ row, project }) => row.commands?.(project) ?? []);
  const sorted = found.sort((a, b) => Number(!a.suite) - Number(!b.suite));
  return sorted.filter(({ title }, index) => title !== 'Make' || index === 0);
}

/** What is installed outside the usual dependency folders, such as Yarn's `.pnp.cjs`. Only a pattern that names it shows it. */
function findInstalled(tree: ProjectTree): string[] {
  const filled = toolchainsIn(tree, ['']).flatMap(({ row, project }) => row.install?.(project).fillsAtRoot ?? []);
  return filled.filter((pattern) => !dependencyFolderOf(pattern) && tree.has(pattern.replace('/**', '')));
}

async function findOutputs(tree: ProjectTree, members: readonly string[], toolchains: readonly Commands[]) {
  const names = [...new Set(toolchains.flatMap(({ outputs }) => outputs))];
  const isLikely = (folder: string, name: string) =>
    tree.has(childOf(folder, name)) ||
    (name === 'build' && !tree.has(childOf(folder, 'package.json'))) ||
    (EXPECTED_OUTPUT.includes(name) && (name !== 'target' || folder === '' || !tree.has('Cargo.toml'))) ||
    new RegExp(`["/ ]${name.replaceAll('.', '\\.')}["/]`).test(
      tree.read(childOf(folder, 'package.json')).replace(/"[^"]*"\s*:/g, '') +
        tree.read(childOf(folder, 'tsconfig.json')),
    );
  const likely = ['', ...members].map((folder) => [folder, names.filter((name) => isLikely(folder, name))] as const);
  const ignored = new Set(
    await tree.ignoredAmong(likely.flatMap(([folder, own]) => own.map((name) => childOf(folder, name)))),
  );
  const patterns = likely.map(
    ([folder, own]) =>
      [folder, own.filter((name) => ignored.has(childOf(folder, name))).map((name) => `${name}/**`)] as const,
  );
  const outputs = acrossMembers(new Map(patterns));
  // Without its build info, a later `tsc` would trust output that is stale.
  const isTypeScript = tree.files.some((file) => nameOf(file) === 'tsconfig.json');
  return isTypeScript && outputs.length > 0 ? [...outputs, '**/*.tsbuildinfo'] : outputs;
}

function findFixtures(tracked: readonly string[]): string[] {
  const secrets = patternSet('deny', SECRET_FILES);
  return (
    tracked
      .filter((path) => secrets.covers(path) && (nameOf(path).startsWith('.env') || AMONG_TESTS.test(path)))
      .filter((path) => isPlainName(path) && nameOf(path) !== '.envrc')
      .slice(0, MOST_FIXTURES)
      // Anchored: an exception for one `.env` must not uncover the others.
      .map((path) => `/${path}`)
  );
}

/** Generated source, which a build needs though git ignores it. Only a pattern that names it shows it. */
export function findGenerated({ ignoredFolders, ignoredFiles }: ProjectTree): string[] {
  const isGenerated = (path: string) => GENERATED.test(nameOf(path)) && isPlainName(path);
  return [
    ...ignoredFolders.filter(isGenerated).map((folder) => `${folder}/**`),
    ...ignoredFiles.filter((file) => isGenerated(file) && SOURCE.test(file)),
  ].slice(0, MOST_GENERATED);
}

function findLockFiles(tree: ProjectTree): string[] {
  const patterns = [...LOCK_FILES, ...RARE_LOCK_FILES.filter((name) => tree.has(name))];
  const names = tree.files.map(nameOf);
  if (!names.includes('Cargo.toml')) return patterns;
  // Cargo keeps `.lock` files among its build output, which `*.lock` would keep from being saved.
  const named = new Set(['Cargo.lock', ...names.filter((name) => name.endsWith('.lock') && isPlainName(name))]);
  return [...named, ...patterns.filter((pattern) => pattern !== '*.lock')];
}

export async function survey(tree: ProjectTree): Promise<Survey> {
  const { members, writable, readOnly, ...layout } = findLayout(tree.files);
  const toolchains = findToolchains(tree, members);
  const everyFile = [...tree.files, ...tree.ignoredFiles];
  // Package managers need their `.npmrc`, so it is hidden only where it holds a credential.
  const holdsToken = (file: string) =>
    nameOf(file) === '.npmrc' && /_(auth|authToken|password)\s*=\s*[^$\s]/.test(tree.read(file));
  return {
    ...layout,
    preset: 'careful',
    toolchains: toolchains.map(({ title }) => title),
    writable: writable.length > 0 ? writable : IN_A_NEW_PROJECT,
    readOnly: [...readOnly, ...findGenerated(tree), ...findInstalled(tree)],
    packages: ['', ...members],
    secrets: [...SECRET_FILES, ...(everyFile.some(holdsToken) ? ['.npmrc'] : [])],
    lockFiles: findLockFiles(tree),
    fixtures: findFixtures(await tree.tracked()),
    outputs: await findOutputs(tree, members, toolchains),
    suite: toolchains[0]?.suite,
    tests: commandPatterns(toolchains.flatMap(({ suite, tests }) => (suite ? [suite, ...tests] : tests))),
    checks: commandPatterns(toolchains.flatMap(({ checks }) => checks)),
  };
}
