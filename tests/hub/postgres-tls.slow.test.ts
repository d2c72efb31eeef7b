import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { noPostgres, runPostgres, startPostgres } from '../sandbox/servers.ts';
import { missing } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';
import { caller, follow, operator, sample } from './support.ts';

/** A private authority, the certificates that it gives `localhost` and `app`, and a stranger's. */
function certificates() {
  const folder = scratch();
  function make(name, more = '') {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${name}.key`;
    const request = `req -x509 ${key} -out ${name}.crt -subj /CN=${name} ${more}`;
    execFileSync('openssl', request.trim().split(' '), { cwd: folder, stdio: 'ignore' });
  }
  for (const name of ['ca', 'stranger']) make(name);
  for (const name of ['localhost', 'app']) make(name, `-CA ca.crt -CAkey ca.key -addext subjectAltName=DNS:${name}`);
  return (name) => join(folder, name);
}

async function serverWith(rule) {
  const file = certificates();
  const { port } = await runPostgres({
    'server.crt': readFileSync(file('localhost.crt')),
    'server.key': readFileSync(file('localhost.key')),
    'ca.crt': readFileSync(file('ca.crt')),
    'postgresql.auto.conf': "ssl = on\nssl_ca_file = 'ca.crt'\n",
    'pg_hba.conf': `${rule}\n`,
  });
  return { file, at: (host, query = '') => `postgres://app:medlar@${host}:${port}/postgres${query}` };
}

describe.skipIf(noPostgres() || missing('openssl'))("a database's URL", () => {
  const list = (admin, url, env = {}) => admin.run(['hub', 'list', '--json', '--database', url], { env });

  test('works where the server needs TLS, and checks what it asks to have checked', async () => {
    const [admin, { file, at }] = [await operator(), await serverWith('hostssl all all 127.0.0.1/32 trust')];
    const [ca, stranger] = [file('ca.crt'), file('stranger.crt')];
    for (const [url, env] of [
      [at('127.0.0.1')],
      [at('127.0.0.1', '?sslmode=allow')],
      [at('127.0.0.1', '?sslmode=require&application_name=the%20hub')],
      [at('127.0.0.1', `?sslmode=require&sslrootcert=${ca}`)],
      [at('127.0.0.1', `?sslmode=verify-ca&sslrootcert=${ca}`)],
      [at('localhost', `?sslmode=verify-full&sslrootcert=${ca}`)],
      [at('localhost'), { PGSSLMODE: 'verify-full', PGSSLROOTCERT: ca }],
      [at('localhost', '?sslrootcert=system'), { SSL_CERT_FILE: ca }],
      [at('localhost', '?sslmode=verify-full'), { NODE_EXTRA_CA_CERTS: ca }],
    ])
      expect(await list(admin, url, env), url).toMatchObject({ status: 0, stderr: '' });

    for (const [url, cause, env] of [
      [at('localhost', '?sslmode=disable'), 'no encryption'],
      [at('localhost', '?sslmode=verify-full'), 'certificate'],
      [at('localhost', '?ssl=true'), 'certificate'],
      [at('localhost', '?sslrootcert=system'), 'certificate'],
      [at('localhost', `?sslmode=require&sslrootcert=${stranger}`), 'certificate'],
      [at('127.0.0.1', `?sslmode=verify-full&sslrootcert=${ca}`), 'does not match'],
      [at('127.0.0.1', '?sslmode=require&sslrootcert=system'), 'does not match', { SSL_CERT_FILE: ca }],
      [at('localhost', '?sslrootcert=missing.crt&password=medlar'), 'missing.crt'],
      [at('localhost', '?sslmode=sure'), 'unknown sslmode "sure"'],
    ]) {
      const { status, stderr } = await list(admin, url, env);
      expect([status, stderr.split('\n')[0]], url).toEqual([1, expect.stringContaining(cause)]);
      expect(stderr).not.toContain('medlar');
    }

    const { stderr } = await list(admin, at('localhost', '?sslmode=verify-full'));
    const offered = stderr.match(/postgres:\S+/g).map((url) => list(admin, url.replace('FILE', ca)));
    expect((await Promise.all(offered)).map(({ status }) => status)).toEqual([0, 0, 0, 1]);

    cpSync(stranger, join(admin.env.HOME, '.postgresql/root.crt'));
    expect((await list(admin, at('localhost', '?sslmode=require'))).stderr).toContain('certificate');
  });

  test('gives a client certificate, also to the connection that listens for news', async () => {
    const { file, at } = await serverWith('hostssl all all 127.0.0.1/32 cert');
    const admin = await operator({
      database: at('localhost', `?sslcert=${file('app.crt')}&sslkey=${file('app.key')}`),
    });
    const hub = await admin.serve();
    const page = await follow(hub.url, await admin.token('--person', 'ann'), 'live');
    await caller(hub.url, await admin.token('--machine', 'laptop'))('v1/gates/s/requests', sample(1));
    await expect.poll(() => page.lines.at(-1).opened).toMatchObject([{ id: 'call1' }]);
    expect(hub.errors()).toBe('');
  });

  test('goes without TLS only where the server will not have it, and the URL does not ask for it', async () => {
    const [admin, refusing] = [await operator(), await serverWith('hostnossl all all 127.0.0.1/32 trust')];
    const plain = `postgres://app@127.0.0.1:${await startPostgres()}/postgres`;
    for (const url of [plain, refusing.at('localhost')]) {
      expect((await list(admin, url)).status).toBe(0);
      expect((await list(admin, `${url}?sslmode=require`)).stderr).toContain('/postgres?sslmode=disable');
    }
    const { stderr } = await list(admin, plain.replace('app@', 'nobody@'));
    expect([stderr.includes('role "nobody" does not exist'), stderr.includes('sslmode')]).toEqual([true, false]);
  });
});
