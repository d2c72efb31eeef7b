import { domainToASCII } from 'node:url';

/** Names a host in one spelling: lower-case ASCII with no trailing dot, or an IP address with no brackets. */
export interface Destination {
  readonly host: string;
  readonly port: number;
}

const AUTHORITY = /^(\[[\da-f:.]+\]|[^\s:@/\\?#%[\]]+)(?::(\d{1,5}))?$/i;
const NAME = /^(?=.{1,253}$)[\w-]{1,63}(\.[\w-]{1,63})*$/;

/** Reads `host:port`. Each spelling of a host gives the same result, and a malformed one gives none. */
export function parseDestination(authority: string, defaultPort?: number): Destination | undefined {
  const [, written = '', digits] = AUTHORITY.exec(authority) ?? [];
  const port = Number(digits ?? defaultPort);
  const host = domainToASCII(written).replace(/\.$/, '');
  // A few odd names turn into ASCII that is itself not valid.
  if (!isPort(port) || domainToASCII(host) !== host) return undefined;
  if (host.startsWith('[')) return { host: host.slice(1, -1), port };
  return NAME.test(host) ? { host, port } : undefined;
}

export const isLoopback = (host: string) => /^(localhost|127(\.\d+){3}|::1|\[::1\])$/.test(host);

export const isPort = (port: number): boolean => Number.isInteger(port) && port >= 1 && port <= 65535;

export function authorityOf({ host, port }: Destination, defaultPort?: number): string {
  return `${host.includes(':') ? `[${host}]` : host}${port === defaultPort ? '' : `:${port}`}`;
}
