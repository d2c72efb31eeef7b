import { randomUUID } from 'node:crypto';
import {
  assertSecureTokenEndpoint,
  auth,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  OAuthError,
  OAuthErrorCode,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { attempt, Problem } from '../base/problem.ts';
import * as say from '../messages/login.ts';
import { fetchOut } from '../network/way-out.ts';
import { type Endpoint, expand, expandAll } from './endpoint.ts';
import type { Login } from './logins.ts';

// This file signs in to an MCP server. The SDK does discovery, registration, PKCE and issuer and resource checks.

const PATIENCE = 8000;
const ENDED: readonly string[] = [
  OAuthErrorCode.InvalidGrant,
  OAuthErrorCode.InvalidClient,
  OAuthErrorCode.UnauthorizedClient,
];

const fetchFn: FetchLike = (url, init) => fetchOut(url, { ...init, signal: AbortSignal.timeout(PATIENCE) });

/** Refuses any address but HTTPS, or HTTP on loopback. */
function requireSecure(url: URL): void {
  if (!/^https?:$/.test(url.protocol) || !attempt(() => assertSecureTokenEndpoint(url)))
    throw new Problem('login_failed', say.insecure(`${url.protocol}//${url.host}`));
}

export interface LoginOptions {
  readonly redirectUrl: string;
  readonly scope?: string;
  /** Names the client, for a provider that does not let clients register themselves. */
  readonly client?: Login['client'];
  /** Sends the person to `url`, and gives the query that their browser comes back with. */
  visit(url: URL, state: string): Promise<URLSearchParams>;
}

/** Learns where to log in, and for which scopes. A server says so when it turns a request away. */
async function challengeOf(serverUrl: URL, { headers }: Endpoint) {
  const response = await fetchFn(serverUrl, {
    method: 'POST',
    redirect: 'manual',
    headers: {
      ...expandAll(headers),
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

/** Logs in. Nothing is stored here, so a login that fails leaves an earlier one as it was. */
export async function logIn(endpoint: Endpoint, options: LoginOptions): Promise<Login> {
  const { redirectUrl, visit } = options;
  const serverUrl = new URL(expand(endpoint.url ?? ''));
  requireSecure(serverUrl);
  const state = randomUUID();
  const held: { -readonly [Key in keyof Login]?: Login[Key] } = { client: options.client };
  let verifier = '';
  let answer = new URLSearchParams();
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: 'Duckgate',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'none',
    },
    state: () => state,
    clientInformation: () => held.client,
    saveClientInformation: (client) => void Object.assign(held, { client }),
    tokens: () => undefined,
    saveTokens: (tokens) => void Object.assign(held, { tokens }),
    discoveryState: () => held.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(held, { discovery }),
    saveResourceUrl: (resource) => void Object.assign(held, { resource }),
    codeVerifier: () => verifier,
    saveCodeVerifier(next) {
      verifier = next;
    },
    async redirectToAuthorization(url) {
      requireSecure(url);
      answer = await visit(url, state);
    },
  };

  const { resourceMetadataUrl, scope } = await challengeOf(serverUrl, endpoint);
  const flow = { serverUrl, resourceMetadataUrl, scope: options.scope ?? scope, fetchFn };
  await auth(provider, flow);
  const authorizationCode = answer.get('code');
  if (!authorizationCode) throw new Error([answer.get('error'), answer.get('error_description')].join(' '));
  await auth(provider, { ...flow, authorizationCode, iss: answer.get('iss') ?? undefined });
  const { discovery, client, tokens, resource } = held;
  if (!discovery || !client || !tokens) throw new Error('no token was issued');
  return { url: serverUrl.href, resource, discovery, client, tokens };
}

/** Renews a login, or returns nothing if it has ended. A passing fault is thrown, and costs no login. */
export async function renewed(login: Login): Promise<Login | undefined> {
  const { discovery, client, resource, tokens } = login;
  if (!tokens.refresh_token) return undefined;
  try {
    const next = await refreshAuthorization(discovery.authorizationServerUrl, {
      metadata: discovery.authorizationServerMetadata,
      clientInformation: client,
      refreshToken: tokens.refresh_token,
      resource,
      fetchFn,
    });
    // A provider need not repeat scopes that have not changed.
    return { ...login, tokens: { scope: tokens.scope, ...next } };
  } catch (error) {
    if (error instanceof OAuthError && ENDED.includes(error.code)) return undefined;
    throw error;
  }
}

/** Asks the provider to end the login (RFC 7009). False, if it offers no way or did not confirm it. */
export async function revoke({ discovery, client, tokens }: Login): Promise<boolean> {
  const { revocation_endpoint: url } = (discovery.authorizationServerMetadata ?? {}) as {
    revocation_endpoint?: string;
  };
  const { client_id, client_secret } = client;
  const token = tokens.refresh_token ?? tokens.access_token;
  const body = new URLSearchParams({ token, client_id, ...(client_secret && { client_secret }) });
  try {
    return (await fetchFn(assertSecureTokenEndpoint(url ?? ''), { method: 'POST', redirect: 'error', body })).ok;
  } catch {
    return false;
  }
}
