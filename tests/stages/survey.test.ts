import { expect, test } from 'vitest';
import { ProjectTree } from '../../src/git/project-tree.ts';
import { lintPolicy } from '../../src/policy/lint/index.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { draftPolicy } from '../../src/setup/policy-text.ts';
import { survey } from '../../src/setup/survey.ts';
import { scratch } from '../support/scratch.ts';

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));
const TESTED = manifest({ test: 'vitest', lint: 'eslint', check: 'x' });

/** Whatever is found must also make a valid policy, whose stages can be reached. */
async function surveyOf(files) {
  const root = scratch(files);
  const found = await survey(await ProjectTree.read(root));
  const source = draftPolicy(found, { stage: 'observe', anyCommand: 'offered', fixtures: 'impossible' }, 'en');
  const policy = parsePolicy(source, 'duckgate.yaml');
  expect(policy.data.stages[1].allowed_tools[0].paths).toEqual(found.writable);
  if (found.suite) expect(lintPolicy(policy, { root, paths: [], scripts: new Map() })).toEqual([]);
  return found;
}

test.each([
  ['pnpm', { 'package.json': TESTED, 'pnpm-lock.yaml': '' }, { suite: 'pnpm test' }],
  ['yarn', { 'package.json': TESTED, 'yarn.lock': '' }, { checks: ['yarn lint *', 'yarn run check *'] }],
  [
    'bun',
    { 'package.json': TESTED, 'bun.lockb': '' },
    { suite: 'bun run test', lockFiles: expect.arrayContaining(['bun.lockb']) },
  ],
  ["bun's own runner", { 'package.json': manifest({}, { packageManager: 'bun@1.2.0' }) }, { suite: 'bun test' }],
  [
    "npm's placeholder",
    { 'package.json': manifest({ test: 'echo "Error: no test specified"' }) },
    { suite: undefined },
  ],
  ['a broken manifest', { 'package.json': '{', 'lib/a.js': '' }, { tests: [], writable: ['lib/**'] }],
  ['an empty folder', {}, { writable: ['src/**', 'tests/**', 'docs/**'] }],
  [
    'workspaces',
    {
      'package.json': manifest({}, { workspaces: ['packages/*'] }),
      '.gitignore': 'dist\n',
      'packages/a/package.json': TESTED,
      'packages/b/package.json': TESTED,
      ...empty('packages/a/src/a.ts', 'packages/b/src/b.ts', 'packages/b/test/b.ts', 'packages/b/vite.config.ts'),
      ...empty('packages/b/dist/b.js', 'packages/b/test/fixture/package.json'),
    },
    {
      suite: 'npm test --workspaces --if-present',
      writable: ['packages/*/src/**', 'packages/b/test/**'],
      outputs: expect.arrayContaining(['packages/*/dist/**']),
    },
  ],
  [
    'Python with uv',
    {
      'pyproject.toml': '[tool.ruff]\nselect = ["B"] # flake8-bugbear\n[tool.pytest.ini_options]',
      ...empty('uv.lock', 'shop/__init__.py', 'tests/test_a.py', 'setup.py', 'notes/plan.md'),
    },
    { suite: 'uv run pytest', checks: ['uv run ruff *'], writable: ['shop/**', 'tests/**'] },
  ],
  [
    'a venv',
    empty('requirements.txt', '.venv/pyvenv.cfg', 'app.py'),
    { suite: '.venv/bin/pytest', writable: ['app.py'] },
  ],
  ['unittest', { 'setup.py': '', 'tests/test_a.py': 'import unittest' }, { suite: 'python3 -m unittest' }],
  [
    'Go',
    empty('go.mod', 'main.go', 'internal/a/a.go', 'vendor/x/x.go'),
    { suite: 'go test ./...', tests: ['go test *'], writable: ['internal/**', '*.go'] },
  ],
  [
    'Rust',
    { 'Cargo.toml': '[package]', '.gitignore': '/target', ...empty('src/lib.rs', 'build.rs', 'package.json') },
    {
      suite: 'cargo test',
      writable: ['src/**'],
      outputs: ['target/**'],
      lockFiles: ['Cargo.lock', 'package-lock.json', 'pnpm-lock.yaml', 'go.sum'],
    },
  ],
  [
    'Maven modules',
    { '.gitignore': 'target', ...empty('pom.xml', 'mvnw', 'api/pom.xml', 'api/src/main/java/Api.java') },
    {
      suite: './mvnw test',
      writable: ['api/src/**'],
      readOnly: ['pom.xml', 'api/pom.xml'],
      outputs: ['target/**', 'api/target/**'],
    },
  ],
  [
    'Gradle',
    { '.gitignore': 'build', ...empty('settings.gradle.kts', 'gradlew', 'src/main/kotlin/A.kt') },
    { suite: './gradlew test', outputs: ['build/**'] },
  ],
  [
    'CMake',
    { '.gitignore': 'build', 'CMakeLists.txt': '', 'build/CMakeCache.txt': 'CMAKE_GENERATOR:INTERNAL=Ninja\n' },
    { suite: expect.stringMatching(/^ctest --build-and-test .*'Ninja'/), outputs: ['build/**'] },
  ],
  [
    "Yarn's Plug'n'Play",
    { '.gitignore': '.pnp.*', ...empty('package.json', 'yarn.lock', '.pnp.cjs') },
    { readOnly: ['package.json', '.pnp.cjs'] },
  ],
  ['a Makefile', { Makefile: 'test: all\n\ttrue\n', 'src/a.c': '' }, { suite: 'make test' }],
  ['a token in .npmrc', { '.npmrc': '//host/:_authToken=abc' }, { secrets: expect.arrayContaining(['.npmrc']) }],
])('init knows %s', async (_, files, expected) => {
  expect(await surveyOf(files)).toMatchObject(expected);
});

test('names in the project cannot widen the policy, or break it', async () => {
  const odd = ['*', '**', '{src,keys}', '!src', 'a, b', 'x\nmode: trusted', '\u202egnp', 'back\\slash'];
  const plain = ['a"b": c', '注文'];
  const found = await surveyOf({
    'package.json': manifest({ test: 'x', 'test:a; curl x': 'x', 'lint *': 'x', 'build\nmode: trusted': 'x' }),
    ...empty(...[...odd, ...plain].map((folder) => `${folder}/index.js`)),
  });
  expect(found.writable).toEqual(plain.map((folder) => `${folder}/**`));
  expect([...found.tests, ...found.checks]).toEqual(['npm test *', 'npm run test *']);
});
