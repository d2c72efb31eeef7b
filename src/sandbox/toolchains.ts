import { isAbsolute, resolve } from 'node:path';
import type { CommandTerms } from '../policy/command-terms.ts';
import { coversDomain, matchDomain } from '../policy/domains.ts';
import type { Cache, Settings, Toolchain } from '../toolchains/row.ts';
import { addressesIn, isLoopback, portOf, rewritten, withoutLogins } from '../toolchains/settings.ts';
import { TOOLCHAINS, toolchainsIn, toolchainsNamed } from '../toolchains/table.ts';
import type { Reach } from './environment.ts';
import { expandHome, filesIn, inHome, pathsOf, personsSettings } from './persons.ts';

export interface PlannedCache {
  readonly cache: Cache;
  /** Says where the person's tools look for it. */
  readonly path: string;
  /** Says that the person's own settings lead there. What only the project names is never shown. */
  readonly isPersons: boolean;
  /** Says that the project or the command uses its toolchain. */
  readonly isUsed: boolean;
  /** Says that the command may reach its registry. */
  readonly isOpen: boolean;
}

export interface PlannedSettings {
  readonly settings: Settings;
  readonly path?: string;
  readonly text: string;
}

export interface PlannedToolchains {
  /** Holds its variables, where `$HOME` stands for the command's own. */
  readonly environment: Readonly<Record<string, string>>;
  readonly settings: readonly PlannedSettings[];
  readonly caches: readonly PlannedCache[];
}

interface Wish
  extends Pick<CommandTerms, 'domains' | 'localPorts' | 'network' | 'fresh' | 'installs' | 'registryLogins'> {
  readonly script: string;
  readonly cwd: string;
  readonly online?: boolean;
  readonly background?: boolean;
}

const NAMES_REGISTRY = /^ *(@[\w.-]+:)?registry *=.*/gm;
const NAMES_CERTIFICATES = /(cafile(path)?|cainfo|^cert)$/i;

/** Works out from the table what one command gets of each toolchain, and how far it reaches. */
export function planToolchains(root: string, wish: Wish) {
  const { domains, localPorts, network, installs } = wish;
  const project = filesIn(root);
  const named = toolchainsNamed(wish.script.split(/[^\w.-]+/));
  const found = [[''], [wish.cwd]].flatMap((folders) => toolchainsIn(project, folders)).map(({ row }) => row);
  const rulesOf = (row: Toolchain) => installs.filter(({ program }) => row.programs.includes(program));
  const rows = TOOLCHAINS.map((row) => ({ row, ...personsSettings(row) }));

  const isLocal = (url: URL) => isLoopback(url) && localPorts.includes(portOf(url));
  const hasLocalRegistry = ({ row, values }: (typeof rows)[number]) =>
    localPorts.length > 0 &&
    [...values.values(), ...(row.sources ?? []).flatMap(({ file, line }) => project.read(file).match(line) ?? [])]
      .flatMap(addressesIn)
      .some(isLocal);
  const local = rows.filter(hasLocalRegistry);
  const reach: Reach = network ? 'network' : wish.online || local.length > 0 ? 'proxy' : 'offline';
  const isOffline = reach === 'offline';
  // A yes can open an install's hosts while the command runs.
  const hosts = isOffline ? [] : [...domains, ...installs.flatMap((install) => install.domains)];

  const environment: Record<string, string> = {};
  const settings = new Map<Settings, PlannedSettings>();
  const caches: PlannedCache[] = [];
  const certificates = new Set<string>();
  for (const each of rows) {
    const { row, files, variables, values } = each;
    const isProjects = found.includes(row) || rulesOf(row).length > 0;
    const isUsed = isProjects || named.includes(row);
    const hasHosts =
      domains.length > 0 && rulesOf(row).every((rule) => rule.domains.every((host) => coversDomain(domains, host)));
    const isOpen = network || wish.fresh || hasHosts || local.includes(each);
    const isNeeded = (url: URL) =>
      Boolean(row.tiesCacheToMirror || network || isLocal(url) || matchDomain(hosts, url.hostname, portOf(url)));
    const clean = (key: string, value: string) => {
      if (NAMES_CERTIFICATES.test(key) && isAbsolute(expandHome(value))) certificates.add(value);
      return withoutLogins(value, isNeeded);
    };

    for (const { settings: file, path, text } of files) {
      // The project's own file is hidden if it holds a login, and its registries with it.
      const own = wish.registryLogins && inHome(file) === '.npmrc' && project.read('.npmrc').match(NAMES_REGISTRY);
      const kept = rewritten(inHome(file), [text, ...(own || [])].join('\n'), (key, value) =>
        file.keep.test(key) ? clean(key, value) : undefined,
      );
      if (kept || (isUsed && file.amend)) settings.set(file, { settings: file, path, text: kept });
    }
    // A whole agent keeps its variables all day, also after a yes.
    const state = {
      isOffline,
      project,
      isOpen: isOpen || Boolean(wish.background && !isOffline && !named.includes(row)),
    };
    const passed = variables.map(([name, value]) => [name, clean(name, value)] as const);
    for (const [name, value] of [...passed, ...Object.entries(row.variables?.(state) ?? {})])
      if (value) environment[name] = value;
    for (const cache of row.caches ?? []) {
      const [persons = ''] = pathsOf(cache, values);
      const recorded = cache.recorded?.map(([file, pattern]) => pattern.exec(project.read(file))?.[1]).find(Boolean);
      const path = recorded ? resolve(root, expandHome(recorded)) : persons;
      // Other projects' environments can hold their secrets, so a word in a command is not enough.
      const isWanted = cache.kind === 'environment' ? isProjects : isUsed;
      caches.push({ cache, path, isPersons: path === persons, isUsed: isWanted, isOpen });
    }
  }
  return { reach, environment, settings: [...settings.values()], caches, certificates: [...certificates] };
}
