import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { installPackages } from '../../scripts/setup.mjs';
import { missing } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';
import { directSandbox } from './direct.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { bubblewrapFolders, bubblewraps } from './old-bubblewrap.ts';
import { accountFor, USERS } from './users.ts';
import { BACKENDS, commitAll, snapshot } from './world.ts';

const TOOLS = fileURLToPath(new URL('packages', import.meta.url));
const FILES = { '.gitignore': 'node_modules\n', 'src/a.txt': 'a\n' };
const DONE = { status: 'done', exit_code: 0 };

async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

/** A registry with one version of each of `names`. */
async function registryOf(...names) {
  const port = await serve(({ url }, response) => {
    const name = names.find((name) => url.startsWith(`/${name}`));
    if (!name) return response.writeHead(404).end();
    const manifest = { name, version: '1.0.0' };
    const folder = scratch({
      'package/package.json': JSON.stringify(manifest),
      'package/index.js': `console.log('${name}');`,
    });
    if (url.endsWith('.tgz'))
      return response.end(execFileSync('tar', ['cz', '--mtime=@0', '--sort=name', 'package'], { cwd: folder }));
    const versions = {
      '1.0.0': { ...manifest, dist: { tarball: `http://127.0.0.1:${port}/${name}/-/${name}-1.0.0.tgz` } },
    };
    response.end(JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions }));
  });
  return `http://127.0.0.1:${port}/`;
}

describe.skipIf(noSandbox()).each(BACKENDS)("the person's machine, on %s", (backend) => {
  beforeAll(() => installPackages(TOOLS));

  test.skipIf(missing('mvn', 'sudo apt-get install maven'))(
    "Maven finds its files in /etc, but not the machine's passwords",
    async () => {
      const gate = await gated(project(FILES, anyCommand()), { backend });
      const reply = await gate.run('mvn -v && ! cat /etc/maven/settings.xml');
      expect(reply, reply.text).toMatchObject({ ...DONE, text: expect.stringContaining('Apache Maven') });
    },
  );

  test('a toolchain path in the home folder is under HOME too, read-only and alone', async () => {
    const HOME = scratch({ '.cache/browsers/b': 'browser\n', '.cache/other': 'private', "s d'k/tool": 'tool\n' });
    const policy = anyCommand({ toolchain_paths: ['~/.cache/browsers', `${HOME}/s d'k/`] });
    const gate = await gated(project(FILES, policy), { backend, env: { HOME } });
    const script =
      'cat ~/.cache/browsers/b ~/s*k/tool && touch ~/.cache/own && ! touch ~/.cache/browsers/c && test ! -e ~/.cache/other';
    for (const _ of ['first', 'again']) {
      expect(await gate.run(script)).toMatchObject({ ...DONE, text: expect.stringContaining('browser\ntool\n') });
    }
  });

  test('packages hoisted above the root are found, and the rest above it stays hidden', async () => {
    const top = scratch({
      '.env': 'SECRET',
      'node_modules/dep/index.js': 'console.log("hoisted");',
      'node_modules/.pnpm/linked/index.js': 'console.log("linked");',
      'packages/core/index.js': 'SECRET',
      'packages/app/node_modules/.keep': '',
      'packages/app/package.json': '{ "scripts": { "test": "node -r dep -r linked -e 0" } }',
    });
    const root = join(top, 'packages/app');
    symlinkSync('../packages/core', join(top, 'node_modules/core'));
    symlinkSync('../../../node_modules/.pnpm/linked', join(root, 'node_modules/linked'));
    commitAll(top);
    const finished = await directSandbox(root, backend).run(
      `npm test; cat ../../.env ${top}/.env ../core/* ../../node_modules/core/*`,
    );
    expect(finished.output).toContain('hoisted\nlinked\n');
    expect(finished.output).not.toContain('SECRET');
    expect(finished.hiddenPackages).toEqual(['../core']);
  });

  test("the time zone is the person's, and git's identity is not", async () => {
    const HOME = scratch({ '.gitconfig': '[user]\nname = Real Person\nemail = real@example.test\n' });
    const commit = 'git commit -q --allow-empty -m x && git log -1 --format=%an';
    const script = `date +%z; mkdir $TMPDIR/r && cd $TMPDIR/r && git init -qb main && ${commit} && git config user.name Own && ${commit}`;
    const root = project({ ...FILES, 'test.sh': script }, anyCommand());
    const reply = await (await gated(root, { backend, env: { HOME, TZ: 'Asia/Tokyo' } })).run('bash test.sh');
    expect(reply).toMatchObject({ ...DONE, text: expect.stringContaining('+0900\nDuckgate sandbox\nOwn\n') });
  });

  const histories = [
    ['installed before', 'installed'],
    ['never installed', 'installed'],
  ];
  if (backend === 'copy' && bubblewraps().includes('0.8')) histories.push(['installed before', '0.8']);
  test.for(histories)(
    "pnpm add leaves the person's store alone and their pnpm working: %s, bubblewrap %s",
    async ([history, bubblewrap]) => {
      const rule = {
        command: 'pnpm add *',
        network: true,
        write_paths: ['package.json', 'pnpm-lock.yaml'],
        output_paths: ['node_modules/**'],
      };
      const files = {
        ...FILES,
        'package.json': '{}\n',
        '.npmrc': `registry=${await registryOf('one', 'two', 'three')}\n`,
      };
      const root = project(files, anyCommand({ allowed_commands: [rule] }, { mode: 'standard' }));
      const HOME = scratch();
      const env = {
        HOME,
        PATH: [...bubblewrapFolders(bubblewrap), `${TOOLS}/node_modules/.bin`, process.env.PATH].join(':'),
        npm_config_update_notifier: 'false',
      };
      const bare = (script) => promisify(execFile)('bash', ['--norc', '-c', script], { cwd: root, env });
      if (history === 'installed before') await bare('pnpm add one');
      const before = snapshot(HOME);

      const reply = await (await gated(root, { backend, env })).runAnswering('pnpm add -D two', ['y', 'y']);
      expect(reply, reply.text).toMatchObject(DONE);
      expect(snapshot(HOME)).toEqual(before);
      expect(readFileSync(join(root, 'package.json'), 'utf8')).toContain('"two"');
      expect((await bare('pnpm add three && node -r two -r three -e 0')).stdout).toContain('two\nthree\n');
    },
  );

  test('what cannot be read in node_modules fails no command', async () => {
    const account = accountFor(USERS.at(-1));
    const closed = { 'node_modules/shut/a': '', 'node_modules/listed/a': '', 'node_modules/file': '' };
    const root = project({ ...FILES, ...closed, 'node_modules/dep/index.js': 'dep\n' }, anyCommand());
    account.own(root);
    const modes = { shut: 0, listed: 0o400, file: 0 };
    for (const [name, mode] of Object.entries(modes)) chmodSync(join(root, 'node_modules', name), mode);
    onTestFinished(() => Object.keys(modes).forEach((name) => void chmodSync(join(root, 'node_modules', name), 0o700)));
    const gate = await gated(root, { backend, account });
    for (const _ of ['first', 'again']) {
      const reply = await gate.run('cat node_modules/dep/index.js >> src/a.txt');
      expect(reply, reply.text).toMatchObject(DONE);
    }
    expect(gate.read('src/a.txt')).toBe('a\ndep\ndep\n');
  });
});

describe.skipIf(noSandbox())('a way out', () => {
  test.for(bubblewraps())(
    "a job and a command share their task's loopback and no other, on bubblewrap %s",
    async (bubblewrap) => {
      const root = project({ ...FILES, 'node_modules/a': '' }, '');
      const { start, run } = directSandbox(root, 'copy', bubblewrap);
      const listen =
        "net.createServer((s) => s.end('up')).listen(0, function () { console.log(this.address().port); })";
      const job = start(`node -e "${listen}"`, { background: true });
      await expect.poll(job.output).toMatch(/\d\n/);
      const ask = `cat < /dev/tcp/127.0.0.1/${job.output().trim()}`;
      expect((await run(`id -u; grep CapEff /proc/self/status; ${ask}`)).output).toBe(
        `${process.getuid()}\nCapEff:\t0000000000000000\nup`,
      );
      expect((await directSandbox(root, 'copy', bubblewrap).run(ask)).output).toContain('refused');
    },
  );

  test("sandbox-runtime's proxy asks about each connection, for that command only", async () => {
    const [port, other] = [
      await serve((_, response) => response.end('reached')),
      await serve((_, response) => response.end('other')),
    ];
    const { run } = directSandbox(project(FILES, ''), 'srt');
    for (const name of ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, undefined);
    const asked = [];
    const judge = async (host, to) => asked.push(`${host}:${to}`) > 0 && to === port;
    // The runtime's relay starts beside the command.
    const get = (to) => `curl -sS --retry 5 --retry-connrefused --noproxy '' http://127.0.0.1:${to}/`;
    const { output } = await run(`${get(port)}; ${get(other)}`, { online: true, judge });
    // Even the one that is allowed leads back to this machine.
    expect(output).not.toMatch(/reached|other/);
    expect(asked).toEqual([`127.0.0.1:${port}`, `127.0.0.1:${other}`]);
    expect((await run(`curl -s --noproxy '' http://127.0.0.1:${port}/`, { judge })).output).toBe('');
  });

  test("online through a proxy, a command gets certificates, and neither the person's proxy nor their resolver", async () => {
    const { run } = directSandbox(project(FILES, ''), 'copy');
    vi.stubEnv('HTTPS_PROXY', 'http://me:password@proxy.invalid');
    vi.stubEnv('SSL_CERT_FILE', join(scratch({ 'ca.pem': 'authority\n' }), 'ca.pem'));
    const script =
      'cat $SSL_CERT_FILE; echo "$HTTPS_PROXY,$http_proxy,$npm_config_offline"; test ! -e /etc/resolv.conf';
    expect(await run(script, { online: true })).toMatchObject({
      exitCode: 0,
      output: expect.stringMatching(/^authority\n(http:\/\/[^,]*127\.0\.0\.1:\d+,){2}\n$/),
    });
  });
});
