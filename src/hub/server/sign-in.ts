import { Hono } from 'hono';
import * as oidc from 'openid-client';
import { z } from 'zod';
import { sha256 } from '../../base/ids.ts';
import { errorMessage, Problem } from '../../base/problem.ts';
import * as say from '../../messages/hub.ts';
import { fetchOut } from '../../network/way-out.ts';
import { quoteWord } from '../../shell/quote.ts';
import type { HubDatabase } from '../../store/hub/database.ts';
import { claimPerson, findPerson } from '../../store/hub/members.ts';
import { bodyOf, parse } from '../../web/api/input.ts';
import { atMost } from './refusals.ts';
import { type CountAttempt, checkedName, type HubEnvironment, issueToken } from './tokens.ts';

const SESSION_LASTS = 7 * 86_400_000;
const PATIENCE_SECONDS = 10;

export interface Provider {
  readonly issuer: URL;
  readonly client: string;
  readonly secret?: string;
}

export const SIGNED_IN_PATH = '/signed-in';

const returned = z.object({ search: z.string().startsWith('?'), verifier: z.string().min(43).max(128) });

/** The tab keeps one secret, and these follow from it. So any replica can finish a sign-in, and no cookie is needed. */
const checksOf = (verifier: string) => ({ state: sha256(`state ${verifier}`), nonce: sha256(`nonce ${verifier}`) });

function discover({ issuer, client, secret }: Provider): Promise<oidc.Configuration> {
  // Plain HTTP has been checked to be on loopback.
  const execute = issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : [];
  return oidc.discovery(issuer, client, secret, undefined, {
    execute,
    timeout: PATIENCE_SECONDS,
    [oidc.customFetch]: fetchOut as oidc.CustomFetch,
  });
}

/** Some providers give the word for the value. */
const isTrue = (claim: unknown) => ['true', '1'].includes(String(claim).toLowerCase());

/** Who has signed in, and the way to get their address, which gives none unless the provider vouches for it. */
async function signedInAt(configuration: oidc.Configuration, url: URL, verifier: string) {
  const { state, nonce } = checksOf(verifier);
  const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
  const tokens = await oidc.authorizationCodeGrant(configuration, url, checks);
  // Expecting a nonce makes the library insist on an ID token.
  const claims = tokens.claims() as oidc.IDToken;

  async function verifiedEmail(): Promise<string | undefined> {
    // Microsoft Entra has a claim of its own for this, and Okta gives the usual one only in userinfo.
    const verdict = claims.email_verified ?? claims.xms_edov;
    const isKnown = (claims.email && verdict !== undefined) || !configuration.serverMetadata().userinfo_endpoint;
    const { email, email_verified: isVerified } = isKnown
      ? { email: claims.email, email_verified: verdict }
      : await oidc.fetchUserInfo(configuration, tokens.access_token, claims.sub);
    return isTrue(isVerified) && typeof email === 'string' && email.includes('@') ? email : undefined;
  }
  return { account: `${claims.iss}#${claims.sub}`, verifiedEmail };
}

function refuseSignIn(error: unknown): never {
  const cause = error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError;
  throw new Problem('wrong_key', say.signInFailed(cause ? error.error.slice(0, 100) : errorMessage(error)));
}

/** An address can change, or pass to someone else, so it names a person only at their first sign-in. */
async function nameAtFirstSignIn(database: HubDatabase, account: string, email: string | undefined): Promise<string> {
  if (!email) throw new Problem('not_allowed', say.emailUnverified(quoteWord(account)));
  const name = checkedName(email);
  await claimPerson(database, name, account);
  const person = await findPerson(database, 'name', name);
  if (!person) throw new Problem('not_allowed', say.notListed(name, quoteWord(name)));
  if (person.account !== account)
    throw new Problem('not_allowed', say.otherAccount(quoteWord(name), quoteWord(account)));
  return name;
}

interface Options {
  readonly provider: Provider | undefined;
  readonly origin: string;
  readonly countAttempt: CountAttempt;
}

/** OpenID Connect's code flow, with PKCE. It ends in a token like any other, which expires. */
export function signInRoutes(database: HubDatabase, { provider, origin, countAttempt }: Options) {
  const returnUrl = `${origin}${SIGNED_IN_PATH}`;
  let discovered: oidc.Configuration | undefined;

  /** Not at the start: tokens keep working while the provider is down. */
  async function configuration(): Promise<oidc.Configuration> {
    if (!provider) throw new Problem('not_found', say.noProvider);
    discovered ??= await discover(provider).catch((error) => {
      throw new Problem('unreachable', say.providerUnreachable(provider.issuer.host, errorMessage(error)));
    });
    return discovered;
  }

  return new Hono<HubEnvironment>()
    .get('/', (context) => context.json({ provider: provider?.issuer.host ?? null }))
    .post('/start', async (context) => {
      countAttempt(context);
      const verifier = oidc.randomPKCECodeVerifier();
      const url = oidc.buildAuthorizationUrl(await configuration(), {
        ...checksOf(verifier),
        redirect_uri: returnUrl,
        scope: 'openid email',
        code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      });
      return context.json({ url, verifier });
    })
    .post('/finish', atMost(16 * 1024), async (context) => {
      countAttempt(context);
      const { search, verifier } = parse(returned, await bodyOf(context));
      const url = new URL(returnUrl + search);
      const { account, verifiedEmail } = await signedInAt(await configuration(), url, verifier).catch(refuseSignIn);
      const name =
        (await findPerson(database, 'account', account))?.name ??
        (await nameAtFirstSignIn(database, account, await verifiedEmail().catch(refuseSignIn)));
      const token = await issueToken(database, { kind: 'person', name, label: provider?.issuer.host }, SESSION_LASTS);
      return context.json({ token });
    });
}
