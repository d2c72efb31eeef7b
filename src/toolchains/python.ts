import { posix } from 'node:path';
import {
  type Commands,
  fromRoot,
  hasAny,
  membersIn,
  type Project,
  type Query,
  type Source,
  type Toolchain,
  verbs,
  words,
} from './row.ts';

export const PYTHON_MANIFESTS = words(
  'pyproject.toml setup.py setup.cfg requirements.txt Pipfile manage.py pytest.ini',
);
const NAMING_TOOLS = [...PYTHON_MANIFESTS, ...words('requirements-dev.txt tox.ini .pre-commit-config.yaml')];
const CHECKS = words('ruff mypy pyright black flake8 pylint');

/** Lists the usual names of a virtual environment in a project. */
export const ENVIRONMENTS = words('.venv venv');
const environmentOf = (project: Project) => ENVIRONMENTS.find((name) => project.has(`${name}/pyvenv.cfg`));

function commandsOf(project: Project, runner?: string): Commands {
  const settings = project.folders.flatMap((folder) =>
    NAMING_TOOLS.map((name) => project.read(posix.join(folder, name))),
  );
  const uses = (tool: string) =>
    new RegExp(`^[^#\\n]*\\b${tool}(?![\\w-])`, 'm').test(settings.join('\n')) ||
    [`${tool}.toml`, `${tool}.ini`].some((name) => project.has(name));
  const environment = environmentOf(project);
  const prefix = environment ? `${environment}/bin/` : runner ? `${runner} run ` : '';

  const firstTest = project.files?.find((file) => /(^|\/)test[^/]*\.py$/.test(file));
  let test = 'pytest';
  if (!uses('pytest') && project.has('manage.py')) test = 'python3 manage.py test';
  else if (!uses('pytest') && firstTest && /\bunittest\b/.test(project.read(firstTest))) test = 'python3 -m unittest';
  const asModule = test === 'pytest' && !prefix ? ['python -m pytest', 'python3 -m pytest'] : [];
  return {
    title: runner ? `Python (${runner})` : 'Python',
    suite: fromRoot(project, prefix + test),
    tests: [prefix + test, ...asModule, ...(runner ? [`${runner} run ${test}`] : [])],
    checks: CHECKS.filter(uses).map((tool) => prefix + tool),
    outputs: [],
  };
}

// pip knows the default index, and the other host that it keeps its files on.
// `-S` skips an environment's `.pth` files, which can lead into the project, so pip is looked for by hand.
const PRINT_INDEX = `import glob, os, site, sys
sys.path += glob.glob(os.path.dirname(sys.executable) + "/../lib/*/site-packages") + site.getsitepackages() + [site.getusersitepackages()]
from pip._internal.models.index import PyPI as i; print(i.simple_url, "https://" + i.file_storage_domain)`;
const ASK_PIP: Query = { argv: ['python3', '-I', '-S', '-c', PRINT_INDEX] };
const POETRY_OR_PDM: Source = {
  file: 'pyproject.toml',
  line: /^\[\[tool\.(poetry|pdm)\.source\]\][^[]*/gm,
  main: true,
};

/** Makes the row of a manager that keeps a lock file, and runs commands in its environment. */
const manager = (name: string, lock: string): Toolchain => ({
  programs: [name],
  manifests: PYTHON_MANIFESTS,
  locks: [lock],
  isChosen: (project) => hasAny(project, [lock]),
  commands: (project) => commandsOf(project, name),
  queries: () => [ASK_PIP],
});
const fills = ['.venv/**'];

const uv: Toolchain = {
  ...manager('uv', 'uv.lock'),
  install: (project) => ({
    commands: verbs('uv', 'add, sync, remove, lock'),
    fills,
    members: membersIn(project.read('pyproject.toml')),
    frozen: 'uv sync --frozen',
    inFolder: '--project',
  }),
  sources: [
    { file: 'uv.lock', line: /\bregistry = "[^"]*"/g, main: true },
    // An index often serves its files from another host.
    { file: 'uv.lock', line: /^(sdist = | +)\{ url = "[^"]*"/gm },
    { file: 'pyproject.toml', line: /^\[\[tool\.uv\.index\]\][^[]*/gm },
  ],
  shown: [{ at: ['$UV_PYTHON_INSTALL_DIR', '~/.local/share/uv/python'] }],
  settings: [
    {
      at: ['$UV_CONFIG_FILE', '~/.config/uv/uv.toml'],
      keep: /^((pip\.)?(extra-)?index-url|index\.(name|url|default|explicit)|native-tls|exclude-newer|python-preference)$/,
    },
  ],
  passed: words('UV_DEFAULT_INDEX UV_INDEX_URL UV_INDEX'),
  variables: ({ isOffline, isOpen, project }) => ({
    // `uv run` builds the project anew after an edit, and would download its build back end for that.
    UV_NO_SYNC: !isOpen && project.has('.venv/pyvenv.cfg') && '1',
    UV_HTTP_RETRIES: !isOpen && '0',
    UV_OFFLINE: isOffline && '1',
  }),
  lacksDownload: /network was disabled|connectivity is disabled/,
};

const poetry: Toolchain = {
  ...manager('poetry', 'poetry.lock'),
  install: (project) => ({
    commands: verbs('poetry', 'add, install, remove, lock, update'),
    fills,
    frozen: 'poetry install',
    inFolder: '--directory',
    isOutside: !hasAny(project, ['.venv']),
  }),
  sources: [POETRY_OR_PDM],
  caches: [
    {
      kind: 'environment',
      at: words(`$POETRY_VIRTUALENVS_PATH $virtualenvs.path $POETRY_CACHE_DIR/virtualenvs $cache-dir/virtualenvs
        ~/.cache/pypoetry/virtualenvs`),
      onMac: '~/Library/Caches/pypoetry/virtualenvs',
      tells: { POETRY_VIRTUALENVS_PATH: '.' },
    },
  ],
  settings: [
    {
      at: ['$POETRY_CONFIG_DIR/config.toml', '~/.config/pypoetry/config.toml'],
      onMac: '~/Library/Application Support/pypoetry/config.toml',
      keep: /^(virtualenvs\.(path|create|in-project))$/,
    },
  ],
  passed: ['POETRY_VIRTUALENVS_IN_PROJECT'],
  lacksDownload: /All attempts to connect to/,
};

const pdm: Toolchain = {
  ...manager('pdm', 'pdm.lock'),
  install: () => ({
    commands: verbs('pdm', 'add, install, remove, lock'),
    fills,
    frozen: 'pdm install --frozen-lockfile',
    inFolder: '--project',
  }),
  sources: [POETRY_OR_PDM],
  variables: () => ({ PDM_CHECK_UPDATE: 'false' }),
};

const pipenv: Toolchain = {
  ...manager('pipenv', 'Pipfile.lock'),
  install: (project) => ({
    commands: verbs('pipenv', 'install, uninstall, lock'),
    writes: ['Pipfile'],
    fills,
    frozen: 'pipenv install --deploy',
    isOutside: !hasAny(project, ['.venv']),
  }),
  sources: [{ file: 'Pipfile', line: /^\[\[source\]\][^[]*/gm, main: true }],
  caches: [{ kind: 'environment', at: ['$WORKON_HOME', '~/.local/share/virtualenvs'], tells: { WORKON_HOME: '.' } }],
};

const pip: Toolchain = {
  programs: ['pip', 'pip3'],
  manifests: PYTHON_MANIFESTS,
  commands: commandsOf,
  install(project) {
    // It must not install into the machine's Python.
    const at = environmentOf(project) ?? '.venv';
    return {
      commands: [`${at}/bin/pip install *`, `${at}/bin/python -m pip install *`, `python3 -m venv ${at}`],
      writes: ['requirements.txt'],
      fillsAtRoot: [`${at}/**`],
      frozen: project.has(at) ? `${at}/bin/pip install -r` : undefined,
    };
  },
  sources: [
    { file: 'requirements.txt', line: /^(-i|--index-url)\b.*/gm, main: true },
    { file: 'requirements.txt', line: /^--extra-index-url\b.*/gm },
  ],
  queries: () => [ASK_PIP],
  shown: [{ at: ['$PYTHONUSERBASE/lib', '~/.local/lib'], tells: { PYTHONUSERBASE: '..' } }],
  settings: [
    {
      at: words('$PIP_CONFIG_FILE ~/.config/pip/pip.conf ~/.pip/pip.conf /etc/pip.conf'),
      keep: /^((extra-)?index-url|trusted-host|cert|require-hashes|only-binary)$/,
    },
  ],
  passed: words('PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST'),
  variables: ({ isOpen }) => ({ PIP_DISABLE_PIP_VERSION_CHECK: '1', PIP_RETRIES: !isOpen && '0' }),
  lacksDownload: /\(from versions: none\)/,
};

/** Lists the table's rows for Python's package managers. */
export const PYTHON = [uv, poetry, pdm, pipenv, pip];
