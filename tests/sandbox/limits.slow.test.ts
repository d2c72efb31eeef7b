import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { planSandbox, unsupportedBy } from '../../src/sandbox/plan.ts';
import { missing } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';
import { copiesOf } from '../support/store.ts';
import { directSandbox } from './direct.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { bubblewrapFolders, bubblewraps } from './old-bubblewrap.ts';
import { accountFor, USERS } from './users.ts';

const FILES = { '.gitignore': 'dist\n*.tmp\n', 'src/a.txt': 'a\n' };
const MEGABYTE = 2 ** 20;
const sandboxOn = (backend, bubblewrap) => directSandbox(project(FILES, ''), backend, bubblewrap);
const holdMemory = (megabytes) =>
  `node -e 'globalThis.b = Buffer.alloc(${megabytes * MEGABYTE}, 1); setTimeout(() => {}, 60000)'`;

// The compiler's headers give the numbers, so the filter's own table is checked too. No call here would do anything.
const CALLS = `#include <errno.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
#define TRY(name, a, b) printf("%s %d\\n", #name, syscall(SYS_##name, (long)(a), (long)(b), 0L, 0L, 0L) < 0 ? errno : 0)
int main(void) {
  TRY(keyctl, -1, 0); TRY(add_key, 0, 0); TRY(request_key, 0, 0); TRY(setns, -1, 0); TRY(mount, 0, 0);
  TRY(perf_event_open, 0, 0); TRY(userfaultfd, -1, 0); TRY(ioctl, -1, 0x5412); TRY(socket, 40, -1);
  TRY(unshare, 0x10000001, 0); TRY(clone, 0x10000200, 0); TRY(clone3, 0, 0); TRY(io_uring_setup, 0, 0);
}`;

describe.skipIf(noSandbox())('limits', () => {
  test.skipIf(missing('gcc')).for(bubblewraps())(
    'the filter refuses its calls, on bubblewrap %s',
    async (bubblewrap) => {
      const root = project({ ...FILES, 'calls.c': CALLS }, '');
      execFileSync('gcc', ['-o', 'calls', 'calls.c'], { cwd: root });
      const bare = execFileSync(join(root, 'calls'), { encoding: 'utf8' });
      const { run } = directSandbox(root, 'copy', bubblewrap);
      // A command may trace the sandbox's first process, so that one must be filtered too.
      expect((await run('grep Seccomp: /proc/1/status')).output).toBe('Seccomp:\t2\n');
      const { output } = await run('./calls');
      expect(output).toBe(
        bare.replace(/^(\w+) \d+/gm, (_, name) => `${name} ${/clone3|io_uring/.test(name) ? 38 : 1}`),
      );
      expect(bare).toMatch(/^ioctl 9\n.*\nunshare 22\nclone 22$/m);
    },
  );

  test.skipIf(missing('gcc'))('a program built with the address sanitizer still runs', async () => {
    const script = "echo 'int main(void) { return 0; }' | gcc -fsanitize=address -xc -o /tmp/a - && /tmp/a";
    expect(await sandboxOn('copy').run(script)).toMatchObject({ exitCode: 0, output: '' });
  });

  test('a command that reaches its processes is stopped, and one below them is not', async () => {
    const { run } = sandboxOn('copy');
    const terms = { maxProcesses: 30 };
    await expect(run('for n in {1..60}; do sleep 60 & done; wait', { terms })).rejects.toThrow(
      /30 processes.*max_processes/,
    );
    expect((await run('for n in {1..20}; do sleep 0.5 & done; wait', { terms })).exitCode).toBe(0);
  });

  test('memory is limited for each process, for all of them together, and in /dev/shm', async () => {
    const { run } = sandboxOn('copy');
    const terms = { maxMemory: 400 * MEGABYTE };
    expect((await run(holdMemory(500), { terms })).output).toMatch(/allocation failed/);
    await expect(run(`for n in 1 2 3 4; do ${holdMemory(120)} & done; wait`, { terms })).rejects.toThrow(
      /400 MB.*max_memory/,
    );
    await expect(run('head -c 450M /dev/zero > /dev/shm/big; sleep 60', { terms })).rejects.toThrow(/max_memory/);
    const forks = `perl -e '$held = "x"; $held x= 100e6; fork; fork; fork; sleep 1'`;
    expect((await run(forks, { terms })).exitCode).toBe(0);
  });

  test.for(USERS.flatMap((user) => bubblewraps().map((bubblewrap) => ({ user, bubblewrap }))))(
    'the disk cap counts an unlinked file, and not the holes in a sparse one, as $user on bubblewrap $bubblewrap',
    async ({ user, bubblewrap }) => {
      const account = accountFor(user, () => bubblewrapFolders(bubblewrap));
      const root = project(FILES, anyCommand());
      account.own(root);
      const gate = await gated(root, { backend: 'copy', account, env: { DUCKGATE_LAYER_MB: '50' } });
      const unlinked = await gate.run('exec 7> /tmp/x; rm /tmp/x; head -c 200M /dev/zero >&7; sleep 20');
      expect(unlinked).toMatchObject({ status: 'failed', code: 'too_large' });
      expect(await gate.run('truncate -s 1G /tmp/sparse a.tmp')).toMatchObject({ status: 'done', exit_code: 0 });
      // Keeping it would fill the holes in.
      expect((await gate.run('mkdir dist; truncate -s 1G dist/sparse')).code).toBe('too_large');
    },
  );

  test.for(['/tmp/big', 'big.tmp'])('a command that overflows in %s leaves its neighbour alone', async (file) => {
    const { start, run } = sandboxOn('copy');
    vi.stubEnv('DUCKGATE_LAYER_MB', '50');
    const neighbour = start('echo mine > /tmp/mine; until [ -e /tmp/go ]; do sleep 0.05; done; cat /tmp/mine');
    await neighbour.started;
    await expect(run(`head -c 100M /dev/zero > ${file}; sleep 60`)).rejects.toThrow('more than 50 MB');
    expect((await run('test ! -e /tmp/big && touch /tmp/go')).exitCode).toBe(0);
    expect(await neighbour.finished).toMatchObject({ exitCode: 0, output: 'mine\n' });
  });

  test.for([false, true])('an install adds to the cache that earlier ones filled, beside a job: %s', async (hasJob) => {
    const { start, run } = directSandbox(project({ ...FILES, 'go.mod': 'module pond\n' }, ''), 'copy');
    vi.stubEnv('GOMODCACHE', join(scratch(), 'mod'));
    const outside = scratch({ key: 'SECRET' });
    const install = (script) => run(`cd $GOMODCACHE; ${script}`, { terms: { fresh: true, writesMore: true } });
    await install(
      `mkdir -p all/a; echo a > all/a/file; echo 1 > all/list; chmod 555 all/a; ln -s ${outside} in; mkdir out; : > out/x`,
    );
    if (hasJob) await start('sleep 60', { background: true }).started;
    await install(`mkdir -p all/b in; echo b > all/b/file; echo 2 > all/list; ln -s ${outside} out`);
    expect((await run('cd $GOMODCACHE; cat all/*/file all/list; ls in')).output).toBe('a\nb\n2\n');
    expect(readdirSync(outside)).toEqual(['key']);
  });

  test.for(['copy', 'srt'])(
    'outside a draft, each command on %s has its own changes, also while a question waits',
    async (backend) => {
      const policy = anyCommand({ ask: 'never' }, { mode: 'standard', approval: { channels: ['inbox'], wait: '1s' } });
      const gate = await gated(project(FILES, policy), { backend });
      const asked = await gate.call('shell_exec', { command: 'echo 1 >> src/a.txt', purpose: 'Try it' });
      await expect.poll(() => JSON.parse(gate.cli('pending', '--json'))).toHaveLength(1);
      const seen = await Promise.all([1, 2, 3].map(() => gate.run('cat src/a.txt')));
      expect(seen.map(({ text }) => text.split('Output:\n')[1])).toEqual(['a\n', 'a\n', 'a\n']);
      gate.cli('approve', asked.id);
      expect(await gate.finish('wait', { id: asked.id })).toMatchObject({ status: 'done' });
      expect((await gate.run('cat src/a.txt')).text).toMatch(/\na\n1\n$/);
      expect(readdirSync(copiesOf(gate))).toHaveLength(1);
    },
  );

  test('the event loop keeps turning while a copy is made', async () => {
    const many = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`node_modules/${n % 30}/${n}`, '']));
    const { state, run } = directSandbox(scratch(many), 'copy');
    const held = () => execFileSync('find', [state, '-path', '*/node_modules/*/*', '-printf', 'x']).length;
    const partway = async (done) => {
      let seen = false;
      for (let count = held(); count !== done; count = held()) {
        seen ||= count > 0 && count < 3000;
        await new Promise(setImmediate);
      }
      return seen;
    };
    const running = run('true');
    expect(await partway(3000)).toBe(true);
    await running;
  });
});

test.for([
  ['srt', { background: true }, {}, /sandbox-runtime cannot provide background/],
  ['srt', {}, { localPorts: [5432], maxMemory: MEGABYTE }, /cannot provide local_ports, max_memory/],
  [undefined, { online: true }, { maxProcesses: 9 }, /Without a sandbox .* domains, max_processes/],
  ['srt', { online: true }, {}, /^none$/],
  ['copy', { background: true, online: true }, { localPorts: [5432], maxProcesses: 9 }, /^none$/],
])('a back end says what it cannot give: %s %j %j', ([backend, command, terms, cause]) => {
  const plan = planSandbox(
    scratch(),
    { backend, script: '', cwd: '', ...command },
    { view: { envFiles: [] }, toolchainPaths: [], installs: [], domains: [], variables: [], localPorts: [], ...terms },
  );
  expect(unsupportedBy(plan)?.en ?? 'none').toMatch(cause);
});
