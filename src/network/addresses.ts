import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';
import { Problem } from '../base/problem.ts';
import { localAddress, privateAddress } from '../messages/network.ts';

/** Says how a host was allowed: by its own name, or by a pattern such as `*.example.com`. */
export interface Allowance {
  readonly wildcard: boolean;
}

export const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function ranges(...subnets: string[]): BlockList {
  const list = new BlockList();
  for (const subnet of subnets) {
    const [address = '', bits] = subnet.split('/');
    list.addSubnet(address, Number(bits), familyOf(address));
    // BlockList knows the IPv4-mapped form by itself, but not the one that a NAT64 gateway translates.
    if (isIP(address) === 4) list.addSubnet(`64:ff9b::${address}`, 96 + Number(bits), 'ipv6');
  }
  return list;
}

// These are loopback, unspecified and link-local. `::/96` holds `::`, `::1` and the obsolete IPv4-compatible addresses.
const LOCAL = ranges('127.0.0.0/8', '0.0.0.0/8', '169.254.0.0/16', '::/96', 'fe80::/10');
// These are private networks, carrier-grade NAT (which VPNs use), and what else the internet does not route.
const PRIVATE = ranges(
  ...['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', '192.0.0.0/24', '198.18.0.0/15', '224.0.0.0/3'],
  ...['fc00::/7', 'fec0::/10', 'ff00::/8', '64:ff9b:1::/48', '2002::/16'],
);

/** Throws a `Problem` unless a command may be connected to `address`, which `host` stands for. */
export function checkAddress(host: string, address: string, { wildcard }: Allowance): void {
  const plain = address.replace(/%.*/, '');
  if (!isIP(plain) || LOCAL.check(plain, familyOf(plain))) {
    throw new Problem('address_local', localAddress(host, address));
  }
  if (wildcard && PRIVATE.check(plain, familyOf(plain))) {
    throw new Problem('address_private', privateAddress(host, address));
  }
}

/** Makes the same check, as far as it can be made with no lookup. */
export function checkHost(host: string, allowance: Allowance): void {
  if (isIP(host)) checkAddress(host, host, allowance);
  if (/(^|\.)localhost$/.test(host)) checkAddress(host, '127.0.0.1', allowance);
}

/** Looks `host` up. One forbidden address among its answers refuses it. */
export async function checkedAddresses(host: string, allowance: Allowance): Promise<LookupAddress[]> {
  const addresses = await lookup(host, { all: true });
  for (const { address } of addresses) checkAddress(host, address, allowance);
  return addresses;
}
