// Where a package manager downloads from. No host is known here: each comes from that manager's own settings.
import { spawnSync } from 'node:child_process';
import { Problem } from '../base/problem.ts';
import { childOf } from '../files/paths.ts';
import { findProgram } from '../files/programs.ts';
import type { ProjectTree } from '../git/project-tree.ts';
import { canonicalDomain, domainFor } from '../policy/domains.ts';
import { isLoopback, portOf } from '../sandbox/registries.ts';

const ADDRESS = /https?:\/\/[^\s"',|)]+/g;
const PATIENCE = 15_000;

/** A command that prints the person's setting, and the part of its output that holds it. */
type Query = readonly [command: string, part?: RegExp];

const NPM: Query = ['npm config get registry'];
// Only pip's help gives the address that holds when none is set.
const PIP: Query = ['python3 -m pip install --help', /--index-url <url>[^(]*\(default[^)]*\)/];

/** The first that answers counts. The other managers of Node read npm's settings. */
const QUERIES: Record<string, readonly Query[]> = {
  npm: [NPM],
  pnpm: [['pnpm config get registry'], NPM],
  yarn: [['yarn config get registry'], NPM],
  bun: [NPM],
  pip: [PIP],
  go: [['go env GOPROXY GOSUMDB']],
};

/** The project's files that name a registry, and how. `main` replaces the person's setting. */
interface Source {
  readonly file: string;
  readonly line: RegExp;
  readonly main?: true;
}

const NPMRC: readonly Source[] = [
  { file: '.npmrc', line: /^ *registry *=.*/gm, main: true },
  { file: '.npmrc', line: /^ *@[\w.-]+:registry *=.*/gm },
];
const POETRY_OR_PDM: Source = { file: 'pyproject.toml', line: /^\[\[tool\.(poetry|pdm)\.source\]\][^[]*/gm };

const SOURCES: Record<string, readonly Source[]> = {
  npm: NPMRC,
  pnpm: NPMRC,
  yarn: [...NPMRC, { file: '.yarnrc.yml', line: /^npmRegistryServer:.*/gm, main: true }],
  bun: [...NPMRC, { file: 'bunfig.toml', line: /^ *registry *=.*/gm, main: true }],
  pip: [
    { file: 'requirements.txt', line: /^(-i|--index-url)\b.*/gm, main: true },
    { file: 'requirements.txt', line: /^--extra-index-url\b.*/gm },
  ],
  // An index often serves its files from another host, which uv records too.
  uv: [{ file: 'uv.lock', line: /\bregistry = "[^"]*"|^sdist = \{ url = "[^"]*"/gm }],
  poetry: [POETRY_OR_PDM],
  pdm: [POETRY_OR_PDM],
  pipenv: [{ file: 'Pipfile', line: /^\[\[source\]\][^[]*/gm }],
};

/** It runs outside the project, whose files could make a package manager run code, or download another. */
export function askPackageManager(root: string, manager: string): string[] {
  for (const [command, part = /.*/s] of QUERIES[manager] ?? []) {
    const [name = '', ...args] = command.split(' ');
    const program = findProgram(name, root);
    if (!program) continue;
    const env = { ...process.env, COREPACK_ENABLE_NETWORK: '0', GOTOOLCHAIN: 'local', COLUMNS: '1000' };
    const { stdout } = spawnSync(program, args, { cwd: '/', env, encoding: 'utf8', timeout: PATIENCE });
    // Go names its checksum database without a scheme.
    const setting = part.exec(stdout ?? '')?.[0].replace(/^(?=[\w-]+\.[\w.-]+$)/gm, 'https://');
    const addresses = setting?.match(ADDRESS);
    if (addresses) return addresses;
  }
  return [];
}

/** Nothing for a wildcard, or for a variable that the package manager would fill in. */
function domainOf(url: URL): string[] {
  try {
    return url.hostname.includes('*') ? [] : [canonicalDomain(domainFor(url.hostname, portOf(url)))];
  } catch (error) {
    if (error instanceof Problem) return [];
    throw error;
  }
}

export function reachOf(
  tree: ProjectTree,
  packages: readonly string[],
  manager: string,
  ask: (manager: string) => readonly string[],
): { domains: string[]; localPorts: number[] } {
  const addressesIn = ({ file, line }: Source, folder: string) =>
    (tree.read(childOf(folder, file)).match(line) ?? []).flatMap((found) => found.match(ADDRESS) ?? []);
  const sources = SOURCES[manager] ?? [];
  const isReplaced = sources.some((source) => source.main && addressesIn(source, '').length > 0);
  const urls = [
    ...(isReplaced ? [] : ask(manager)),
    ...sources.flatMap((source) => packages.flatMap((folder) => addressesIn(source, folder))),
  ].flatMap((address) => URL.parse(address) ?? []);
  return {
    domains: [...new Set(urls.flatMap(domainOf))],
    localPorts: [...new Set(urls.filter(isLoopback).map(portOf))],
  };
}
