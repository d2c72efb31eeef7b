// A made-up internet: a network namespace with named hosts, its own loopback and no way out.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// Root needs no user namespace, and without one it can still become an ordinary user inside.
const IS_ROOT = process.getuid() === 0;

const SET_UP = `
PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
for address in $ADDRESSES; do ip address add "$address" dev lo; done
for file in hosts nsswitch.conf; do [ ! -e "/etc/$file" ] || mount --bind "$file" "/etc/$file"; done
[ ! -d /run/nscd ] || mount -t tmpfs none /run/nscd
exec "$@"`;

const HOLDER = `
process.on('message', (address) => {
  const server = require('node:net').createServer().on('error', (error) => process.send(error.message));
  server.listen(address, () => process.send('', server, () => server.close()));
});
process.send('');`;

function makeCertificate(folder, names) {
  const subjects = `subjectAltName=${['localhost', ...names].map((name) => `DNS:${name}`)}`;
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', 'key.pem'];
  const args = ['req', '-x509', ...key, '-out', 'cert.pem', '-subj', '/CN=Test', '-addext', subjects];
  execFileSync('openssl', args, { cwd: folder, stdio: 'ignore' });
  return { key: readFileSync(join(folder, 'key.pem')), cert: readFileSync(join(folder, 'cert.pem')) };
}

/**
 * `hosts` maps each name to an address, or to several. 203.0.113.x and 2001:db8::x count as public.
 * It needs unshare, nsenter, mount, ip and openssl.
 */
export async function startInternet(hosts) {
  const folder = mkdtempSync(join(tmpdir(), 'duckgate-internet-'));
  chmodSync(folder, 0o755);
  const entries = Object.entries(hosts).flatMap(([name, addresses]) => [addresses].flat().map((at) => [at, name]));
  const lines = [['127.0.0.1', 'localhost'], ['::1', 'localhost'], ...entries].map((entry) => `${entry.join(' ')}\n`);
  writeFileSync(join(folder, 'hosts'), lines.join(''));
  writeFileSync(join(folder, 'nsswitch.conf'), 'passwd: files\ngroup: files\nhosts: files\n');
  const tls = makeCertificate(folder, Object.keys(hosts));

  const addresses = new Set(entries.map(([address]) => address).filter((address) => !/^(127\.|::1$)/.test(address)));
  const [program, ...args] = [
    'unshare',
    IS_ROOT ? '-nm' : '-Urnm',
    'sh',
    '-ec',
    SET_UP,
    'sh',
    process.execPath,
    '-e',
    HOLDER,
  ];
  const holder = spawn(program, args, {
    cwd: folder,
    env: { PATH: process.env.PATH, ADDRESSES: [...addresses].join(' ') },
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  const ended = once(holder, 'exit').then(() => ['The made-up internet has ended; its error is above.']);
  async function answer() {
    const [error, handle] = await Promise.race([once(holder, 'message'), ended]);
    if (error) throw new Error(error);
    return handle;
  }
  await answer();

  const servers = [];
  return {
    /** Put before a program's arguments to run it there. It starts in `/`, unless `--wd=FOLDER` is added. */
    enter: ['nsenter', '-t', String(holder.pid), '-n', '-m', ...(IS_ROOT ? [] : ['-U', '--preserve-credentials'])],
    /** A key and a certificate for all the names, for `https.createServer`. */
    tls,
    /** For NODE_EXTRA_CA_CERTS and the like. npm ignores that one where it has a `cafile`, so set npm_config_cafile too. */
    certificateFile: join(folder, 'cert.pem'),
    /** Makes a server of this process listen there, at a name or an address, and returns its port. One at a time. */
    async listen(server, host, port = 0) {
      holder.send({ host: [hosts[host] ?? host].flat()[0], port });
      await once(server.listen(await answer()), 'listening');
      servers.push(server);
      return server.address().port;
    },
    async close() {
      for (const server of servers) server.close().closeAllConnections?.();
      holder.kill();
      await ended;
      rmSync(folder, { recursive: true });
    },
  };
}
