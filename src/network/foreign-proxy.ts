import type { LookupAddress } from 'node:dns';
import { isIP, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { errorMessage, Problem } from '../base/problem.ts';
import { ownAddress, unreachable } from '../messages/network.ts';
import { checkedAddresses, checkHost } from './addresses.ts';
import { authorityOf, parseDestination } from './destination.ts';
import { parentProxyFor } from './parent-proxy.ts';
import type { ProxyOptions } from './proxy.ts';

/** Refuses a name that leads only to this machine, as sandbox-runtime would without telling us. */
function checkNotOwn(host: string, addresses: readonly LookupAddress[]): void {
  const own = Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
  if (addresses.every(({ address }) => own.includes(address))) throw new Problem('address_local', ownAddress(host));
}

/** Makes our proxy's checks for another, which only asks yes or no, and then looks the name up again by itself. */
export async function mayConnect(options: ProxyOptions, given: string, port: number): Promise<boolean> {
  const destination = parseDestination(`${isIPv6(given) ? `[${given}]` : given}:${port}`);
  const allowance = destination && (await options.judge(destination.host, port));
  if (!allowance) return false;
  try {
    checkHost(destination.host, allowance);
    const parent = parentProxyFor(destination, port === 80 ? 'http' : 'https', process.env);
    if (!parent && !isIP(destination.host))
      checkNotOwn(destination.host, await checkedAddresses(destination.host, allowance));
    return true;
  } catch (error) {
    const failure = () => new Problem('unreachable', unreachable(authorityOf(destination), errorMessage(error)));
    options.onRefused(destination.host, port, error instanceof Problem ? error : failure());
    return false;
  }
}
