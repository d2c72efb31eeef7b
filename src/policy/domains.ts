import { domainToASCII } from 'node:url';
import { Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { badDomain, DOMAIN_FIXES } from '../messages/policy.ts';

// An item of `domains` is kept in one spelling: `[*.]host[:port]`, with the host as the proxy spells it.

const WEB_PORTS = [80, 443];
const PARTS = /^(\*\.)?(\[[^\]]*\]|[^:]*)(?::(.*))?$/s;
const NAME = /^(?=.{1,253}$)[\w-]{1,63}(\.[\w-]{1,63})*$/;
const ADDRESS = /^\[|^[\d.]+$/;
const LOOPBACK = /(^|\.)localhost$|^(127|0)(\.\d+){3}$|^\[::1?\]$/;

function partsOf(domain: string) {
  const [, star, host = '', port] = PARTS.exec(domain) ?? [];
  return { wildcard: star !== undefined, host, port };
}

const portsOf = ({ port }: { port?: string }) => (port === undefined ? WEB_PORTS : [Number(port)]);

export const isPort = (written: string) => /^[1-9]\d{0,4}$/.test(written) && Number(written) <= 65535;

/** Returns the one spelling of what a person wrote, or throws `bad_pattern` with the fix. */
export function canonicalDomain(written: string): string {
  const mistake = (fix: Text) => new Problem('bad_pattern', badDomain(written, fix));
  const [, authority] = /^(?:\w+:\/\/)?(?:[^/]*@)?([^/?#]*)/.exec(written) ?? [];
  if (authority !== written) throw mistake(DOMAIN_FIXES.url(canonicalDomain(authority ?? '')));
  if (/[\s,]/.test(written)) throw mistake(DOMAIN_FIXES.several);
  if (/^\*(:|$)/.test(written)) throw mistake(DOMAIN_FIXES.everything);
  if (/^\.\w/.test(written)) throw mistake(DOMAIN_FIXES.leadingDot(`*${written}`));

  const isBareIPv6 = /^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(written);
  const { wildcard, host: name, port } = partsOf(isBareIPv6 ? `[${written}]` : written);
  const host = /[%\\]/.test(name) ? '' : domainToASCII(name).replace(/\.$/, '');
  if (LOOPBACK.test(host)) throw mistake(DOMAIN_FIXES.loopback(port));
  if (name.includes('*') || (wildcard && ADDRESS.test(host))) throw mistake(DOMAIN_FIXES.star);
  if (!NAME.test(host) && !host.startsWith('[')) throw mistake(DOMAIN_FIXES.name);
  if (wildcard && !host.includes('.')) throw mistake(DOMAIN_FIXES.topLevel(host));
  if (port !== undefined && !isPort(port)) throw mistake(DOMAIN_FIXES.port);
  return `${wildcard ? '*.' : ''}${host}${port === undefined ? '' : `:${port}`}`;
}

/** Tests whether `domains` cover a canonical host, and whether only a wildcard does, which bars private addresses. */
export function matchDomain(domains: readonly string[], host: string, port: number): false | { wildcard: boolean } {
  const matching = domains.map(partsOf).filter((domain) => {
    if (!portsOf(domain).includes(port)) return false;
    return domain.wildcard ? host.endsWith(`.${domain.host}`) : domain.host === host || domain.host === `[${host}]`;
  });
  return matching.length > 0 && { wildcard: matching.every(({ wildcard }) => wildcard) };
}

/** Tests whether `domains` allow all that `domain` does. A wildcard never covers an exact name, which reaches further. */
export function coversDomain(domains: readonly string[], domain: string): boolean {
  const parts = partsOf(domain);
  // Only another wildcard can match a name that starts with `*`.
  const host = parts.wildcard ? `*.${parts.host}` : parts.host;
  return portsOf(parts).every((port) => {
    const match = matchDomain(domains, host, port);
    return match && match.wildcard === parts.wildcard;
  });
}

/** Spells this host and port as `domains` would. */
export function domainFor(host: string, port: number): string {
  return `${host.includes(':') ? `[${host}]` : host}${WEB_PORTS.includes(port) ? '' : `:${port}`}`;
}
