import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { attempt } from '../base/problem.ts';
import { type Authority, createAuthority } from '../network/authority.ts';
import { type Destination, parseDestination } from '../network/destination.ts';
import type { Route } from '../network/routes.ts';
import type { CommandTerms } from '../policy/command-terms.ts';
import { matchDomain } from '../policy/domains.ts';
import { envFilesOf } from './env-file.ts';
import { type Login, loginFor, type NpmSettings, npmLogins } from './npm-logins.ts';

type Terms = Pick<CommandTerms, 'view' | 'registryLogins'>;

const INSIDE = '/run/duckgate/trust';
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];
/** Lists the variables that name the file of all authorities to trust. */
const BUNDLES = [
  'SSL_CERT_FILE',
  'CURL_CA_BUNDLE',
  'REQUESTS_CA_BUNDLE',
  'PIP_CERT',
  'GIT_SSL_CAINFO',
  'AWS_CA_BUNDLE',
];
const NO_OTHER_METHOD = {
  'x-http-method-override': undefined,
  'x-http-method': undefined,
  'x-method-override': undefined,
};

/** Reads only the certificates, as such a file may hold a private key too. */
const certificatesIn = (files: readonly string[]) =>
  files.flatMap(
    (file) =>
      attempt(() => readFileSync(file, 'latin1').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)) ??
      [],
  );

function leadsTo({ url }: Login, { host, port }: Destination): boolean {
  const own = parseDestination(url.host.replace(/^127\.0\.0\.1\b/, 'localhost'), url.protocol === 'http:' ? 80 : 443);
  return own?.host === host && own.port === port;
}

/** Gives a login only to a request that reads, so nothing can be published with it. */
function loginHeaders(logins: readonly Login[], method: string | undefined, path: string) {
  const login = loginFor(logins, path);
  if (!login || (method !== 'GET' && method !== 'HEAD')) return undefined;
  return { ...NO_OTHER_METHOD, authorization: `${login.scheme} ${login.value}` };
}

let authority: Promise<Authority> | undefined;

/**
 * Says where a command's secrets may go, by its terms at each request, and what makes it trust the relay.
 * `certificates` are the files of the person's own authorities. The bundle for the command goes into `folder`.
 */
export async function relayRoutes(
  root: string,
  termsNow: () => Terms,
  npmrc: () => NpmSettings,
  certificates: readonly string[],
  folder: string,
) {
  authority ??= createAuthority();
  const { certificate, contextFor } = await authority;
  const own = certificatesIn(certificates);
  const trusted = [...new Set([...rootCertificates, ...certificatesIn(SYSTEM_BUNDLES), ...own])];
  mkdirSync(folder);
  writeFileSync(join(folder, 'bundle.pem'), [certificate, ...trusted, ''].join('\n'));
  // Node reads this one at each start, so it is kept short.
  writeFileSync(join(folder, 'extra.pem'), [certificate, ...own, ''].join('\n'));
  let context: SecureContext | undefined;
  const outside = () => (context ??= createSecureContext({ ca: trusted }));

  function routeFor({ host, port }: Destination): Route | undefined {
    const mayGet = (domain?: string) => domain && port !== 80 && matchDomain([domain], host, port);
    const isSentKeys = () => termsNow().view.envFiles.some((opening) => mayGet(opening.host));
    const logins = termsNow().registryLogins ? npmLogins(npmrc()).filter((each) => leadsTo(each, { host, port })) : [];
    const isEncrypted = isSentKeys() || logins.some(({ url }) => url.protocol === 'https:');
    if (!isEncrypted && logins.length === 0) return undefined;
    return {
      ...{ host, port, tls: isEncrypted ? { inside: () => contextFor(host), outside } : undefined },
      secretsFor({ method }, path) {
        const { view, registryLogins } = termsNow();
        return {
          swaps: envFilesOf(root, isEncrypted && isSentKeys() ? view.envFiles : []).flatMap((file) =>
            file.swaps(mayGet),
          ),
          withheld: logins,
          headers: registryLogins ? loginHeaders(logins, method, path) : undefined,
        };
      },
    };
  }
  return {
    routeFor,
    bind: { source: folder, target: INSIDE, writable: false },
    variables: {
      // npm's variable would override a project's own `cafile`, so it is set only where the person has one.
      ...Object.fromEntries(
        [...BUNDLES, ...(own.length > 0 ? ['npm_config_cafile'] : [])].map((name) => [name, `${INSIDE}/bundle.pem`]),
      ),
      NODE_EXTRA_CA_CERTS: `${INSIDE}/extra.pem`,
    },
  };
}
