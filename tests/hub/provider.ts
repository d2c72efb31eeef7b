import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';

export const CLIENT = { id: 'hub', secret: 'a-secret-for-the-test' };

const isVerified = (email) => !email.startsWith('unverified');

/** What each kind of provider says of an address, in the ID token and in userinfo. */
const SHAPES = {
  standard: (email) => ({ id_token: {}, userinfo: { email, email_verified: isVerified(email) } }),
  google: (email) => ({ id_token: { email, email_verified: isVerified(email) }, userinfo: {} }),
  cognito: (email) => ({ id_token: {}, userinfo: { email, email_verified: String(isVerified(email)) } }),
  okta: (email) => ({ id_token: { email }, userinfo: { email, email_verified: isVerified(email) } }),
  entra: (email) => ({ id_token: { email, xms_edov: isVerified(email) }, userinfo: { email } }),
  'entra with no optional claims': (email) => ({ id_token: { email }, userinfo: { email } }),
  'one that vouches for another address': (email) => ({
    id_token: { email },
    userinfo: { email: 'other@example.com', email_verified: true },
  }),
};

/**
 * A real OpenID provider on loopback. Its login page takes any `SUBJECT ADDRESS`, or one word for both, and calls the
 * address verified unless it starts with `unverified`. It serves once `admit` has told it the hub's address.
 */
export async function startProvider(shape = 'standard') {
  const addresses = new Map();
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;

  function admit(hubUrl) {
    const provider = new Provider(issuer, {
      clients: [
        {
          client_id: CLIENT.id,
          client_secret: CLIENT.secret,
          redirect_uris: [`${hubUrl}/signed-in`],
          token_endpoint_auth_method: 'client_secret_post',
        },
      ],
      claims: { email: ['email', 'email_verified', 'xms_edov'] },
      conformIdTokenClaims: false,
      cookies: { keys: ['test'] },
      jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      features: { devInteractions: { enabled: false } },
      pkce: { required: () => true },
      findAccount: (_context, sub) => ({
        accountId: sub,
        claims: (use) => ({ sub, ...SHAPES[shape](addresses.get(sub))[use] }),
      }),
    });
    const handle = provider.callback();
    server.on('request', async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, issuer);
      if (!pathname.startsWith('/interaction/')) return handle(request, response);
      const [accountId, email = accountId] = searchParams.get('email')?.split(' ') ?? [];
      if (!accountId) return response.setHeader('content-type', 'text/html').end('<form><input name="email"></form>');
      addresses.set(accountId, email);
      const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
      grant.addOIDCScope('openid email');
      await provider.interactionFinished(request, response, {
        login: { accountId },
        consent: { grantId: await grant.save() },
      });
    });
  }
  return { issuer, admit };
}
