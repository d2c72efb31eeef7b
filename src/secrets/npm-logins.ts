import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { attempt } from '../base/problem.ts';
import { decodeText } from '../files/encoding.ts';
import type { Swap } from '../network/swaps.ts';
import { standInFor } from './stand-in.ts';

/** The person's login for all that lies below `url`. */
export interface Login extends Swap {
  readonly url: URL;
  readonly scheme: 'Bearer' | 'Basic';
}

/** The settings of the person's `.npmrc`, then the project's, with their `${VAR}`s filled in. */
function settingsFor(root: string): Map<string, string> {
  const { env } = process;
  const files = [
    env.npm_config_userconfig || env.NPM_CONFIG_USERCONFIG || join(homedir(), '.npmrc'),
    join(root, '.npmrc'),
  ];
  const text = files.map((file) => attempt(() => decodeText(readFileSync(file))?.text) ?? '').join('\n');
  const filled = text.replace(/\$\{(\w+)\??\}/g, (_, name) => env[name] ?? '');
  const lines = filled.matchAll(/^[ \t]*([^\s=#;]+)[ \t]*=[ \t]*["']?([^\s"';#]+)/gm);
  return new Map([...lines].map(([, key = '', value = '']) => [key, value]));
}

/** The logins in `.npmrc`, the one with the longest path first. */
export function npmLogins(root: string): Login[] {
  const settings = settingsFor(root);
  const registries = [...settings.values(), process.env.npm_config_registry, process.env.NPM_CONFIG_REGISTRY];
  const places = new Set([...settings.keys()].flatMap((key) => /^(\/\/.+):_(auth|password)/.exec(key)?.[1] ?? []));
  return [...places]
    .sort((a, b) => b.length - a.length)
    .flatMap((place) => {
      const [token, auth, user, password] = ['_authToken', '_auth', 'username', '_password'].map((key) =>
        settings.get(`${place}:${key}`),
      );
      const pair = user && password && Buffer.concat([Buffer.from(`${user}:`), Buffer.from(password, 'base64')]);
      const value = token ?? auth ?? pair?.toString('base64');
      // It goes unencrypted only where the person's own registry does.
      const isPlain = registries.some((address) => `${address}/`.startsWith(`http://${place.split('/')[2]}/`));
      const url = URL.parse(`${isPlain ? 'http' : 'https'}:${place.replace(/\/?$/, '/')}`);
      if (!value || !url) return [];
      return { url, value, scheme: token ? 'Bearer' : 'Basic', standIn: standInFor(place, '') } as const;
    });
}
