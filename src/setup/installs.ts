import { childOf } from '../files/paths.ts';
import type { ProjectTree } from '../git/project-tree.ts';
import { MANAGERS, type Manager } from '../toolchains/managers.ts';
import { acrossMembers } from './layout.ts';
import { reachOf } from './registries.ts';
import { holding, nodeManager, PYTHON_MANIFESTS, pythonRunner } from './toolchains.ts';

/** What one package manager needs in order to add a dependency. */
export interface Install {
  readonly manager: string;
  /** Command patterns. */
  readonly commands: readonly string[];
  /** Manifests and lock files. */
  readonly manifests: readonly string[];
  readonly dependencies: readonly string[];
  readonly domains: readonly string[];
  /** Of a registry on this machine. */
  readonly localPorts: readonly number[];
}

type Needs = Pick<Install, 'commands' | 'manifests' | 'dependencies'>;

/** pip writes no manifest, and must not install into the machine's Python. */
const PIP: Needs = {
  commands: ['.venv/bin/pip install *', '.venv/bin/python -m pip install *', 'python3 -m venv .venv'],
  manifests: [],
  dependencies: ['.venv/**'],
};

function needsOf(tree: ProjectTree, name: string, manager: Manager, packages: readonly string[]): Needs {
  const { verbs, manifest, locks, folders } = manager;
  const owners = holding(tree, packages, manifest);
  const inEach = (namesIn: (folder: string) => readonly string[]) =>
    acrossMembers(new Map(owners.map((folder) => [folder, namesIn(folder)])));
  // A workspace has one lock file, at its root. Each Go module has its own.
  const ownsLock = (folder: string) => name === 'go' || folder === '' || !owners.includes('');
  const locksIn = (folder: string) =>
    locks.filter((lock, index) => tree.has(childOf(folder, lock)) || (index === 0 && ownsLock(folder)));
  const isVendored = name === 'go' && tree.has('vendor/modules.txt');
  return {
    commands: [...verbs, ...(isVendored ? ['mod vendor'] : [])].map((verb) => `${name} ${verb} *`),
    manifests: [...inEach((folder) => [manifest, ...locksIn(folder)]), ...(isVendored ? ['vendor/**'] : [])],
    dependencies: inEach(() => folders.map((folder) => `${folder}/**`)),
  };
}

/** `ask` gives the addresses in a package manager's own settings. */
export function findInstalls(
  tree: ProjectTree,
  packages: readonly string[],
  ask: (manager: string) => readonly string[],
): Install[] {
  const having = (...manifests: string[]) => holding(tree, packages, ...manifests);
  const [nodeFolders, pythonFolders] = [having('package.json'), having(...PYTHON_MANIFESTS)];
  const names = [
    nodeFolders.length > 0 && nodeManager(tree, nodeFolders),
    pythonFolders.length > 0 && (pythonRunner(tree, pythonFolders) ?? 'pip'),
    having('go.mod').length > 0 && 'go',
    having('Cargo.toml').length > 0 && 'cargo',
  ].filter((name) => name !== false);
  return names.map((name) => {
    const manager = MANAGERS[name];
    return {
      manager: name,
      ...(manager ? needsOf(tree, name, manager, packages) : PIP),
      ...reachOf(tree, packages, name, ask),
    };
  });
}
