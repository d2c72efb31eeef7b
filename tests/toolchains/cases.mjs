// A small project of each toolchain, for the tests and the benchmark. Its tests print a word and its dependencies' names.
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../../scripts/setup.mjs';
import { DEBIAN_MAVEN } from './registry.mjs';

export const PACKAGES = join(repository, 'tests/toolchains/packages');
export const CONDA = join(repository, '.cache/toolchains/bin');
export const LOGIN = 'hunter2';

const fromNpm = (path) => join(PACKAGES, 'node_modules', path);
const machine = `${process.platform}-${process.arch}`;
const bunArch = machine.replace('arm64', 'aarch64');

/**
 * A case has:
 * - `programs`: links for the person's own `PATH`, and `path`: more folders for it
 * - `home(port)`: the person's settings, with a login in each, and `env`
 * - `files`, and `source`: the path and text of the code, given its word and dependencies
 * - `setUp`: how the person installed `one`
 * - `test`, and `rebuilds`: what that prints when it compiles
 * - `add`: a command that adds `two`, or an edit of a manifest, and `fetches`: another that needs it
 * - `install`: what the landing runs, or `personRuns`: what it leaves to the person
 */
const node = (manager, more) => ({
  home: () => ({ '.npmrc': `registry=http://npm.test/mirror/\n//npm.test/mirror/:_authToken=${LOGIN}\n` }),
  files: {
    '.gitignore': 'node_modules\n.pnp.*\n.yarn\n',
    'package.json': JSON.stringify({ name: 'pond', private: true, scripts: { test: 'node src/pond.js' } }),
  },
  source: ['src/pond.js', (word, names) => `console.log('${word}', ${names.map((name) => `require('${name}')`)});\n`],
  setUp: `${manager} add one`,
  test: `${manager} run test`,
  add: `${manager} add two`,
  ...more,
});

const python = (more) => ({
  path: [CONDA],
  source: [
    'src/pond.py',
    (word, names) => `import ${names}\nWORDS = ['${word}', ${names.map((name) => `${name}.NAME`)}]\n`,
  ],
  ...more,
  files: {
    '.gitignore': 'venv\n.venv\n__pycache__\n',
    'tests/__init__.py': '',
    'tests/test_pond.py':
      'import unittest\nfrom src.pond import WORDS\n\nclass Pond(unittest.TestCase):\n    def test(self):\n        print(*WORDS)\n',
    ...more.files,
  },
});
const PYPROJECT = '[project]\nname = "pond"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = []\n';

const java = (more) => ({
  source: [
    'src/test/java/PondTest.java',
    (word, names) => `public class PondTest { @org.junit.Test public void speaks() throws Exception {
      System.out.println("${word}"${names.map((name) => ` + " " + new String(getClass().getResourceAsStream("/${name}.txt").readAllBytes())`).join('')});
    } }\n`,
  ],
  ...more,
});
const QUICK_JVM = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
const mavenDependency = (group, name, version) =>
  `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>`;

/** Debian has one version of each. */
function mavenPlugin(name) {
  const folder = join(DEBIAN_MAVEN, `org/apache/maven/plugins/maven-${name}-plugin`);
  const versions = existsSync(folder) ? readdirSync(folder) : [];
  const version = versions.sort(new Intl.Collator('en', { numeric: true }).compare).at(-1);
  return `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
}

export const CASES = {
  npm: node('npm', { add: 'cd src && npm install two', install: 'npm ci' }),
  'pnpm 10': node('pnpm', { programs: { pnpm: fromNpm('pnpm-10/bin/pnpm.cjs') }, install: 'pnpm install' }),
  'the newest pnpm': node('pnpm', {
    programs: { pnpm: fromNpm(`@pnpm/exe.${machine}/pnpm`) },
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ name: 'pond', scripts: { test: 'node examples/a/web/pond.js' } }),
      'pnpm-workspace.yaml': 'packages: ["examples/**"]\n',
      'examples/a/web/package.json': '{ "name": "web" }',
    },
    source: ['examples/a/web/pond.js', node().source[1]],
    setUp: 'pnpm --filter web add one',
    add: 'pnpm --filter web add two',
    fetches: 'pnpm dlx two',
    install: 'pnpm install',
  }),
  'Yarn 1': node('yarn', {
    programs: { yarn: fromNpm('yarn-1/bin/yarn.js') },
    add: 'npm pkg set dependencies.two=1 && yarn',
    install: 'yarn install',
  }),
  'the newest Yarn': node('yarn', {
    programs: { yarn: fromNpm('yarn-newest/bin/yarn.js') },
    home: (port) => ({
      '.yarnrc.yml': `npmRegistryServer: http://npm.test/mirror\nunsafeHttpWhitelist: [npm.test]\nnpmAuthToken: ${LOGIN}\nhttpProxy: http://127.0.0.1:${port}\n`,
    }),
    personRuns: 'yarn install --immutable',
  }),
  bun: node('bun', {
    programs: { bun: fromNpm(`@oven/bun-${bunArch}/bin/bun`) },
    add: 'bun i two',
    install: 'bun install',
  }),

  uv: python({
    home: () => ({
      '.config/uv/uv.toml': `[[index]]\nurl = "http://pat:${LOGIN}@python.test/simple"\ndefault = true\n`,
    }),
    files: { 'pyproject.toml': `${PYPROJECT}\n[build-system]\nrequires = ["backend"]\nbuild-backend = "backend"\n` },
    setUp: 'uv add one',
    test: 'uv run python -m unittest',
    rebuilds: /Building/,
    add: 'uv add two',
    install: 'uv sync',
  }),
  Poetry: python({
    home: () => ({ '.config/pypoetry/auth.toml': `[http-basic.own]\nusername = "pat"\npassword = "${LOGIN}"\n` }),
    files: {
      'pyproject.toml': `${PYPROJECT}\n[tool.poetry]\npackage-mode = false\n\n[[tool.poetry.source]]\nname = "own"\nurl = "http://python.test/simple"\n`,
    },
    setUp: 'poetry add one',
    test: 'poetry run python -m unittest',
    rebuilds: /Creating virtualenv/,
    add: 'poetry add two',
    personRuns: 'poetry install',
  }),
  pip: python({
    home: () => ({
      '.config/pip/pip.conf': `[global]\nindex-url = http://pat:${LOGIN}@python.test/simple\ntrusted-host = python.test\n`,
    }),
    files: { 'requirements.txt': 'one\n' },
    setUp: 'python3 -m venv venv && venv/bin/pip install -r requirements.txt',
    test: 'venv/bin/python -m unittest',
    add: 'echo two >> requirements.txt && venv/bin/pip install -r requirements.txt',
    install: 'venv/bin/pip install -r requirements.txt',
  }),

  Go: {
    path: [join(repository, '.cache/go/bin')],
    // Go sends no login over plain HTTP.
    home: () => ({
      '.config/go/env': 'GOPROXY=http://go.test\nGOSUMDB=off\n',
      '.netrc': `machine go.test login pat password ${LOGIN}\n`,
    }),
    files: { 'go.mod': 'module x.test/pond\n\ngo 1.21\n' },
    source: [
      'pond.go',
      (word, names) =>
        `package main\n\n${names.map((name) => `import "x.test/${name}"\n`).join('')}\nfunc main() { println("${word}", ${names.map((name) => `${name}.Name`)}) }\n`,
    ],
    setUp: 'go get x.test/one',
    // `go test` would first build much of the standard library.
    test: 'go run -v .',
    rebuilds: /^x.test\/|downloading/m,
    add: 'go get x.test/two',
  },
  cargo: {
    path: [CONDA],
    home: () => ({
      '.cargo/config.toml': `[source.crates-io]\nreplace-with = "own"\n[registries.own]\nindex = "sparse+http://cargo.test/index/"\ntoken = "${LOGIN}"\n`,
      '.cargo/credentials.toml': `[registry]\ntoken = "${LOGIN}"\n`,
    }),
    files: {
      '.gitignore': '/target\n',
      'Cargo.toml': '[package]\nname = "pond"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\none = "1"\n',
    },
    source: [
      'src/main.rs',
      (word, names) =>
        `fn main() {}\n\n#[test]\nfn speaks() { println!("{}", ["${word}", ${names.map((name) => `${name}::NAME`)}].join(" ")); }\n`,
    ],
    test: 'cargo test -- --nocapture',
    rebuilds: /Compiling/,
    add: 'cargo add two',
  },
  Maven: java({
    home: (port) => ({
      '.m2/settings.xml': `<settings>
        <servers><server><id>own</id><username>pat</username><password>${LOGIN}</password></server></servers>
        <proxies><proxy><protocol>http</protocol><host>127.0.0.1</host><port>${port}</port></proxy></proxies>
        <mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>http://maven.test</url></mirror></mirrors>
      </settings>`,
    }),
    // The account's entry in /etc/passwd names another home.
    env: (home) => ({ MAVEN_OPTS: `-Duser.home=${home}` }),
    files: {
      '.gitignore': '/target\n',
      '.mvn/jvm.config': `${QUICK_JVM}\n`,
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion>
        <groupId>pond</groupId><artifactId>pond</artifactId><version>1</version>
        <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target><forkCount>0</forkCount></properties>
        <dependencies>${mavenDependency('junit', 'junit', '4.x')}${mavenDependency('pond', 'one', 1)}</dependencies>
        <build><plugins>${['resources', 'compiler', 'surefire'].map(mavenPlugin).join('')}</plugins></build>
      </project>\n`,
    },
    test: 'mvn -B test',
    rebuilds: /Compiling \d|Downloading/,
    add: ['pom.xml', '</dependencies>', `${mavenDependency('pond', 'two', 1)}</dependencies>`],
  }),
  Gradle: java({
    path: [CONDA],
    home: (port) => ({
      '.gradle/gradle.properties': `ownPassword=${LOGIN}\norg.gradle.daemon=false\nsystemProp.http.proxyHost=127.0.0.1\nsystemProp.http.proxyPort=${port}\n`,
    }),
    env: (home) => ({ GRADLE_USER_HOME: join(home, '.gradle') }),
    files: {
      '.gitignore': '/build\n/.gradle\n',
      'gradle.properties': `org.gradle.jvmargs=${QUICK_JVM}\n`,
      'settings.gradle': "rootProject.name = 'pond'\n",
      'build.gradle': `plugins { id 'java' }
        repositories { maven { url = 'http://maven.test'; allowInsecureProtocol = true } }
        dependencies { testImplementation 'junit:junit:4.x', 'pond:one:1' }
        test { testLogging.showStandardStreams = true; outputs.upToDateWhen { false } }\n`,
    },
    test: 'gradle test',
    rebuilds: /:compileTestJava$/m,
    add: ['build.gradle', "'pond:one:1'", "'pond:one:1', 'pond:two:1'"],
  }),
  // It has no registry, so its dependencies are folders of the project.
  CMake: {
    home: () => ({}),
    files: {
      '.gitignore': '/build\n',
      'src/one/one.h': '#define one "one"\n',
      'src/two/two.h': '#define two "two"\n',
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)\nproject(pond C)\nenable_testing()
        include_directories(src/one)\nadd_executable(pond src/pond.c)\nadd_test(NAME pond COMMAND pond)\n`,
    },
    source: [
      'src/pond.c',
      (word, names) =>
        `#include <stdio.h>\n${names.map((name) => `#include <${name}.h>\n`).join('')}int main(void) { puts("${word}"${names.map((name) => ` " " ${name}`).join('')}); }\n`,
    ],
    test: "ctest --build-and-test . build --build-noclean --build-generator 'Unix Makefiles' --test-command ctest -V",
    rebuilds: /Building C object/,
    add: ['CMakeLists.txt', '(src/one)', '(src/one src/two)'],
  },
};

/** Links the case's programs into `home`, and gives the variables of a person who has them. */
export function personsVariables({ programs = {}, path = [], env }, home, port) {
  const own = join(home, '.local/bin');
  mkdirSync(own, { recursive: true });
  for (const [name, program] of Object.entries({ node: process.execPath, ...programs }))
    symlinkSync(program, join(own, name));
  const proxy = `http://127.0.0.1:${port}`;
  const PATH = [own, ...path, '/usr/local/bin:/usr/bin:/bin'].join(':');
  return { PATH, HOME: home, LANG: 'C.UTF-8', NO_COLOR: '1', http_proxy: proxy, https_proxy: proxy, ...env?.(home) };
}
