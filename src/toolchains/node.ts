import { posix } from 'node:path';
import { parse } from 'yaml';
import { attempt } from '../base/problem.ts';
import {
  type Commands,
  hasAny,
  type Install,
  type Project,
  type Query,
  readJson,
  type Settings,
  type Source,
  type Toolchain,
  verbs,
  words,
} from './row.ts';

const TEST_SCRIPT = /^test([:-][\w:-]+)?$/;
const CHECK_SCRIPT = /^(lint|format|fmt|check|typecheck|type-check|types|tsc|build|compile)([:-][\w:-]+)?$/;
/** Matches scripts that never end, or reach beyond the machine. */
const UNSUITABLE_SCRIPT = /watch|dev|serve|debug|\bui\b|deploy|publish|release|docker/;
const MOST_SCRIPTS = 8;

const scriptsIn = (project: Project, folder: string) =>
  Object.entries(readJson(project, posix.join(folder, 'package.json')).scripts ?? {})
    .filter(([name, body]) => !UNSUITABLE_SCRIPT.test(name) && !String(body).includes('no test specified'))
    .map(([name]) => name);

/** Finds a project's commands in its scripts. `ofWorkspaces` runs the tests of every package. */
function commandsOf(project: Project, manager: string, ofWorkspaces: string): Commands {
  const scripts = [...new Set(project.folders.flatMap((folder) => scriptsIn(project, folder)))];
  // The plain names go first, so that the cut falls on the variants.
  const named = (kind: RegExp) =>
    scripts
      .filter((name) => kind.test(name))
      .sort((a, b) => a.split(':').length - b.split(':').length)
      .slice(0, MOST_SCRIPTS);
  // `bun test`, `bun build` and `yarn check` are those programs' own, and npm has a short form for `test` alone.
  const isShort = (name: string) => manager !== 'bun' && name !== 'check' && (manager !== 'npm' || name === 'test');
  const run = (name: string) => (isShort(name) ? `${manager} ${name}` : `${manager} run ${name}`);

  const hasWorkspaces = 'workspaces' in readJson(project, 'package.json') || project.has('pnpm-workspace.yaml');
  const builtIn = manager === 'bun' ? 'bun test' : undefined;
  const withoutScript = hasWorkspaces && scripts.includes('test') ? ofWorkspaces : builtIn;
  const checks = named(CHECK_SCRIPT).map(run);
  if (project.has('tsconfig.json') && !scripts.some((name) => /type|tsc/.test(name)))
    checks.push(`${manager === 'npm' ? 'npx' : manager} tsc --noEmit`);
  const outDir = /"outDir"\s*:\s*"(?:\.\/)?([\w-][\w.-]*)/.exec(project.read('tsconfig.json'))?.[1];
  return {
    title: `Node (${manager})`,
    suite: scriptsIn(project, '').includes('test') ? run('test') : withoutScript,
    tests: [...named(TEST_SCRIPT).map(run), ...(scripts.includes('test') ? [`${manager} run test`] : [])],
    checks,
    outputs: [...words('dist build out lib .next .nuxt .svelte-kit'), ...(outDir ? [outDir] : [])],
  };
}

function installOf(project: Project, commands: string[], frozen: string, inFolder?: string): Install {
  const declared = [
    readJson(project, 'package.json').workspaces,
    attempt(() => parse(project.read('pnpm-workspace.yaml'))),
  ];
  const members = declared.flatMap((each) => each?.packages ?? each).filter((each) => typeof each === 'string');
  return { commands, frozen, inFolder, members, fills: ['node_modules/**'] };
}

/** Returns the manager and version that the project pins, or ''. */
const pinned = (project: Project) =>
  /^(npm|pnpm|yarn|bun)@\d[\w.-]*/.exec(String(readJson(project, 'package.json').packageManager))?.[0] ?? '';

const usesManager = (project: Project, { programs: [name], locks = [] }: Toolchain) =>
  pinned(project) ? pinned(project).startsWith(name) : hasAny(project, locks);

const manifests = ['package.json'];
const NPMRC: Settings = {
  at: ['$npm_config_userconfig', '$NPM_CONFIG_USERCONFIG', '~/.npmrc'],
  keep: /^((@[\w.-]+:)?registry|cafile|store-dir|ignore-scripts|min(imum)?-release-age|legacy-peer-deps|save-(exact|prefix))$/,
};
const NPMRC_SOURCES: readonly Source[] = [
  { file: '.npmrc', line: /^ *registry *=.*/gm, main: true },
  { file: '.npmrc', line: /^ *@[\w.-]+:registry *=.*/gm },
];
const NPM_PASSED = words('npm_config_registry NPM_CONFIG_REGISTRY npm_config_cafile NPM_CONFIG_CAFILE');
const ASK_NPM: Query = { argv: words('npm config get registry') };

const pnpm: Toolchain = {
  programs: ['pnpm', 'pnpx'],
  manifests,
  locks: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  isChosen: (project) => usesManager(project, pnpm) || project.has('node_modules/.modules.yaml'),
  commands: (project) => commandsOf(project, 'pnpm', 'pnpm -r test'),
  install: (project) =>
    installOf(project, verbs('pnpm', 'add, install, i, remove, update'), 'pnpm install --frozen-lockfile', '--dir'),
  sources: [...NPMRC_SOURCES, { file: 'pnpm-workspace.yaml', line: /^registry:.*/gm, main: true }],
  queries: () => [{ argv: words('pnpm config get registry') }, ASK_NPM],
  caches: [
    {
      // pnpm refuses to install with any other store than the one that `node_modules` came from.
      kind: 'locked',
      at: words(
        '$pnpm_config_store_dir $npm_config_store_dir $storeDir $store-dir $PNPM_HOME/store ~/.local/share/pnpm/store',
      ),
      onMac: '~/Library/pnpm/store',
      tells: { npm_config_store_dir: '.', pnpm_config_store_dir: '.' },
      recorded: [
        ['node_modules/.modules.yaml', /storeDir"?: *["']?(\/.*)\/v\d+\b/],
        ['.npmrc', /^store-dir *= *(.*\S)/m],
      ],
    },
    { kind: 'downloads', at: ['$PNPM_HOME/.tools', '~/.local/share/pnpm/.tools'], onMac: '~/Library/pnpm/.tools' },
  ],
  settings: [
    NPMRC,
    { at: ['~/.config/pnpm/rc'], onMac: '~/Library/Preferences/pnpm/rc', keep: NPMRC.keep },
    {
      at: ['~/.config/pnpm/config.yaml'],
      onMac: '~/Library/Preferences/pnpm/config.yaml',
      keep: /^(registry|registries\.(default|@[\w.-]+)|cafile|storeDir|minimumReleaseAge)$/,
    },
  ],
  passed: [...NPM_PASSED, 'pnpm_config_registry'],
  variables: ({ isOffline, isOpen }) => ({
    pnpm_config_update_notifier: 'false',
    // pnpm would otherwise install before each `run`, and first wipe a `node_modules` that seems to have moved.
    pnpm_config_verify_deps_before_run: 'false',
    pnpm_config_fetch_retries: !isOpen && '0',
    pnpm_config_offline: isOffline && 'true',
  }),
  lacksDownload: /ERR_PNPM_NO_OFFLINE|in package mirror/,
};

const yarn: Toolchain = {
  programs: ['yarn'],
  manifests,
  locks: ['yarn.lock'],
  isChosen: (project) =>
    usesManager(project, yarn) &&
    (pinned(project)
      ? !pinned(project).startsWith('yarn@1.')
      : hasAny(project, words('.yarnrc.yml .pnp.cjs .yarn/install-state.gz'))),
  commands: (project) => commandsOf(project, 'yarn', 'yarn workspaces foreach -A run test'),
  install: (project) => ({
    ...installOf(project, verbs('yarn', 'add, install, remove, up'), 'yarn install --immutable'),
    fillsAtRoot: words(
      '.pnp.cjs .pnp.loader.mjs .pnp.data.json .yarn/install-state.gz .yarn/unplugged/** .yarn/cache/**',
    ),
    // Plug'n'Play reads packages straight from the cache.
    isOutside: !/^(nodeLinker: *["']?(node-modules|pnpm)|enableGlobalCache: *false)/m.test(project.read('.yarnrc.yml')),
  }),
  sources: [
    { file: '.yarnrc.yml', line: /^npmRegistryServer:.*/gm, main: true },
    { file: '.yarnrc.yml', line: /^ +npmRegistryServer:.*/gm },
  ],
  // Outside the project, `yarn` is often Yarn 1, which has the same default.
  queries: (project) =>
    [
      'yarn config get npmRegistryServer',
      'yarn config get registry',
      `corepack ${pinned(project) || 'yarn'} config get npmRegistryServer`,
    ].map((command) => ({ argv: words(command) })),
  caches: [
    {
      kind: 'environment',
      at: words('$YARN_GLOBAL_FOLDER $globalFolder $XDG_DATA_HOME/yarn/berry ~/.yarn/berry'),
      tells: { YARN_GLOBAL_FOLDER: '.' },
    },
  ],
  settings: [
    {
      at: ['~/.yarnrc.yml'],
      keep: /^((npmScopes\.[^.]+\.)?npmRegistryServer|unsafeHttpWhitelist|httpsCaFilePath|globalFolder|enableScripts|npmMinimalAgeGate)$/,
      amend: (text, { proxy }) => (proxy ? `${text}httpProxy: "${proxy.href}"\n` : text),
    },
  ],
  passed: ['YARN_NPM_REGISTRY_SERVER'],
  variables: ({ isOffline }) => ({ YARN_ENABLE_TELEMETRY: '0', YARN_ENABLE_NETWORK: isOffline && '0' }),
  lacksDownload: /blocked because of your configuration|resolution has been disabled|error to have been set/,
};

const classicYarn: Toolchain = {
  programs: ['yarn'],
  manifests,
  locks: ['yarn.lock'],
  isChosen: (project) => usesManager(project, classicYarn),
  commands: (project) => commandsOf(project, 'yarn', 'yarn workspaces run test'),
  install: (project) =>
    installOf(project, verbs('yarn', 'add, install, remove, upgrade'), 'yarn install --frozen-lockfile', '--cwd'),
  sources: [
    ...NPMRC_SOURCES,
    { file: '.yarnrc', line: /^registry .*/gm, main: true },
    // It fetches a locked package from where that first came from.
    { file: 'yarn.lock', line: /^ +resolved "\S+\.tgz/gm },
  ],
  // It goes to its own default host wherever a setting or a package names npm's.
  queries: () => [{ argv: words('yarn config get registry'), always: true }, ASK_NPM],
  settings: [
    NPMRC,
    {
      at: ['~/.yarnrc'],
      keep: NPMRC.keep,
      // These are not variables, as a later Yarn fails on any that it does not know.
      amend: (text, { isOffline }) => `${text}disable-self-update-check true\n${isOffline ? '--offline true\n' : ''}`,
    },
  ],
  passed: [...NPM_PASSED, 'YARN_REGISTRY'],
  lacksDownload: /in offline mode|in our cache/,
};

const bun: Toolchain = {
  programs: ['bun', 'bunx'],
  manifests,
  locks: ['bun.lock', 'bun.lockb'],
  isChosen: (project) => usesManager(project, bun),
  commands: (project) => commandsOf(project, 'bun', "bun run --filter '*' test"),
  install: (project) =>
    installOf(project, verbs('bun', 'add, install, i, remove, update'), 'bun install --frozen-lockfile', '--cwd'),
  sources: [...NPMRC_SOURCES, { file: 'bunfig.toml', line: /^ *registry *=.*/gm, main: true }],
  queries: () => [ASK_NPM],
  settings: [
    NPMRC,
    { at: ['~/.bunfig.toml'], keep: /^install\.(cafile|minimumReleaseAge|(registry|scopes\.[^.]+)(\.url)?)$/ },
  ],
  passed: [...NPM_PASSED, 'BUN_CONFIG_REGISTRY'],
  lacksDownload: /(ConnectionRefused|FailedToOpenSocket|DNSResolveFailed) downloading/,
};

export const npm: Toolchain = {
  programs: ['npm', 'npx'],
  manifests,
  locks: ['package-lock.json', 'npm-shrinkwrap.json'],
  commands: (project) => commandsOf(project, 'npm', 'npm test --workspaces --if-present'),
  install: (project) => installOf(project, verbs('npm', 'install, i, ci, uninstall, update'), 'npm ci', '--prefix'),
  sources: NPMRC_SOURCES,
  queries: () => [ASK_NPM],
  settings: [NPMRC],
  passed: NPM_PASSED,
  variables: ({ isOffline, isOpen }) => ({
    npm_config_update_notifier: 'false',
    npm_config_fetch_retries: !isOpen && '0',
    npm_config_offline: isOffline && 'true',
  }),
  lacksDownload: /ENOTCACHED/,
};

/** Lists the table's rows for Node's package managers. */
export const NODE = [pnpm, yarn, classicYarn, bun, npm];
