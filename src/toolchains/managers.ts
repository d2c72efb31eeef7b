/** What Duckgate knows of a package manager. */
export interface Manager {
  /** Its subcommands that change dependencies. */
  readonly verbs: readonly string[];
  readonly manifest: string;
  /** The first is written even where there is none yet. */
  readonly locks: readonly string[];
  /** Where it installs, beside the manifest. */
  readonly folders: readonly string[];
  /** Installs just what the lock file says, and changes no other file. */
  readonly frozen?: string;
  /** Its option for a package that is not at the root. */
  readonly inFolder?: string;
}

const node = (verbs: string, frozen: string, inFolder: string, ...locks: string[]): Manager => ({
  ...{ verbs: verbs.split(' '), frozen, inFolder, locks },
  manifest: 'package.json',
  folders: ['node_modules'],
});
const python = (
  verbs: string,
  frozen: string,
  inFolder: string | undefined,
  lock: string,
  manifest = 'pyproject.toml',
): Manager => ({
  ...{ verbs: verbs.split(' '), frozen, inFolder, manifest },
  locks: [lock],
  folders: ['.venv'],
});

export const MANAGERS: Readonly<Record<string, Manager>> = {
  npm: node('install i ci uninstall update', 'npm ci', '--prefix', 'package-lock.json', 'npm-shrinkwrap.json'),
  pnpm: node(
    'add install i remove update',
    'pnpm install --frozen-lockfile',
    '--dir',
    'pnpm-lock.yaml',
    'pnpm-workspace.yaml',
  ),
  yarn: node('add install remove', 'yarn install --frozen-lockfile', '--cwd', 'yarn.lock'),
  bun: node('add install remove update', 'bun install --frozen-lockfile', '--cwd', 'bun.lock', 'bun.lockb'),
  uv: python('add sync remove lock', 'uv sync --frozen', '--project', 'uv.lock'),
  poetry: python('add install remove lock', 'poetry install', '--directory', 'poetry.lock'),
  pdm: python('add install remove lock', 'pdm install --frozen-lockfile', '--project', 'pdm.lock'),
  pipenv: python('install uninstall lock', 'pipenv install --deploy', undefined, 'Pipfile.lock', 'Pipfile'),
  go: { verbs: ['get', 'mod tidy', 'mod download'], manifest: 'go.mod', locks: ['go.sum', 'go.work.sum'], folders: [] },
  cargo: { verbs: ['add', 'remove', 'update'], manifest: 'Cargo.toml', locks: ['Cargo.lock'], folders: [] },
};
