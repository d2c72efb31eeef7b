import type { Swap } from '../network/swaps.ts';
import { standInFor } from './stand-in.ts';

type Settings = ReadonlyMap<string, string>;
export type NpmSettings = Readonly<Record<'persons' | 'projects', Settings>>;

/** Holds a login for all that lies below `url`. `registries` are the keys that lead there, such as `@a:registry`. */
export interface Login extends Swap {
  readonly url: URL;
  readonly scheme: 'Bearer' | 'Basic';
  readonly registries: readonly string[];
}

const TARBALL = /^(?:\/\w[\w.-]*)*(?:\/(@[\w.-]+))?\/(\w[\w.-]*)\/-\/(?:\1\/)?\2-\d[\w.+-]*\.tgz$/;

/** Reads the logins of one file. One goes unencrypted only if `trusted` names that registry with `http:`. */
function loginsIn(file: Settings, trusted: Settings, all: Settings): Login[] {
  const places = new Set([...file.keys()].flatMap((key) => /^(\/\/.+):_(auth|password)/.exec(key)?.[1] ?? []));
  return [...places].flatMap((place) => {
    const [token, auth, user, password] = ['_authToken', '_auth', 'username', '_password'].map((key) =>
      file.get(`${place}:${key}`)?.replace(/[;#].*/, ''),
    );
    const pair = user && password && Buffer.concat([Buffer.from(`${user}:`), Buffer.from(password, 'base64')]);
    const value = token || auth || pair?.toString('base64');
    const isPlain = [...trusted.values()].some((address) => `${address}/`.startsWith(`http://${place.split('/')[2]}/`));
    const url = URL.parse(`${isPlain ? 'http' : 'https'}:${place.replace(/\/?$/, '/')}`);
    if (!value || !url) return [];
    const registries = [...all].flatMap(([key, address]) => (`${address}/`.startsWith(url.href) ? key : []));
    return { url, value, registries, scheme: token ? 'Bearer' : 'Basic', standIn: standInFor(place, '') } as const;
  });
}

/**
 * Lists the logins, longest path first. A `${VAR}` counts only in the person's file, or a repository could have any
 * variable sent.
 */
export function npmLogins({ persons, projects }: NpmSettings): Login[] {
  const fill = (text: string) => text.replace(/\$\{(\w+)\??\}/g, (_, name) => process.env[name] ?? '');
  const filled = new Map([...persons].map(([key, value]) => [fill(key).replace(/^npm_config_/, ''), fill(value)]));
  const literal = new Map([...projects].filter((setting) => !setting.join().includes('${')));
  const all = new Map([...filled, ...literal]);
  const logins = [...loginsIn(literal, all, all), ...loginsIn(filled, filled, all)];
  return logins.sort((a, b) => b.url.pathname.length - a.url.pathname.length);
}

/** npm sends a registry's login anywhere on its host. That would open a forge's whole API, so here only tarballs get it. */
export function loginFor(logins: readonly Login[], path: string): Login | undefined {
  const [isTarball, scope] = TARBALL.exec(path) ?? [];
  const of = (key: string) => logins.find(({ registries }) => registries.includes(key));
  const below = logins.find(({ url }) => new URL(url.origin + path).pathname.startsWith(url.pathname));
  return below ?? (isTarball ? (of(`${scope}:registry`) ?? of('registry')) : undefined);
}
