import { childOf } from '../files/paths.ts';
import type { ProjectTree } from '../git/project-tree.ts';

/** How one language's tools are run in this project. Commands are given without their final `*`. */
export interface Toolchain {
  readonly title: string;
  /** The command that runs the whole test suite from the root. */
  readonly suite?: string;
  readonly tests: readonly string[];
  /** Linters, type checkers, formatters and builds. */
  readonly checks: readonly string[];
  /** Folders of a package that a build may fill. */
  readonly outputs: readonly string[];
}

/** `packages` are the folders that may hold a manifest; the root is ''. */
type Detector = (tree: ProjectTree, packages: readonly string[]) => Toolchain | undefined;

export const holding = (tree: ProjectTree, packages: readonly string[], ...names: string[]) =>
  packages.filter((folder) => names.some((name) => tree.has(childOf(folder, name))));

const NODE_LOCKS = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
};
const TEST_SCRIPT = /^test([:-][\w:-]+)?$/;
const CHECK_SCRIPT = /^(lint|format|fmt|check|typecheck|type-check|types|tsc|build|compile)([:-][\w:-]+)?$/;
/** These never end, or reach beyond the machine. */
const UNSUITABLE_SCRIPT = /watch|dev|serve|debug|\bui\b|deploy|publish|release|docker/;
const MOST_SCRIPTS = 8;

function scriptsIn(manifest: Record<string, unknown>): string[] {
  return Object.entries(manifest.scripts ?? {})
    .filter(([name, body]) => !UNSUITABLE_SCRIPT.test(name) && !String(body).includes('no test specified'))
    .map(([name]) => name);
}

function testsOfEveryWorkspace(tree: ProjectTree, manager: string): string {
  if (manager === 'pnpm') return 'pnpm -r test';
  if (manager === 'bun') return "bun run --filter '*' test";
  if (manager === 'npm') return 'npm test --workspaces --if-present';
  return tree.has('.yarnrc.yml') ? 'yarn workspaces foreach -A run test' : 'yarn workspaces run test';
}

export const nodeManager = (tree: ProjectTree, folders: readonly string[]) =>
  /^(npm|pnpm|yarn|bun)@/.exec(String(tree.readJson('package.json').packageManager))?.[1] ??
  Object.entries(NODE_LOCKS).find(([, locks]) => holding(tree, folders, ...locks).length > 0)?.[0] ??
  'npm';

const node: Detector = (tree, packages) => {
  const folders = holding(tree, packages, 'package.json');
  if (folders.length === 0) return undefined;
  const root = tree.readJson('package.json');
  const manager = nodeManager(tree, folders);
  const scripts = [...new Set(folders.flatMap((folder) => scriptsIn(tree.readJson(childOf(folder, 'package.json')))))];
  // The plain names first, so that the cut falls on the variants.
  const named = (kind: RegExp) =>
    scripts
      .filter((name) => kind.test(name))
      .sort((a, b) => a.split(':').length - b.split(':').length)
      .slice(0, MOST_SCRIPTS);
  // `bun test`, `bun build` and `yarn check` are those programs' own, and npm has a short form for `test` alone.
  const isShort = (name: string) => manager !== 'bun' && name !== 'check' && (manager !== 'npm' || name === 'test');
  const run = (name: string) => (isShort(name) ? `${manager} ${name}` : `${manager} run ${name}`);

  const hasWorkspaces = root.workspaces !== undefined || tree.has('pnpm-workspace.yaml');
  const ofWorkspaces = hasWorkspaces && scripts.includes('test') ? testsOfEveryWorkspace(tree, manager) : undefined;
  const builtIn = manager === 'bun' ? 'bun test' : undefined;
  const suite = scriptsIn(root).includes('test') ? run('test') : (ofWorkspaces ?? builtIn);
  const checks = named(CHECK_SCRIPT).map(run);
  const hasTypeCheck = scripts.some((name) => /type|tsc/.test(name));
  if (tree.has('tsconfig.json') && !hasTypeCheck) checks.push(`${manager === 'npm' ? 'npx' : manager} tsc --noEmit`);
  const outDir = /"outDir"\s*:\s*"(?:\.\/)?([\w-][\w.-]*)/.exec(tree.read('tsconfig.json'))?.[1];
  return {
    title: `Node (${manager})`,
    suite,
    tests: [...named(TEST_SCRIPT).map(run), ...(scripts.includes('test') ? [`${manager} run test`] : [])],
    checks,
    outputs: ['dist', 'build', 'out', 'lib', '.next', '.nuxt', '.svelte-kit', ...(outDir ? [outDir] : [])],
  };
};

export const PYTHON_MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'Pipfile'];
const PYTHON_SETTINGS = [...PYTHON_MANIFESTS, 'requirements-dev.txt', 'tox.ini', '.pre-commit-config.yaml'];
const PYTHON_RUNNERS = { 'uv.lock': 'uv', 'poetry.lock': 'poetry', 'pdm.lock': 'pdm', 'Pipfile.lock': 'pipenv' };
const PYTHON_CHECKS = ['ruff', 'mypy', 'pyright', 'black', 'flake8', 'pylint'];

export const pythonRunner = (tree: ProjectTree, folders: readonly string[]) =>
  Object.entries(PYTHON_RUNNERS).find(([lock]) => holding(tree, folders, lock).length > 0)?.[1];

const python: Detector = (tree, packages) => {
  const folders = holding(tree, packages, ...PYTHON_MANIFESTS, 'manage.py', 'pytest.ini');
  if (folders.length === 0) return undefined;
  const settings = folders
    .flatMap((folder) => PYTHON_SETTINGS.map((name) => tree.read(childOf(folder, name))))
    .join('\n');
  const uses = (tool: string) =>
    new RegExp(`^[^#\\n]*\\b${tool}(?![\\w-])`, 'm').test(settings) ||
    [`${tool}.toml`, `${tool}.ini`].some((name) => tree.has(name));
  const runner = pythonRunner(tree, folders);
  const inVenv = tree.has('.venv/pyvenv.cfg') ? '.venv/bin/' : '';
  const prefix = inVenv || (runner ? `${runner} run ` : '');

  const firstTest = tree.files.find((file) => /(^|\/)test[^/]*\.py$/.test(file));
  let test = 'pytest';
  if (!uses('pytest') && tree.has('manage.py')) test = 'python3 manage.py test';
  else if (!uses('pytest') && firstTest && /\bunittest\b/.test(tree.read(firstTest))) test = 'python3 -m unittest';
  const asModule = test === 'pytest' && !prefix ? ['python -m pytest', 'python3 -m pytest'] : [];
  return {
    title: runner ? `Python (${runner})` : 'Python',
    suite: folders.includes('') ? prefix + test : undefined,
    tests: [prefix + test, ...asModule],
    checks: PYTHON_CHECKS.filter(uses).map((tool) => prefix + tool),
    outputs: [],
  };
};

const go: Detector = (tree, packages) => {
  const folders = holding(tree, packages, 'go.mod');
  if (folders.length === 0) return undefined;
  const hasLinter = ['yml', 'yaml', 'toml'].some((extension) => tree.has(`.golangci.${extension}`));
  return {
    title: 'Go',
    suite: folders.includes('') ? 'go test ./...' : undefined,
    tests: ['go test'],
    checks: ['go vet', 'go build', 'gofmt', ...(hasLinter ? ['golangci-lint run'] : [])],
    outputs: ['bin'],
  };
};

const rust: Detector = (tree, packages) => {
  const folders = holding(tree, packages, 'Cargo.toml');
  if (folders.length === 0) return undefined;
  const suite = /^\[workspace\]/m.test(tree.read('Cargo.toml')) ? 'cargo test --workspace' : 'cargo test';
  return {
    title: 'Rust',
    suite: folders.includes('') ? suite : undefined,
    tests: ['cargo test'],
    checks: ['cargo check', 'cargo clippy', 'cargo fmt', 'cargo build'],
    outputs: ['target'],
  };
};

const maven: Detector = (tree, packages) => {
  const folders = holding(tree, packages, 'pom.xml');
  if (folders.length === 0) return undefined;
  const mvn = tree.has('mvnw') ? './mvnw' : 'mvn';
  return {
    title: 'Maven',
    suite: folders.includes('') ? `${mvn} test` : undefined,
    tests: [`${mvn} test`],
    checks: ['compile', 'package', 'verify'].map((phase) => `${mvn} ${phase}`),
    outputs: ['target'],
  };
};

const make: Detector = (tree) => {
  const makefile = tree.read('Makefile');
  const targets = (...names: string[]) =>
    names.filter((name) => new RegExp(`^${name} *:`, 'm').test(makefile)).map((name) => `make ${name}`);
  const tests = targets('test', 'check');
  if (tests.length === 0) return undefined;
  return { title: 'Make', suite: tests[0], tests, checks: targets('lint', 'fmt', 'build'), outputs: ['build'] };
};

/** Those that can test the project from its root come first. */
export function findToolchains(tree: ProjectTree, members: readonly string[]): Toolchain[] {
  const detect = (detector: Detector) => detector(tree, ['', ...members]) ?? [];
  // A package.json is often there for a project's tooling alone, so Node goes last.
  const found = [rust, go, maven, python, node].flatMap(detect);
  if (!found.some(({ suite }) => suite)) found.push(...[make].flatMap(detect));
  return found.sort((a, b) => Number(!a.suite) - Number(!b.suite));
}
