import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { attempt } from '../base/problem.ts';
import { INHERITED_VARIABLES } from '../base/variables.ts';
import { childOf, realOrNothing } from '../files/paths.ts';
import { findProgram, pathOutside } from '../files/programs.ts';
import { within } from '../files/walk.ts';
import type { ProjectTree } from '../git/project-tree.ts';
import { canonicalDomain, domainFor } from '../policy/domains.ts';
import { patternSet } from '../policy/patterns.ts';
import { personsSettings } from '../sandbox/persons.ts';
import { holding, type Project, type Source, type Toolchain } from '../toolchains/row.ts';
import { addressesIn, isLoopback, portOf } from '../toolchains/settings.ts';
import { TOOLCHAIN_VARIABLES, toolchainsIn } from '../toolchains/table.ts';
import { acrossMembers } from './layout.ts';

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

/** Gives the addresses of the person's own registry for a toolchain. `isReplaced`: the project names another. */
export type AskRegistry = (row: Toolchain, project: Project, isReplaced: boolean) => readonly string[];

const PATIENCE = 15_000;
const MAIN_REGISTRY =
  /(^|\.|config_|^yarn_)(npm_?)?registry(_?server|\.url)?$|(?<!extra.)index.url$|default_index|mirror\.url/i;
const PLAIN_MEMBER = /^\w[\w.-]*(\/([\w-][\w.-]*\*?|\*\*?))*$/;

/** Others, such as `NODE_OPTIONS` and `PYTHONPATH`, can load the project's code. */
const isForQueries = (name: string) =>
  /^(HOME|XDG_\w+|npm_config_(globalconfig|prefix))$/i.test(name) ||
  [...INHERITED_VARIABLES, ...TOOLCHAIN_VARIABLES].includes(name);

/**
 * No host is known here. Each comes from the person's settings, or else from the package manager. That runs outside
 * the project, whose files could make it run code, or download another.
 */
export function askRegistry(root: string, ...[row, project, isReplaced]: Parameters<AskRegistry>): string[] {
  const values = isReplaced ? [] : [...personsSettings(row).values];
  // cargo names its mirror through another key.
  const isMain = (key: string) =>
    MAIN_REGISTRY.test(key) || values.some(([, name]) => key === `registries.${name}.index`);
  const named = values.flatMap(([key, value]) => (isMain(key) ? value : []));
  const queries = (row.queries?.(project) ?? []).filter(({ always }) => always || (!isReplaced && named.length === 0));
  const passed = Object.entries(process.env).filter(
    ([name, value = '']) =>
      isForQueries(name) && !value.split(delimiter).some((path) => within(root, realOrNothing(path) ?? '')),
  );
  const env = {
    ...Object.fromEntries(passed),
    PATH: pathOutside(root),
    COREPACK_ENABLE_NETWORK: '0',
    GOTOOLCHAIN: 'local',
  };
  const answers = queries.map(({ argv: [name = '', ...args], part = /.*/s }) => {
    const program = findProgram(name, root);
    const printed = program && spawnSync(program, args, { cwd: '/', env, encoding: 'utf8', timeout: PATIENCE }).stdout;
    // Go names its checksum database without a scheme.
    return part.exec(printed ?? '')?.[0].replace(/^(?=[\w-]+\.[\w.-]+$)/gm, 'https://') ?? '';
  });
  return [...named, ...answers];
}

const portsIn = (urls: readonly URL[]) => [...new Set(urls.filter(isLoopback).map(portOf))];

function reachOf(row: Toolchain, project: Project, ask: AskRegistry): Pick<Install, 'domains' | 'localPorts'> {
  const { sources = [] } = row;
  const linesOf = ({ file, line }: Source, folder: string) => project.read(childOf(folder, file)).match(line) ?? [];
  const isReplaced = sources.some((source) => source.main && addressesIn(linesOf(source, '').join(' ')).length > 0);
  const folders = [...new Set(['', ...project.folders])];
  const own = sources.flatMap((source) => folders.flatMap((folder) => linesOf(source, folder)));
  const urls = [...ask(row, project, isReplaced), ...own].flatMap(addressesIn);
  // A wildcard is no host, nor is a variable that the package manager would fill in.
  const domains = urls
    .filter(({ hostname }) => !hostname.includes('*'))
    .flatMap((url) => attempt(() => canonicalDomain(domainFor(url.hostname, portOf(url)))) ?? []);
  // A repository must not open a service of this machine, so the person's own settings have to name the port too.
  const persons = urls.some(isLoopback) ? portsIn(ask(row, project, false).flatMap(addressesIn)) : [];
  return { domains: [...new Set(domains)], localPorts: portsIn(urls).filter((port) => persons.includes(port)) };
}

export function findInstalls(tree: ProjectTree, packages: readonly string[], ask: AskRegistry): Install[] {
  return toolchainsIn(tree, packages).flatMap(({ row, project }) => {
    const install = row.install?.(project);
    if (!install) return [];
    const { programs, manifests = [], locks = [], locksEach } = row;
    const { commands, writes = manifests.slice(0, 1), fills = [], fillsAtRoot = [], members = [] } = install;
    const owners = holding(tree, project.folders, writes);
    const declared = members.map((each) => each.replace(/^\.\/|\/$/g, '')).filter((each) => PLAIN_MEMBER.test(each));
    const inEach = (namesIn: (folder: string) => readonly string[], ofMember: readonly string[]) => [
      ...new Set([
        ...acrossMembers(new Map(owners.map((folder) => [folder, namesIn(folder)]))),
        ...declared.flatMap((member) => ofMember.map((name) => `${member}/${name}`)),
      ]),
    ];
    // A workspace has one lock file, at its root.
    const ownsLock = (folder: string) => locksEach || folder === '' || !owners.includes('');
    const filesIn = (folder: string) =>
      [...writes, ...locks].filter(
        (name) => tree.has(childOf(folder, name)) || (name === locks[0] && ownsLock(folder)),
      );
    // What git does not ignore is a change like any other, such as a `vendor` folder.
    const isTracked = (pattern: string, paths = patternSet('allow', [pattern])) =>
      tree.files.some((file) => paths.covers(file));
    const tracked = fillsAtRoot.filter((pattern) => isTracked(pattern));
    return {
      manager: programs[0],
      commands,
      manifests: [...inEach(filesIn, writes), ...tracked],
      dependencies: [...inEach(() => fills, fills), ...fillsAtRoot.filter((pattern) => !tracked.includes(pattern))],
      ...reachOf(row, project, ask),
    };
  });
}
