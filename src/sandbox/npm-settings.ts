import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { matchDomain } from '../policy/domains.ts';
import { ifReadable, statsAt } from './tree.ts';

function settingIn(file: string, key: string): string | undefined {
  const content = ifReadable(() => readFileSync(file, 'utf8')) ?? '';
  return [...content.matchAll(new RegExp(`^ *${key} *= *["']?([^"'\\r\\n]*[^"'\\s])`, 'gm'))].at(-1)?.[1];
}

/** In npm's order. The project's own file is left for npm to read, as a variable would override it. */
function personsSetting(root: string, key: string): string | undefined {
  const variable = process.env[`npm_config_${key}`] || process.env[`NPM_CONFIG_${key.toUpperCase()}`];
  if (variable) return variable;
  const own = join(root, '.npmrc');
  if (ifReadable(() => statsAt(own))?.isFile() && settingIn(own, key)) return undefined;
  return settingIn(join(homedir(), '.npmrc'), key);
}

/**
 * What npm and pnpm need of the person's settings, which stay hidden because they hold tokens: the authority
 * to trust, and the registry if `domains` covers it.
 */
export function npmVariables(root: string, domains: readonly string[]): Record<string, string> {
  const variables: Record<string, string> = {};
  const cafile = personsSetting(root, 'cafile')?.replace(/^~(?=\/)/, homedir());
  if (cafile && isAbsolute(cafile)) variables.npm_config_cafile = cafile;
  const registry = URL.parse(personsSetting(root, 'registry') ?? '');
  if (
    registry &&
    matchDomain(domains, registry.hostname, Number(registry.port) || (registry.protocol === 'http:' ? 80 : 443))
  ) {
    // Without the login that the URL may hold.
    variables.npm_config_registry = registry.origin + registry.pathname;
  }
  return variables;
}
