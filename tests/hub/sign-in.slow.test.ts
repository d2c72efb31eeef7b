import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLI } from '../support/project.ts';
import { CLIENT, startProvider } from './provider.ts';
import { caller, follow, operator, personOn } from './support.ts';

async function hubWith(shape, ...listed) {
  const provider = await startProvider(shape);
  const admin = await operator({ env: { DUCKGATE_OIDC_SECRET: CLIENT.secret } });
  const { url } = await admin.serve('--oidc-issuer', provider.issuer, '--oidc-client', CLIENT.id);
  provider.admit(url);
  for (const email of listed) await admin.cli('hub', 'allow', email);
  const call = caller(url, '');

  /** Follows the provider's redirects as a browser would, and gives what the page would send. */
  async function visitProvider(email) {
    let { url: next, verifier } = (await call('sign-in/start', {})).body;
    const cookies = [];
    while (!next.startsWith(`${url}/`)) {
      const address = next.includes('/interaction/') ? `${next}?${new URLSearchParams({ email })}` : next;
      const { headers } = await fetch(address, { redirect: 'manual', headers: { cookie: cookies.join('; ') } });
      cookies.push(...headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
      next = new URL(headers.get('location'), next).href;
    }
    return { search: new URL(next).search, verifier };
  }

  /** Gives the name that the hub then knows them by, or else its refusal. */
  async function signIn(login) {
    const { body } = await call('sign-in/finish', await visitProvider(login));
    if (!body.token) return body.text.en;
    const { lines } = await follow(url, body.token, 'live');
    await expect.poll(() => lines.length).toBeGreaterThan(0);
    return lines[0].person;
  }

  /** Runs the command in a refusal, as a shell reads it. */
  const obey = (refusal, EMAIL = '') =>
    execFileSync(
      'sh',
      [
        '-c',
        /`duckgate (hub .*?)`/.exec(refusal)[1].replace('EMAIL', EMAIL).replace(/^/, '"$0" "$1" '),
        process.execPath,
        CLI,
      ],
      {
        cwd: admin.root,
        env: admin.env,
      },
    );
  return { admin, url, call, visitProvider, signIn, obey, issuer: provider.issuer };
}

test('a sign-in finishes only in the tab that began it, and only for the very address that is listed', async () => {
  const { url, call, visitProvider } = await hubWith('standard', 'kate@example.com');
  const [kate, kelvin] = [await visitProvider('Kate@example.com'), await visitProvider('\u212aate@example.com')];
  expect((await call('sign-in/finish', { ...kate, verifier: kelvin.verifier })).status).toBe(401);
  const otherState = kate.search.replace(/state=\w+/, 'state=other');
  expect((await call('sign-in/finish', { ...kate, search: otherState })).status).toBe(401);
  expect((await call('sign-in/finish', kelvin)).status).toBe(403);
  const { token } = (await call('sign-in/finish', kate)).body;
  expect(await personOn(url, token).open()).toEqual([]);
});

test.each(['google', 'cognito', 'okta', 'entra'])('%s lets in only an address that it vouches for', async (shape) => {
  const { signIn, obey } = await hubWith(shape, 'ann@example.com', 'unverified@example.com');
  expect(await signIn('00u1 Ann@example.com')).toBe('ann@example.com');
  expect(await signIn('00u2 unverified@example.com')).toContain('no verified e-mail address');
  const refusal = await signIn('00u3 eve@example.com');
  expect(refusal).toContain("eve@example.com is not on this hub's list");
  obey(refusal);
  expect(await signIn('00u3 eve@example.com')).toBe('eve@example.com');
});

test("userinfo's word for one address does not vouch for the ID token's", async () => {
  const { signIn } = await hubWith('one that vouches for another address', 'ann@example.com');
  expect(await signIn('eve ann@example.com')).toContain('other@example.com is not on');
});

test('where no address is vouched for, the command in the refusal lets that one account in', async () => {
  const { signIn, obey } = await hubWith('entra with no optional claims', 'ann@example.com');
  const login = "-Ab_$(false)'c ann@example.com";
  const refusal = await signIn(login);
  expect(refusal).toContain('xms_edov');
  obey(refusal, 'ann@example.com');
  expect(await signIn(login)).toBe('ann@example.com');
  expect(await signIn('eve ann@example.com')).toContain('no verified e-mail address');
});

test('a person is known by their account, whatever becomes of the address', async () => {
  const { admin, signIn, obey, issuer } = await hubWith('okta', 'ann@example.com', 'bob@example.com');
  expect(await signIn('first ann@example.com')).toBe('ann@example.com');
  expect(await signIn('first bob@example.com')).toBe('ann@example.com');
  await admin.cli('hub', 'allow', 'ann@example.com');
  const refusal = await signIn('second ann@example.com');
  expect(refusal).toContain('belongs to another account');
  expect((await admin.json('hub', 'list')).accounts).toEqual([{ name: 'ann@example.com', account: `${issuer}#first` }]);
  const taking = await admin.run(['hub', 'allow', 'bob@example.com', '--account', `${issuer}#first`]);
  expect(taking.stderr).toContain('already signs in as ann@example.com');

  obey(refusal);
  expect(await signIn('second ann@example.com')).toBe('ann@example.com');
  expect(await signIn('first ann@example.com')).toContain('belongs to another account');
  await admin.cli('hub', 'revoke', '--person', 'ann@example.com');
  expect(await signIn('second ann@example.com')).toContain('is not on');

  // The same subject at another issuer is someone else.
  await admin.cli('hub', 'allow', 'bob@example.com', '--account', 'https://id.example.com#third');
  expect(await signIn('third bob@example.com')).toContain('belongs to another account');
});
