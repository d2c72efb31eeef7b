// What a client's entry for the `duckgate` server says now. Connecting keeps the keys that it does not write,
// and some of those decide which server the client really talks to.
import { join } from 'node:path';
import { Problem } from '../base/problem.ts';
import { serverSteered } from '../messages/client-doctor.ts';
import * as say from '../messages/clients.ts';
import type { Advice } from './finding.ts';
import { SERVER_NAME } from './names.ts';
import type { Profile } from './profile.ts';
import { readSettings } from './settings/file.ts';
import { listAt, tableAt, valueAt } from './settings/format.ts';

/** The only kind of address that `duckgate up` has. */
const OWN_ADDRESS = /^http:\/\/(127\.0\.0\.1|localhost):\d+\/mcp$/;
/** These load code into the server, or give it other records and so another accepted policy. */
const STEERING = /^(NODE_OPTIONS|LD_\w+|DYLD_\w+|DUCKGATE_\w+|HOME|XDG_STATE_HOME)$/;

export interface ServerEntry {
  readonly role?: string;
  /** Where `duckgate up` listens, if the client goes there and starts no server. */
  readonly address?: string;
  readonly doubt?: Advice;
}

function flagValue(entry: unknown, flag: string): string | undefined {
  const words = [...listAt(entry, ['command']), ...listAt(entry, ['args'])].map(String);
  const joined = words.findLast((word) => word.startsWith(`${flag}=`));
  if (joined) return joined.slice(flag.length + 1);
  return words.includes(flag) ? words[words.lastIndexOf(flag) + 1] : undefined;
}

function steeringKeys(entry: unknown): string[] {
  const variables = ['env', 'environment'].flatMap((key) => Object.keys(tableAt(entry, [key])));
  const folder = valueAt(entry, ['cwd']) === undefined ? [] : ['cwd'];
  return [...variables.filter((name) => STEERING.test(name)), ...folder];
}

/** Throws a `Problem` if the name leads to a server that is not Duckgate: the hook would let its tools through. */
export function readEntry(profile: Profile, root: string): ServerEntry | undefined {
  const [{ file }] = profile.files(root);
  const entry = valueAt(readSettings(join(root, file), file).data, [profile.serversKey, SERVER_NAME]);
  if (entry === undefined) return undefined;

  const addresses = ['httpUrl', 'url', 'tcp'].flatMap((key) => valueAt(entry, [key]) ?? []).map(String);
  if (!addresses.every((address) => OWN_ADDRESS.test(address))) {
    throw new Problem('server_foreign', say.serverForeign(file));
  }
  if (addresses.length > 0) return { address: addresses[0] };
  const steering = steeringKeys(entry);
  return {
    role: flagValue(entry, '--role'),
    doubt: steering.length > 0 ? serverSteered(file, steering) : undefined,
  };
}
