import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ClientConfig } from 'pg';

// `pg` reads a URL's TLS settings in a way of its own, so they are taken out and read as `psql` would.

const SYSTEM_ROOTS = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

const firstOf = (...files: (string | undefined)[]) => files.find((file) => file && existsSync(file));
const usual = (name: string) => firstOf(join(homedir(), '.postgresql', name));
const read = (file: string | undefined) => (file === undefined ? undefined : readFileSync(file));

/** Returns the settings to try, in order. */
export function waysToConnect(url: string): ClientConfig[] {
  const [address = '', ...query] = url.split('?');
  const parameters = new URLSearchParams(query.join('?'));
  function take(name: string): string | undefined {
    const value = parameters.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
    parameters.delete(name);
    return value;
  }

  const [root, cert, key, flag, named] = ['sslrootcert', 'sslcert', 'sslkey', 'ssl', 'sslmode'].map(take);
  const isSystem = root === 'system';
  const unnamed = { true: 'verify-full', 1: 'verify-full', 'no-verify': flag }[flag ?? ''];
  // Anyone can get a public authority's certificate, so only the host's name proves anything.
  const mode = isSystem ? 'verify-full' : (named ?? unnamed ?? (root ? 'verify-full' : 'prefer'));
  const full = {
    ca: read(isSystem ? firstOf(process.env.SSL_CERT_FILE, ...SYSTEM_ROOTS) : (root ?? usual('root.crt'))),
    cert: read(cert ?? usual('postgresql.crt')),
    key: read(key ?? usual('postgresql.key')),
  };
  const unchecked = { ...full, rejectUnauthorized: false };
  const byAuthority = full.ca && { ...full, checkServerIdentity: () => undefined };
  const ways = new Map<string, ClientConfig['ssl'][]>([
    ['disable', [false]],
    ['allow', [false, byAuthority ?? unchecked]],
    ['prefer', [byAuthority ?? unchecked, false]],
    ['require', [byAuthority ?? unchecked]],
    ['no-verify', [unchecked]],
    ['verify-ca', [byAuthority ?? full]],
    ['verify-full', [full]],
  ]).get(mode);
  if (!ways) throw new Error(`unknown sslmode "${mode}"`);
  return ways.map((ssl) => ({ connectionString: `${address}?${parameters}`, ssl }));
}
