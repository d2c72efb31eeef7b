import { on, once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Problem } from '../../base/problem.ts';
import * as words from '../../messages/login.ts';
import type { Handler } from '../../terminal/command.ts';
import { causeOf, hasOwnKey } from '../../upstream/endpoint.ts';
import { type Login, LoginFile } from '../../upstream/logins.ts';
import { logIn, revoke } from '../../upstream/oauth.ts';
import { Redactor } from '../../upstream/redactor.ts';

const PATIENCE = 5 * 60_000;

/** Waits for the browser. Any page can call this port, so only a request that knows `state` counts. */
async function callbackTo(listener: Server, state: string, page: string): Promise<URLSearchParams> {
  const signal = AbortSignal.timeout(PATIENCE);
  try {
    for await (const event of on(listener, 'request', { signal })) {
      const [{ url = '' }, response] = event as [IncomingMessage, ServerResponse];
      const query = new URLSearchParams(url.replace(/^[^?]*/, ''));
      const isOurs = query.get('state') === state;
      response.writeHead(isOurs ? 200 : 404, { 'content-type': 'text/plain; charset=utf-8' }).end(isOurs ? page : '');
      if (isOurs) return query;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  throw new Problem('login_failed', words.nobodyCame);
}

export const login: Handler<{ scope?: string; clientId?: string; port?: string }> = async (invocation) => {
  const { args, options, project, language, say } = invocation;
  const [name = ''] = args;
  const servers = Object.entries(project.policies().accepted.data.servers ?? {}).filter(([, { url }]) => url);
  const known = servers.map(([each]) => each);
  const endpoint = new Map(servers).get(name);
  if (!endpoint) throw new Problem('login_failed', words.noSuchServer(name, known));
  if (hasOwnKey(endpoint)) throw new Problem('login_failed', words.hasOwnKey(name));

  const listener = createServer();
  try {
    await once(listener.listen(Number(options.port ?? 0), '127.0.0.1'), 'listening');
    const { clientId, scope } = options;
    const made = await logIn(endpoint, {
      redirectUrl: `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`,
      scope,
      client: clientId ? { client_id: clientId, client_secret: process.env.DUCKGATE_CLIENT_SECRET } : undefined,
      visit(url, state) {
        say(words.openInBrowser(name, url.href));
        return callbackTo(listener, state, words.backToTerminal[language]);
      },
    });
    await new LoginFile(project.store.folder, name).update(async () => made);
    say(words.loggedIn(name, made.tokens.refresh_token !== undefined));
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem('login_failed', words.loginFailed(name, new Redactor(endpoint).diagnosis(causeOf(error))));
  } finally {
    listener.close().closeAllConnections();
  }
};

/** It needs no policy: the server may have been taken out of it already. */
export const logout: Handler = async ({ args: [name = ''], project, say }) => {
  const file = new LoginFile(project.store.folder, name);
  let ended: Login | undefined;
  await file.update(async (current) => {
    ended = current;
    return undefined;
  });
  say(ended ? words.loggedOut(name, await revoke(ended)) : words.notLoggedIn(name));
};
