import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';

export const CLIENT = { id: 'hub', secret: 'a-secret-for-the-test' };

/**
 * A real OpenID provider on loopback. Its login page takes any address, and calls it verified unless it starts with
 * `unverified`. It serves once `admit` has told it the hub's address.
 */
export async function startProvider() {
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
      claims: { email: ['email', 'email_verified'] },
      cookies: { keys: ['test'] },
      jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      features: { devInteractions: { enabled: false } },
      pkce: { required: () => true },
      findAccount: (_context, sub) => ({
        accountId: sub,
        claims: () => ({ sub, email: sub, email_verified: !sub.startsWith('unverified') }),
      }),
    });
    const handle = provider.callback();
    server.on('request', async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, issuer);
      if (!pathname.startsWith('/interaction/')) return handle(request, response);
      const accountId = searchParams.get('email');
      if (!accountId) return response.setHeader('content-type', 'text/html').end('<form><input name="email"></form>');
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
