import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { ifReadable, statsAt } from '../files/walk.ts';
import type { NetworkReach } from '../policy/command-terms.ts';
import { matchDomain } from '../policy/domains.ts';

function settingIn(file: string, key: string): string | undefined {
  const content = ifReadable(() => readFileSync(file, 'utf8')) ?? '';
  return [...content.matchAll(new RegExp(`^ *${key} *= *["']?([^"'\\r\\n]*[^"'\\s])`, 'gm'))].at(-1)?.[1];
}

function projectSetting(root: string, key: string): string | undefined {
  const file = join(root, '.npmrc');
  return ifReadable(() => statsAt(file))?.isFile() ? settingIn(file, key) : undefined;
}

/** In npm's order. The project's own file is left for npm to read, as a variable would override it. */
function personsSetting(root: string, key: string): string | undefined {
  const variable = process.env[`npm_config_${key}`] || process.env[`NPM_CONFIG_${key.toUpperCase()}`];
  if (variable) return variable;
  return projectSetting(root, key) ? undefined : settingIn(join(homedir(), '.npmrc'), key);
}

const PIP_SETTINGS = ['.config/pip/pip.conf', '.pip/pip.conf', '/etc/pip.conf'];
const GO_SETTINGS = process.platform === 'darwin' ? 'Library/Application Support/go/env' : '.config/go/env';

/** The first of `files` that has the key. */
const firstSetting = (files: readonly string[], key: string) =>
  files.map((file) => settingIn(resolve(homedir(), file), key)).find(Boolean);

const goSetting = (name: string) => process.env[name] || firstSetting([GO_SETTINGS], name);

export const portOf = (url: URL) => Number(url.port) || (url.protocol === 'http:' ? 80 : 443);
export const isLoopback = (url: URL) => ['localhost', '127.0.0.1'].includes(url.hostname);

/** The person's own registries, by the variable that names each to its package manager. */
function personsRegistries(root: string): [variable: string, url: URL | null][] {
  const { PIP_INDEX_URL, UV_DEFAULT_INDEX, UV_INDEX_URL } = process.env;
  return Object.entries({
    npm_config_registry: personsSetting(root, 'registry'),
    PIP_INDEX_URL: PIP_INDEX_URL || firstSetting(PIP_SETTINGS, 'index-url'),
    UV_DEFAULT_INDEX: UV_DEFAULT_INDEX || UV_INDEX_URL,
    GOPROXY: goSetting('GOPROXY')?.split(/[,|]/)[0],
  }).map(([variable, address]) => [variable, URL.parse(address ?? '')]);
}

/** Such a command has no domains, and must not be told that it is offline. */
export function reachesLocalRegistry(root: string, { localPorts }: NetworkReach): boolean {
  if (localPorts.length === 0) return false;
  const urls = [URL.parse(projectSetting(root, 'registry') ?? ''), ...personsRegistries(root).map(([, url]) => url)];
  return urls.some((url) => url && isLoopback(url) && localPorts.includes(portOf(url)));
}

/**
 * What package managers need of the person's settings, which stay hidden because they hold tokens: the authority
 * to trust, and each registry that the command may reach.
 */
export function registryVariables(root: string, { domains, localPorts }: NetworkReach): Record<string, string> {
  const variables: Record<string, string> = {};
  const cafile = personsSetting(root, 'cafile')?.replace(/^~(?=\/)/, homedir());
  if (cafile && isAbsolute(cafile)) variables.npm_config_cafile = cafile;
  const isReached = (url: URL) =>
    isLoopback(url) ? localPorts.includes(portOf(url)) : matchDomain(domains, url.hostname, portOf(url));
  for (const [variable, url] of personsRegistries(root)) {
    // Without the login that the URL may hold.
    if (url && isReached(url)) variables[variable] = url.origin + url.pathname;
  }
  // A private proxy's modules are in no public checksum database.
  for (const name of variables.GOPROXY ? ['GOSUMDB', 'GONOSUMDB'] : []) {
    const value = goSetting(name);
    if (value && !value.includes('@')) variables[name] = value;
  }
  return variables;
}
