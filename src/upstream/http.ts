import { setTimeout as pause } from 'node:timers/promises';
import { extractWWWAuthenticateParams, type FetchLike } from '@modelcontextprotocol/client';
import { Problem } from '../base/problem.ts';
import { retryAfterOf } from '../base/retry-after.ts';
import { loginNeeded, scopeNeeded } from '../messages/login.ts';
import * as say from '../messages/upstream.ts';
import { fetchOut } from '../network/way-out.ts';
import { type Endpoint, expand, hasOwnKey } from './endpoint.ts';
import { type Login, LoginFile } from './logins.ts';
import { renewed } from './oauth.ts';
import type { Redactor } from './redactor.ts';

const USUAL_WAIT = 2000;
const LONGEST_WAIT = 5000;
const LONGEST_SILENCE = 60 * 60_000;

interface Server {
  readonly name: string;
  readonly endpoint: Endpoint;
  readonly redactor: Redactor;
}

/**
 * Makes the `fetch` for all sessions of one HTTP server. It adds the person's login, and turns each reply that refuses a
 * request outright into a `Problem`: then nothing was carried out, and a new session would not help.
 */
export function serverFetch({ name, endpoint, redactor }: Server, stateFolder: string): FetchLike {
  const file = new LoginFile(stateFolder, name);
  const usesLogin = !hasOwnKey(endpoint);
  let quietUntil = 0;

  function usable(login: Login | undefined): Login | undefined {
    if (!usesLogin || login?.url !== new URL(expand(endpoint.url ?? '')).href) return undefined;
    const { tokens, client } = login;
    redactor.add([tokens.access_token, tokens.refresh_token ?? '', client.client_secret ?? '']);
    return login;
  }

  /** Renews the login, unless another call or process has done so meanwhile. */
  const renew = (rejected: Login) =>
    file.update(async (now) => (now?.tokens.access_token === rejected.tokens.access_token ? renewed(now) : now));

  function send(url: string | URL, init: RequestInit | undefined, login: Login | undefined): Promise<Response> {
    const headers = new Headers(init?.headers);
    if (login) headers.set('authorization', `Bearer ${login.tokens.access_token}`);
    // A redirect would take the headers, and the arguments, to a place that the policy does not name.
    return fetchOut(url, { ...init, headers, redirect: 'manual' });
  }

  async function sendAsThePerson(url: string | URL, init: RequestInit | undefined): Promise<Response> {
    const login = usable(file.read());
    const response = await send(url, init, login);
    if (response.status !== 401 || !login) return response;
    await response.body?.cancel();
    const next = usable(await renew(login));
    return next ? send(url, init, next) : response;
  }

  function redirectTarget(url: string | URL, location: string): string {
    const { origin, pathname } = new URL(location, url);
    // Where a variable gives part of the address, the path may be a secret.
    return endpoint.url?.includes('${') && !(origin + pathname).startsWith(String(url)) ? origin : origin + pathname;
  }

  function refusalIn(url: string | URL, response: Response): Problem | undefined {
    const { status, headers } = response;
    const location = headers.get('location');
    if (status >= 300 && status < 400 && location)
      return new Problem('upstream_failed', say.redirected(name, redactor.diagnosis(redirectTarget(url, location))));
    if (status === 401)
      return usesLogin
        ? new Problem('login_needed', loginNeeded(name))
        : new Problem('upstream_failed', say.keyRefused(name));
    if (status !== 403 || !usesLogin) return undefined;
    const { error, scope } = extractWWWAuthenticateParams(response);
    if (error !== 'insufficient_scope') return undefined;
    // The scopes become part of a command that the person is asked to run.
    const scopes = `${usable(file.read())?.tokens.scope ?? ''} ${scope ?? ''}`.split(' ');
    const plain = new Set(scopes.filter((each) => /^[\w:./-]{1,200}$/.test(each)));
    return new Problem('login_needed', scopeNeeded(name, redactor.diagnosis([...plain].join(' '))));
  }

  return async (url, init) => {
    for (let tries = 0; ; tries++) {
      const wait = quietUntil - performance.now();
      if (wait > LONGEST_WAIT || tries > 1)
        throw new Problem('rate_limited', say.busy(name, Math.max(1, Math.ceil(wait / 1000))));
      if (wait > 0) await pause(wait, undefined, { signal: init?.signal ?? undefined });
      const response = await sendAsThePerson(url, init);
      const refusal = refusalIn(url, response);
      if (!refusal && response.status !== 429) return response;
      await response.body?.cancel();
      if (refusal) throw refusal;
      const asked = retryAfterOf(response.headers.get('retry-after')) ?? USUAL_WAIT;
      quietUntil = performance.now() + Math.min(asked, LONGEST_SILENCE);
    }
  };
}
