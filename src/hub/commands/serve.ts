import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { attempt, errorMessage } from '../../base/problem.ts';
import * as words from '../../messages/hub-commands.ts';
import { isLoopback } from '../../network/destination.ts';
import { hubOrigin, isProtected } from '../../project/hub-membership.ts';
import { claimPort } from '../../store/own-ports.ts';
import { parsePort, stopSignal } from '../../terminal/serving.ts';
import { type HubOptions, startHub } from '../server/server.ts';
import { hubFolder, report, withDatabase } from './database.ts';

const USUAL_PORT = 8470;

type Flags = Partial<
  Record<'port' | 'listen' | 'publicUrl' | 'tlsCert' | 'tlsKey' | 'oidcIssuer' | 'oidcClient', string>
>;

function tlsOf({ tlsCert, tlsKey }: Flags): HubOptions['tls'] {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (!tlsCert) throw words.goTogether('--tls-key', '--tls-cert');
  if (!tlsKey) throw words.goTogether('--tls-cert', '--tls-key');
  try {
    return { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) };
  } catch (error) {
    throw words.cannotReadTls(errorMessage(error));
  }
}

function providerOf({ oidcIssuer, oidcClient }: Flags): HubOptions['provider'] {
  if (oidcIssuer === undefined && oidcClient === undefined) return undefined;
  if (!oidcIssuer) throw words.goTogether('--oidc-client', '--oidc-issuer');
  if (!oidcClient) throw words.goTogether('--oidc-issuer', '--oidc-client');
  const issuer = attempt(() => new URL(oidcIssuer));
  if (!issuer || !isProtected(issuer)) throw words.badIssuer();
  return { issuer, client: oidcClient, secret: process.env.DUCKGATE_OIDC_SECRET || undefined };
}

function optionsOf(flags: Flags): HubOptions {
  const { listen: host = '127.0.0.1' } = flags;
  const tls = tlsOf(flags);
  const publicUrl = flags.publicUrl === undefined ? undefined : hubOrigin(flags.publicUrl);
  if (!isLoopback(host) && !tls && !publicUrl?.startsWith('https:')) throw words.needsTls(host);
  return { host, port: parsePort(flags.port) ?? USUAL_PORT, tls, publicUrl, provider: providerOf(flags), report };
}

export const serve = withDatabase<Flags>(async (database, { options, say, json }) => {
  const stopped = once(stopSignal(), 'abort');
  const { url, listening, close } = await startHub(database, optionsOf(options));
  // So that no confined command is forwarded to it. A replica with no state folder has no such commands beside it.
  const releasePort = attempt(() => claimPort(hubFolder(), Number(new URL(listening).port)));
  if (options.json) json({ url, listening });
  else say(words.hubIsUp(url));
  await stopped;
  await close();
  releasePort?.();
});
