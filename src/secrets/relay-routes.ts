import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { attempt } from '../base/problem.ts';
import type { Authority } from '../network/authority.ts';
import { type Destination, parseDestination } from '../network/destination.ts';
import type { Route } from '../network/routes.ts';
import { matchDomain } from '../policy/domains.ts';
import type { Opening } from '../policy/env-files.ts';
import { envFilesOf } from './env-file.ts';
import { type Login, npmLogins } from './npm-logins.ts';

interface Terms {
  readonly envFiles: readonly Opening[];
  readonly registryLogins: boolean;
  readonly certificates: readonly string[];
}

const INSIDE = '/run/duckgate/trust';
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];
/** Each of these names a file of authorities to trust. */
const TRUST_VARIABLES = [
  ...['SSL_CERT_FILE', 'CURL_CA_BUNDLE', 'REQUESTS_CA_BUNDLE', 'PIP_CERT', 'GIT_SSL_CAINFO', 'AWS_CA_BUNDLE'],
  ...['NODE_EXTRA_CA_CERTS', 'npm_config_cafile'],
];
const NO_OTHER_METHOD = {
  'x-http-method-override': undefined,
  'x-http-method': undefined,
  'x-method-override': undefined,
};

function leadsTo({ url }: Login, { host, port }: Destination): boolean {
  const own = parseDestination(url.host.replace(/^127\.0\.0\.1\b/, 'localhost'), url.protocol === 'http:' ? 80 : 443);
  return own?.host === host && own.port === port;
}

/** Only a request that reads gets a login, so nothing can be published with it. */
function loginHeaders(logins: readonly Login[], method: string | undefined, path: string) {
  const login = logins.find(({ url }) => new URL(url.origin + path).pathname.startsWith(url.pathname));
  if (!login || (method !== 'GET' && method !== 'HEAD')) return undefined;
  return { ...NO_OTHER_METHOD, authorization: `${login.scheme} ${login.value}` };
}

/** Where one command's secrets may go, and what makes it trust the relay. The certificates go into `folder`. */
export async function relayRoutes(root: string, terms: Terms, folder: string, authorityOf: () => Promise<Authority>) {
  const { envFiles, certificates } = terms;
  const allLogins = terms.registryLogins ? npmLogins(root) : [];
  const hosts = envFiles.flatMap(({ host }) => host ?? []);
  if (hosts.length + allLogins.length === 0) return undefined;

  const authority = await authorityOf();
  const files = new Set([...SYSTEM_BUNDLES, ...certificates]);
  const contents = [...rootCertificates, ...[...files].map((file) => attempt(() => readFileSync(file, 'latin1')))];
  // Such a file may hold a private key too.
  const trusted = [...new Set(contents.join('\n').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g))];
  mkdirSync(folder);
  writeFileSync(join(folder, 'bundle.pem'), [authority.certificate, ...trusted, ''].join('\n'));
  let outside: SecureContext | undefined;

  function routeFor({ host, port }: Destination): Route | undefined {
    const logins = allLogins.filter((login) => leadsTo(login, { host, port }));
    const mayGet = (domain: string) => port !== 80 && matchDomain([domain], host, port);
    const isEncrypted = hosts.some(mayGet) || logins.some(({ url }) => url.protocol === 'https:');
    if (!isEncrypted && logins.length === 0) return undefined;
    const tls = {
      inside: () => authority.contextFor(host),
      outside: () => (outside ??= createSecureContext({ ca: trusted })),
    };
    return {
      ...{ host, port, tls: isEncrypted ? tls : undefined },
      secretsFor: ({ method }, path) => ({
        swaps: envFilesOf(root, hosts.some(mayGet) ? envFiles : []).flatMap((file) => file.swaps(mayGet)),
        withheld: logins,
        headers: loginHeaders(logins, method, path),
      }),
    };
  }
  return {
    routeFor,
    bind: { source: folder, target: INSIDE, writable: false },
    variables: Object.fromEntries(TRUST_VARIABLES.map((name) => [name, `${INSIDE}/bundle.pem`])),
  };
}
