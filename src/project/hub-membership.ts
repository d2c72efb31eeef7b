import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../base/problem.ts';
import { replaceFile } from '../files/replace.ts';
import * as say from '../messages/hub-link.ts';
import { isLoopback } from '../network/destination.ts';
import { stateHome } from './location.ts';

/** Names the hub that this machine has joined, for all of its projects. */
export interface Membership {
  /** Holds an origin, with no slash at its end. */
  readonly url: string;
  readonly token: string;
}

// No tool and no confined command can read the state folder.
const membershipFile = () => join(stateHome(), 'hub.json');

/** Tells whether what travels to this address is encrypted, or stays on the machine. */
export const isProtected = ({ protocol, hostname }: URL) =>
  protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));

export function hubOrigin(given: string): string {
  const url = attempt(() => new URL(given));
  if (!url || !isProtected(url) || url.href !== `${url.origin}/`) throw say.badHubUrl();
  return url.origin;
}

export function checkedMembership(url: string, token: string | undefined): Membership {
  const origin = hubOrigin(url);
  if (!token || !/^duckgate_[\w-]{43}$/.test(token)) throw say.badHubToken();
  return { url: origin, token };
}

export const hasJoinedHub = () => Boolean(process.env.DUCKGATE_HUB) || existsSync(membershipFile());

/** Returns the hub that the environment names, or else the saved one. Throws a `Problem` if it cannot be used. */
export function hubMembership(): Membership | undefined {
  const { DUCKGATE_HUB, DUCKGATE_HUB_TOKEN } = process.env;
  return DUCKGATE_HUB ? checkedMembership(DUCKGATE_HUB, DUCKGATE_HUB_TOKEN?.trim()) : savedMembership();
}

/** Reads which hub this machine has joined, if any. */
export function savedMembership(): Membership | undefined {
  const file = membershipFile();
  if (!existsSync(file)) return undefined;
  try {
    const { url, token } = JSON.parse(readFileSync(file, 'utf8'));
    return checkedMembership(url, token);
  } catch {
    throw say.badMembership(file);
  }
}

export function saveMembership(membership: Membership): void {
  mkdirSync(stateHome(), { recursive: true, mode: 0o700 });
  replaceFile(membershipFile(), JSON.stringify(membership), 0o600);
}

/** Returns whether there was one. */
export function deleteMembership(): boolean {
  const wasThere = existsSync(membershipFile());
  rmSync(membershipFile(), { force: true });
  return wasThere;
}
