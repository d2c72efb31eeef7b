import { BlockList, isIP } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { Problem } from '../base/problem.ts';
import { parentProxyUnusable } from '../messages/network.ts';
import { familyOf } from './addresses.ts';
import { type Destination, parseDestination } from './destination.ts';

/** Describes the person's own proxy, which the gate goes through in turn. */
export interface ParentProxy extends Destination {
  readonly tls: boolean;
  /** Lists names and values in turn. They hold the password, so they go to this proxy and nowhere else. */
  readonly headers: readonly string[];
}

type Environment = Readonly<Record<string, string | undefined>>;

/** Finds the proxy that `environment` names for `destination`. An unusable one throws: we never go around it. */
export function parentProxyFor(
  destination: Destination,
  scheme: 'http' | 'https',
  environment: Environment,
): ParentProxy | undefined {
  const names = [`${scheme}_proxy`, 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  const variable = names.find((name) => environment[name]);
  const exceptions = (environment.no_proxy || environment.NO_PROXY || '').split(/[\s,]+/);
  if (!variable || exceptions.some((exception) => covers(exception, destination))) return undefined;

  const value = environment[variable] ?? '';
  const written = value.includes('://') ? value : `http://${value}`;
  const url = /^https?:/i.test(written) && URL.canParse(written) ? new URL(written) : undefined;
  const tls = url?.protocol === 'https:';
  const address = url && parseDestination(url.host, tls ? 443 : 80);
  if (!address) throw new Problem('unreachable', parentProxyUnusable(variable));
  const login = `${percentDecode(url.username)}:${percentDecode(url.password)}`;
  return { ...address, tls, headers: login === ':' ? [] : ['Proxy-Authorization', basicAuthorization(login)] };
}

export const basicAuthorization = (login: string): string => `Basic ${Buffer.from(login).toString('base64')}`;

/** Tests one entry of NO_PROXY: `*`, a subnet, or an address or a name (with its subdomains) and perhaps a port. */
function covers(exception: string, { host, port }: Destination): boolean {
  if (exception === '*') return true;
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(exception) ?? [];
  if (isIP(network)) {
    const subnet = new BlockList();
    if (Number(bits) <= (isIP(network) === 4 ? 32 : 128)) subnet.addSubnet(network, Number(bits), familyOf(network));
    return subnet.check(host, familyOf(host));
  }
  const listed = parseDestination(isIP(exception) === 6 ? `[${exception}]` : exception.replace(/^\*?\./, ''), port);
  return listed?.port === port && (host === listed.host || host.endsWith(`.${listed.host}`));
}
