import { posix } from 'node:path';
import { COMPILED } from './compiled.ts';
import { NODE } from './node.ts';
import { PYTHON } from './python.ts';
import { type Files, holding, type Project, type Toolchain, words } from './row.ts';

/** Makes the row of a version manager that keeps all it has in one folder. */
const versionManager = (program: string, variable: string, usually: string, ...pins: string[]): Toolchain => ({
  programs: [program],
  shown: [{ at: [`$${variable}`, usually], tells: { [variable]: '.' } }, ...pins.map((file) => ({ at: [file] }))],
});

const VERSION_MANAGERS: readonly Toolchain[] = [
  versionManager('pyenv', 'PYENV_ROOT', '~/.pyenv'),
  versionManager('rbenv', 'RBENV_ROOT', '~/.rbenv'),
  versionManager('nodenv', 'NODENV_ROOT', '~/.nodenv'),
  versionManager('volta', 'VOLTA_HOME', '~/.volta'),
  versionManager('asdf', 'ASDF_DATA_DIR', '~/.asdf', '~/.tool-versions'),
  {
    ...versionManager('corepack', 'COREPACK_HOME', '~/.cache/node/corepack'),
    variables: ({ isOffline }) => ({
      COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
      COREPACK_DEFAULT_TO_LATEST: '0',
      COREPACK_ENABLE_NETWORK: isOffline && '0',
    }),
  },
  {
    programs: ['mise'],
    shown: [
      { at: ['$MISE_DATA_DIR', '~/.local/share/mise'], tells: { MISE_DATA_DIR: '.' } },
      { at: ['$MISE_STATE_DIR/trusted-configs', '~/.local/state/mise/trusted-configs'] },
    ],
    settings: [
      {
        at: words('$MISE_GLOBAL_CONFIG_FILE $MISE_CONFIG_DIR/config.toml ~/.config/mise/config.toml'),
        keep: /^(tools\.[^.]+(\.version)?|settings\.(trusted_config_paths|idiomatic_version_file_enable_tools|experimental))$/,
      },
    ],
    passed: ['MISE_TRUSTED_CONFIG_PATHS'],
  },
];

const make: Toolchain = {
  programs: ['make'],
  manifests: ['Makefile'],
  commands(project) {
    const makefile = project.read('Makefile');
    const targets = (...names: string[]) =>
      names.filter((name) => new RegExp(`^${name} *:`, 'm').test(makefile)).map((name) => `make ${name}`);
    const tests = targets('test', 'check');
    if (tests.length === 0) return undefined;
    return { title: 'Make', suite: tests[0], tests, checks: targets('lint', 'fmt', 'build'), outputs: ['build'] };
  },
};

/** Lists every toolchain. A `package.json` is often there for a project's tooling alone, so Node comes late. */
export const TOOLCHAINS: readonly Toolchain[] = [...COMPILED, ...PYTHON, ...NODE, make, ...VERSION_MANAGERS];

/** Finds the toolchains of a project whose packages are in these folders. */
export function toolchainsIn(files: Files & Pick<Project, 'files'>, packages: readonly string[]) {
  const found: { row: Toolchain; project: Project }[] = [];
  for (const row of TOOLCHAINS) {
    if (found.some((other) => other.row.manifests === row.manifests)) continue;
    const folders = holding(files, packages, row.manifests ?? []);
    const project = { has: files.has.bind(files), read: files.read.bind(files), files: files.files, folders };
    if (folders.length > 0 && (row.isChosen?.(project) ?? true)) found.push({ row, project });
  }
  return found;
}

/** Finds the toolchains whose programs are among these words. */
export const toolchainsNamed = (names: readonly string[]) =>
  TOOLCHAINS.filter(({ programs }) => names.some((name) => programs.includes(posix.basename(name))));

/** Lists the names of manifests and lock files. */
export const DEPENDENCY_FILES = [
  ...new Set(
    TOOLCHAINS.flatMap(({ install, manifests = [], locks = [] }) => (install ? [...manifests, ...locks] : [])),
  ),
];

/** Lists the person's variables that the table reads. */
export const TOOLCHAIN_VARIABLES = [
  ...new Set(
    TOOLCHAINS.flatMap(({ shown = [], caches = [], settings = [], passed = [] }) => [
      ...[...shown, ...caches, ...settings].flatMap(({ at }) => at.join(' ').match(/(?<=\$)(\w+_\w+|[A-Z]+\b)/g) ?? []),
      ...passed,
    ]),
  ),
];
