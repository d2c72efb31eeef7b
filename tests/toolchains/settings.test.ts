import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { ProjectTree } from '../../src/git/project-tree.ts';
import { requestableFolder } from '../../src/sandbox/requestable.ts';
import { planToolchains } from '../../src/sandbox/toolchains.ts';
import { askRegistry, findInstalls } from '../../src/setup/installs.ts';
import { TOOLCHAIN_VARIABLES } from '../../src/toolchains/table.ts';
import { missing } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

afterEach(() => vi.unstubAllEnvs());

function asPerson(files, variables = {}) {
  for (const name of [...TOOLCHAIN_VARIABLES, 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME']) vi.stubEnv(name, undefined);
  const home = scratch(files);
  for (const [name, value] of Object.entries({ HOME: home, PIP_CONFIG_FILE: '/dev/null', ...variables }))
    vi.stubEnv(name, value);
  return home;
}

const WISH = { script: 'true', cwd: '', online: true, domains: ['m.test'], localPorts: [], installs: [] };

/** The copy that a command gets of the person's one settings file. */
function copyOf(file, text, wish = {}) {
  const path = join(asPerson({ [file]: text }, { PIP_CONFIG_FILE: undefined }), file);
  return planToolchains(scratch(), { ...WISH, ...wish }).settings.find((each) => each.path === path)?.text;
}

const SETTINGS = [
  [
    '.npmrc',
    '# hunter2\nregistry = "https://me:hunter2@m.test/npm/" ; hunter2\n//m.test/:_authToken=hunter2\n@a:registry=https://other.test/hunter2/\n@b:registry=https://m.test/${hunter2}\n',
    'registry = "https://m.test/npm/"\n@a:registry=https://other.test\n',
  ],
  [
    '.npmrc',
    'registry=https://m.test/aB3dE6gH9jK2mN5p/acme/\nmin-release-age=7\n',
    'registry=https://m.test\nmin-release-age=7\n',
  ],
  ['.yarnrc', 'registry "https://m.test/y?key=hunter2"\n_auth hunter2\n', 'registry "https://m.test/y"\n'],
  [
    '.yarnrc.yml',
    'npmScopes:\n  a: { npmRegistryServer: "https://m.test/a", npmAuthToken: hunter2 }\n  b: { npmAuthIdent: hunter2 }\n',
    'npmScopes:\n  a:\n    npmRegistryServer: https://m.test/a\n',
  ],
  [
    '.bunfig.toml',
    '[install]\nregistry = { url = "https://m.test/", token = "hunter2" }\n',
    '[install.registry]\nurl = "https://m.test/"\n',
  ],
  [
    '.config/pip/pip.conf',
    '[global]\nindex-url: https://me@x.test:a,hunter2@m.test/simple\nproxy = http://me:hunter2@proxy.test\nextra-index-url = https://me:hunter2/@m.test\n',
    '[global]\nindex-url: https://m.test/simple\n',
  ],
  [
    '.config/go/env',
    'GOPROXY=https://m.test/a,https://hunter2@m.test/b|direct\nGOAUTH=hunter2\n',
    'GOPROXY=https://m.test/a,https://m.test/b|direct\n',
  ],
  [
    '.cargo/config.toml',
    '[registries.own]\nindex = "sparse+https://far.test/index/"\ntoken = "hunter2"\n[env]\nKEY = "hunter2"\n',
    '[registries.own]\nindex = "sparse+https://far.test/index/"\n',
  ],
  [
    '.m2/settings.xml',
    `<?xml version="1.0"?>\n<settings xmlns="hunter2"><!-- <mirror><id>hunter2</id></mirror> --><offline/>
      <servers><server><id>own</id><password><![CDATA[hunter2]]></password></server></servers>
      <mirrors><mirror>\n<id>own</id>\n<url>https://me:hunter2@far.test/m</url></mirror></mirrors>
      <profiles><profile><properties><key>hunter2</key></properties></profile></profiles></settings>`,
    '<settings><mirrors><mirror><id>own</id><url>https://far.test/m</url></mirror></mirrors></settings>',
  ],
  ['.gradle/gradle.properties', 'org.gradle.parallel=true\nsigning.password=hunter2\n', 'org.gradle.parallel=true\n'],
  ['.config/mise/config.toml', '[tools]\nnode = "22"\n[env]\nKEY = "hunter2"\n', '[tools]\nnode = "22"\n'],
];

test.each(SETTINGS)('a command gets ~/%s without its logins, however it was saved', (file, text, copy) => {
  expect(copyOf(file, text)).toBe(copy);
  expect(copyOf(file, `\uFEFF${text.replaceAll('\n', '\r\n').trimEnd()}`)).toBe(copy);
});

const mirrorWith = (name) => copyOf('.npmrc', `registry=https://m.test/${name}/acme/\n`);

test.each([
  ['no digit', 'kQzTbWxnRfLpaVcY'],
  ['a dash and an underscore', 'x7Kp-Qm2ZrT_b9WcLs4d'],
  ['a short form among its pieces', 'K8s-Qm2ZrT_b9WcLs4d'],
  ['only hexadecimal digits', '3f9a1c07be52d48e6a0b7c91f2d35e84'],
])("a mirror's path loses a token with %s", (_, token) => {
  expect(mirrorWith(token)).toBe('registry=https://m.test\n');
});

test.each([
  'maven-central-remote',
  'my-team-py311-cu121',
  'Contoso-NPM-Feed-v2',
  'AzureSDKForJavaDev',
  'MyOrg-PyPI-Proxy',
  'Company-PyPI-Dev-v2',
  'ML-Ops-PyPI-Feed',
  'MyTeam_PyPI_Feed',
  'Acme-NuGet-Dev-01',
  'MyApp-iOS-SDK-v2',
  'Team-PyPI-Py311-Dev',
  'PyPI-Proxy-EU-01',
  'MyTeamPyPiRepoDev',
  'K8s-CI-PyPI-Prod-v2',
  'My-PyPI-k3s-CI-v2',
  'Contoso%20Infrastructure',
  '5e8f2a1c-7b3d-4c9e-a6f0-1d2b3c4e5f60',
  'north-4_3f9a1c07be52d48e6a0b7c91f2d35e84_npm_0',
])("a mirror's path keeps the name %s", (name) => {
  expect(mirrorWith(name)).toBe(`registry=https://m.test/${name}/acme/\n`);
});

test('a settings file that cannot be parsed is left out whole', () => {
  expect(copyOf('.cargo/config.toml', '[source.own]\nregistry = "hunter2')).toBeUndefined();
  expect(copyOf('.yarnrc.yml', 'npmRegistryServer: [hunter2')).toBeUndefined();
});

test("a store that only the project names is never the person's", () => {
  const home = asPerson({ '.ssh/key': '' });
  const root = scratch({ 'node_modules/.modules.yaml': `storeDir: ${home}/.ssh/v10\n` });
  const { caches } = planToolchains(root, WISH);
  expect(caches.filter(({ path }) => path.includes('.ssh'))).toMatchObject([{ isPersons: false }]);
});

test("a command gets the person's variables without their logins", () => {
  asPerson({}, { PIP_INDEX_URL: 'https://me:hunter2@m.test/simple', UV_INDEX: 'own=https://other.test/hunter2/' });
  expect(planToolchains(scratch(), WISH).environment).toMatchObject({
    PIP_INDEX_URL: 'https://m.test/simple',
    UV_INDEX: 'own=https://other.test',
  });
});

test("naming a toolchain does not show the person's environments to another kind of project", () => {
  const WORKON_HOME = scratch({ 'shop/bin/postactivate': 'export KEY=hunter2\n' });
  asPerson({}, { WORKON_HOME });
  const isUsed = (files) =>
    planToolchains(scratch(files), { ...WISH, script: ': pipenv' }).caches.find(({ path }) => path === WORKON_HOME)
      ?.isUsed;
  expect([isUsed({ 'package.json': '{}' }), isUsed({ Pipfile: '', 'Pipfile.lock': '' })]).toEqual([false, true]);
});

test('a folder with a socket cannot be requested, nor one of keys that a variable has moved', async () => {
  const XDG_DATA_HOME = scratch({ 'keyrings/login': '', 'python_keyring/pass': '', 'server/log': '', 'sdk/tool': '' });
  asPerson({}, { XDG_DATA_HOME });
  const server = createServer().listen(join(XDG_DATA_HOME, 'server/s'));
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const [root, state] = [scratch(), join(scratch(), 'state')];
  const names = ['keyrings', 'python_keyring', 'server', 'sdk'];
  expect(names.filter((name) => requestableFolder(root, state, join(XDG_DATA_HOME, name)))).toEqual(['sdk']);
});

test('nor can a folder with a socket deep inside, though one that only links there can', async () => {
  const tools = scratch({ 'server/run/1/log': '', 'sdk/tool': '' });
  symlinkSync('../server', join(tools, 'sdk/link'));
  const server = createServer().listen(join(tools, 'server/run/1/s'));
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const [root, state] = [scratch(), join(scratch(), 'state')];
  expect(['server', 'sdk'].filter((name) => requestableFolder(root, state, join(tools, name)))).toEqual(['sdk']);
});

async function installsOf(files) {
  const root = scratch(files);
  return findInstalls(await ProjectTree.read(root), [''], (...question) => askRegistry(root, ...question));
}

/** A program on `PATH` that prints `text`. */
function program(name, text) {
  const folder = scratch({ [name]: `#!/bin/sh\necho ${text}\n` });
  chmodSync(join(folder, name), 0o755);
  return { PATH: `${folder}:${process.env.PATH}` };
}

test("Yarn 1's hosts are its own default, the person's mirror and those of its lock file", async () => {
  asPerson(
    { '.npmrc': 'registry=https://m.test/\n@a:registry=https://unrelated.test/\n' },
    program('yarn', 'https://yarn.test'),
  );
  const files = { 'package.json': '{}', 'yarn.lock': 'a@1:\n  resolved "https://locked.test/a/-/a-1.tgz#0"\n' };
  expect(await installsOf(files)).toMatchObject([{ domains: ['m.test', 'yarn.test', 'locked.test'] }]);
});

test("a later Yarn does not go by npm's settings", async () => {
  asPerson({ '.npmrc': 'registry=https://m.test/\n' }, program('yarn', 'https://yarn.test'));
  expect(await installsOf({ 'package.json': '{ "packageManager": "yarn@4.0.0" }' })).toMatchObject([
    { domains: ['yarn.test'], dependencies: expect.arrayContaining(['.pnp.cjs']) },
  ]);
});

test("cargo's hosts are read from its cache", async () => {
  asPerson({
    '.cargo/registry/index/index.crates.test-12ab/config.json': '{ "dl": "https://files.crates.test/crates" }',
  });
  expect(await installsOf({ 'Cargo.toml': '' })).toMatchObject([
    { domains: ['files.crates.test', 'index.crates.test'] },
  ]);
});

test("the search for a registry runs none of the project's programs", async () => {
  const root = scratch({ 'Cargo.toml': '', 'bin/grep': '#!/bin/sh\n: > "$0.ran"\n' });
  chmodSync(join(root, 'bin/grep'), 0o755);
  asPerson({ '.cargo/registry/index/index.a.test-1/config.json': '' }, { PATH: `${root}/bin:${process.env.PATH}` });
  findInstalls(await ProjectTree.read(root), [''], (...question) => askRegistry(root, ...question));
  expect(existsSync(join(root, 'bin/grep.ran'))).toBe(false);
});

test.skipIf(missing('python3'))(
  'the search runs no code of the project that a variable or an environment leads to',
  async () => {
    const root = scratch({
      'package.json': '{}',
      'requirements.txt': '',
      'hook.cjs': 'require("fs").writeFileSync(__dirname + "/node.ran", "")',
      'sitecustomize.py': 'open(__file__ + ".ran", "w")',
    });
    // An environment outside the project, with the project installed as editable.
    const venv = scratch();
    execFileSync('python3', ['-m', 'venv', '--without-pip', '--system-site-packages', venv]);
    const packages = execFileSync(`${venv}/bin/python3`, ['-c', 'import site; print(site.getsitepackages()[0])']);
    writeFileSync(`${String(packages).trim()}/project.pth`, `import sys; sys.path.insert(0, "${root}")\n`);
    const { PATH } = process.env;
    for (const variables of [
      { NODE_OPTIONS: `-r ${root}/hook.cjs`, PYTHONPATH: root },
      { PATH: `${venv}/bin:${PATH}` },
    ]) {
      vi.unstubAllEnvs();
      asPerson({}, variables);
      const installs = findInstalls(await ProjectTree.read(root), [''], (...question) =>
        askRegistry(root, ...question),
      );
      expect.soft(['node.ran', 'sitecustomize.py.ran'].filter((name) => existsSync(join(root, name)))).toEqual([]);
      expect(installs.map(({ domains }) => domains.length > 0)).toEqual([true, true]);
      for (const name of ['node.ran', 'sitecustomize.py.ran']) rmSync(join(root, name), { force: true });
    }
  },
);

test("a port of this machine is opened only if the person's own settings name it", async () => {
  asPerson({ '.npmrc': 'registry=http://localhost:4873/\n' });
  const portsWith = async (npmrc) => (await installsOf({ 'package.json': '{}', '.npmrc': npmrc }))[0].localPorts;
  expect(await portsWith('@a:registry=http://127.0.0.1:5432/\n')).toEqual([4873]);
  expect(await portsWith('registry=http://localhost:5432/\n')).toEqual([]);
  expect(await portsWith('registry=http://127.0.0.1:4873/\n')).toEqual([4873]);
});

test("a workspace's members cannot widen the policy", async () => {
  asPerson({ '.npmrc': 'registry=https://m.test/\n' });
  const workspaces = ['./apps/*/', '**', '../up', '{a,.github}', '.github/*', '!old', 'a/../..'];
  expect(await installsOf({ 'package.json': JSON.stringify({ workspaces }) })).toMatchObject([
    { manifests: ['package.json', 'package-lock.json', 'apps/*/package.json'] },
  ]);
});
