import Provider from 'oidc-provider';
import { guarding, lowRisk } from './fixture.ts';
import { hostedServer, onLoopback } from './hosted.ts';

/** A project whose server `fx` takes only the tokens of a real provider, which rotates its refresh tokens. */
export async function protectedServer({ registration = true } = {}) {
  const [server, { server: listener, origin: issuer }] = await Promise.all([hostedServer(), onLoopback()]);
  const resource = server.settings.url;
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: 'known',
        client_secret: 'dummy-secret',
        application_type: 'native',
        redirect_uris: ['http://127.0.0.1/callback'],
      },
    ],
    scopes: ['openid', 'offline_access', 'tools'],
    rotateRefreshToken: true,
    features: {
      registration: { enabled: registration },
      revocation: { enabled: true },
      resourceIndicators: { getResourceServerInfo: (_context, audience) => ({ scope: 'tools', audience }) },
    },
  });
  const [issued, grants] = [[], []];
  provider.on('access_token.saved', (token) => issued.push(token));
  provider.on('grant.success', (context) => grants.push(context.oidc.params.grant_type));
  const flags = { providerIsDown: false, movedTo: undefined };
  const answer = provider.callback();
  listener.on('request', (request, response) => {
    if (flags.movedTo) response.writeHead(307, { location: flags.movedTo }).end();
    else if (flags.providerIsDown) response.writeHead(503).end();
    else answer(request, response);
  });

  server.state.interrupt = async (_method, { url, headers }) => {
    if (url.endsWith('/about')) return Response.json({ resource, authorization_servers: [issuer] });
    const token = await provider.AccessToken.find(headers.get('authorization')?.slice('Bearer '.length) ?? '');
    const challenge = `Bearer resource_metadata="${server.origin}/about", scope="tools"`;
    return token?.aud !== resource && new Response('', { status: 401, headers: { 'www-authenticate': challenge } });
  };
  const guarded = await guarding([lowRisk(['whoami'])], { server });
  return { ...guarded, issued, grants, flags, expire: () => Promise.all(issued.map((token) => token.destroy())) };
}

/** Follows redirects with cookies, and fills in the provider's two forms, or cancels. */
export async function browse(start, agrees) {
  const cookies = new Map();
  for (let [url, body] = [start, undefined]; ; ) {
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const page = await response.text();
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    const location = prompt && !agrees ? `${url}/abort` : response.headers.get('location');
    if (!location && !prompt) return page;
    [url, body] = location
      ? [new URL(location, url).href]
      : [url, new URLSearchParams({ prompt, login: 'tester', password: 'any' })];
  }
}
