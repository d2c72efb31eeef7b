import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { repository } from '../../scripts/setup.mjs';
import { advisedIn, requesting } from '../access/support.ts';
import { edit } from '../core/support.ts';
import { missing, unavailable } from '../support/programs.ts';
import { choose, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { anyCommand, noSandbox } from './gated.ts';
import { commitAll, git } from './world.ts';

const condaFolder = (program) => join(repository, '.cache', program, 'bin');

function notFromConda(program, name) {
  const install = `micromamba create -y -p "$PWD/.cache/${program}" -c conda-forge ${name}`;
  return unavailable(existsSync(join(condaFolder(program), program)), program, install);
}

const DEBIAN_MAVEN = '/usr/share/maven-repo';
const PLUGINS = join(DEBIAN_MAVEN, 'org/apache/maven/plugins');
const byVersion = new Intl.Collator('en', { numeric: true }).compare;
const MAVEN_PACKAGES = 'maven libmaven-compiler-plugin-java libmaven-resources-plugin-java libsurefire-java junit4';
const noMaven = () =>
  missing('javac', 'sudo apt-get install default-jdk-headless') ||
  unavailable(
    existsSync(join(PLUGINS, 'maven-surefire-plugin')),
    'Maven and its plugins',
    `sudo apt-get install ${MAVEN_PACKAGES}`,
  );

const changes = (root) => git(root, 'status', '--porcelain', '--untracked-files=no');

/** A committed project under the policy that `init` writes for it, at the stage that edits. */
async function initialised(files, variables = {}) {
  const { root, env, cli, connect } = await project({ files, env: variables });
  commitAll(root);
  await cli('init', '--yes', '--stage', 'edit');
  const agent = await connect({ elicit: () => choose('yes') });

  /** The bare run is in a copy, so that neither run leans on what the other built. */
  async function sameAsBare(command, exitCode, printed) {
    const copy = scratch();
    cpSync(root, copy, { recursive: true, filter: (path) => path !== join(root, 'target') });
    const bare = spawnSync(`${command} 2>&1`, { cwd: copy, env, shell: true, encoding: 'utf8' });
    expect([bare.status, bare.stdout]).toEqual([exitCode, expect.stringMatching(printed)]);
    const reply = await agent.finish('shell_exec', { command, purpose: 'Check it' });
    expect(reply, reply.text).toMatchObject({
      status: 'done',
      exit_code: exitCode,
      text: expect.stringMatching(printed),
    });
    expect(changes(root)).toBe(changes(copy));
  }

  async function change(path, from, to) {
    const reply = await agent.finish(...edit(path, from, to));
    expect(reply, reply.text).toMatchObject({ status: 'done' });
  }
  return { sameAsBare, change };
}

const onPath = (program) => ({ PATH: `${condaFolder(program)}:${process.env.PATH}` });
const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

/** The person's own proxy, which answers as a Go module proxy with one module. */
async function moduleProxy() {
  const source = scratch({ 'go.mod': 'module x.test/dep\n', 'dep.go': 'package dep\n' });
  commitAll(source);
  git(source, 'archive', '--prefix=x.test/dep@v1.0.0/', '--output=dep.zip', 'HEAD');
  const files = {
    info: '{"Version":"v1.0.0"}',
    mod: 'module x.test/dep\n',
    zip: readFileSync(join(source, 'dep.zip')),
  };
  const server = createServer(({ url }, response) => {
    const body = files[url.split('/x.test/dep/@v/v1.0.0.')[1]];
    response.writeHead(body ? 200 : 404).end(body);
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

test.skipIf(noSandbox() || notFromConda('go', 'go-nocgo'))(
  'under daily, a build that lacks the module of a `go get` names the call that mends it',
  async () => {
    const settings = {
      GOPROXY: 'http://modules.test',
      GOSUMDB: 'off',
      GOMODCACHE: scratch({ 'cache/download/x': '' }),
    };
    const { root, cli, connect } = await project({
      files: { 'go.mod': 'module x.test/shop\n\ngo 1.21\n', 'shop.go': 'package shop\n\nimport _ "x.test/dep"\n' },
      env: { ...onPath('go'), ...settings, http_proxy: await moduleProxy() },
    });
    commitAll(root);
    await cli('init', '--yes', '--preset', 'daily');
    const agent = await connect({ elicit: () => choose('yes') });
    const run = (command) => agent.finish('shell_exec', { command, purpose: 'Use it' });
    const added = await run('go get x.test/dep@v1.0.0');
    expect(added.exit_code, added.text).toBe(0);

    const failed = await run('go build ./...');
    expect(advisedIn(failed), failed.text).toEqual({ domains: ['modules.test'] });
    await agent.finish(...requesting(advisedIn(failed)));
    const built = await run('go build ./...');
    expect(built.exit_code, built.text).toBe(0);
  },
);

describe.skipIf(noSandbox())('a project that init set up gives the same results as bare', () => {
  test.skipIf(notFromConda('go', 'go-nocgo'))('Go', async () => {
    const files = {
      '.gitignore': '/shop\n',
      'go.mod': 'module example.test/shop\n\ngo 1.21\n',
      'main.go': 'package main\n\nfunc sum(a, b int) int { return a + b }\n\nfunc main() { println(sum(1, 2)) }\n',
      'main_test.go':
        'package main\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {\n\tif sum(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n',
    };
    const shop = await initialised(files, onPath('go'));
    // A main package is stamped with what git says.
    await shop.sameAsBare('go build ./... && go test ./...', 0, /ok\s+example\.test\/shop/);
    await shop.change('main.go', 'a + b', 'a - b');
    await shop.sameAsBare('go test ./...', 1, /--- FAIL: TestSum/);
  });

  test.skipIf(missing('cargo'))('cargo', async () => {
    const files = {
      '.gitignore': '/target\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'Cargo.lock': `# This file is automatically @generated by Cargo.\n# It is not intended for manual editing.\nversion = 3\n\n[[package]]\nname = "shop"\nversion = "0.1.0"\n`,
      'src/lib.rs': 'pub fn sum(a: u8, b: u8) -> u8 { a + b }\n\n#[test]\nfn adds() { assert_eq!(sum(1, 2), 3); }\n',
    };
    const shop = await initialised(files, { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') });
    await shop.sameAsBare('cargo test', 0, /ok\. 1 passed/);
    await shop.change('src/lib.rs', 'a + b', 'a * b');
    await shop.sameAsBare('cargo test', 101, /FAILED\. 0 passed; 1 failed/);
  });

  test.skipIf(noMaven())('Maven', async () => {
    const newest = (name) =>
      readdirSync(join(PLUGINS, `maven-${name}-plugin`))
        .sort(byVersion)
        .at(-1);
    const shop = await initialised({
      '.gitignore': '/target\n',
      // Debian's own plugins, as nothing is downloaded.
      '.mvn/maven.config': `--offline --batch-mode -Dmaven.repo.local=${DEBIAN_MAVEN}\n`,
      '.mvn/jvm.config': '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n',
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion>
        <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
        <build><plugins>${['resources', 'compiler', 'surefire'].map((name) => plugin(name, newest(name))).join('')}</plugins></build>
      </project>`,
      'src/main/java/Shop.java': 'class Shop { static int sum(int a, int b) { return a + b; } }\n',
      'src/test/java/ShopTest.java':
        'public class ShopTest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(3, Shop.sum(1, 2)); } }\n',
    });
    await shop.sameAsBare('mvn test', 0, /Tests run: 1, Failures: 0/);
    await shop.change('src/main/java/Shop.java', 'a + b', 'a * b');
    // Without a second JVM, whose end Maven waits ten seconds for.
    await shop.sameAsBare('mvn test -DforkCount=0', 1, /Tests run: 1, Failures: 1/);
  });

  test.skipIf(notFromConda('pytest', 'pytest'))('pytest', async () => {
    const files = {
      'pyproject.toml': '[tool.pytest.ini_options]\npythonpath = ["."]\n',
      'shop/__init__.py': 'def total(a, b):\n    return a + b\n',
      'tests/test_shop.py': 'from shop import total\n\ndef test_total(tmp_path):\n    assert total(1, 2) == 3\n',
    };
    const shop = await initialised(files, onPath('pytest'));
    await shop.sameAsBare('pytest', 0, /1 passed/);
    await shop.change('shop/__init__.py', 'a + b', 'a * b');
    await shop.sameAsBare('python -m pytest -q', 1, /1 failed/);
  });

  test.skipIf(missing('make'))('make, with a linter that asks git for its files', async () => {
    const shop = await initialised({
      Makefile: "test:\n\tnode src/shop.js\nlint:\n\tgit ls-files '*.js' | xargs -r node --check\n",
      'src/shop.js': 'console.log(1 + 2);\n',
    });
    await shop.sameAsBare('make lint', 0, /git ls-files/);
    await shop.change('src/shop.js', '1 + 2', '1 +');
    await shop.sameAsBare('make lint', 2, /src\/shop\.js:1.*SyntaxError/s);
  });
});

test.skipIf(noSandbox())("Maven's wrapper and Go are told where the person's downloads are", async () => {
  const HOME = scratch({ '.m2/wrapper/maven': 'maven\n', '.m2/settings.xml': '', 'code/pkg/mod/module': 'module\n' });
  const { connect } = await project({ policy: anyCommand(), env: { HOME, GOPATH: join(HOME, 'code') } });
  const command = 'cat "$MAVEN_USER_HOME/wrapper/maven" "$GOMODCACHE/module"; ls "$MAVEN_USER_HOME"';
  const { text } = await (await connect()).finish('shell_exec', { command, purpose: 'Look' });
  expect(text).toMatch(/\nmaven\nmodule\nwrapper\s*$/);
});
