import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const INSTALL_FUSE = 'sudo apt-get install gcc pkg-config fuse3 libfuse3-dev';
const fuseFlags = () => spawnSync('pkg-config', ['--cflags', '--libs', 'fuse3'], { encoding: 'utf8' }).stdout?.trim();

export function canMountCaseless() {
  try {
    accessSync('/dev/fuse', constants.W_OK);
    return Boolean(fuseFlags());
  } catch {
    return false;
  }
}

/** Mounts an empty folder in which letter case is ignored, as it is on macOS. */
export async function mountCaseless() {
  const own = realpathSync(mkdtempSync(join(tmpdir(), 'dg-')));
  const [program, backing, folder] = ['caseless', 'backing', 'm'].map((name) => join(own, name));
  const source = fileURLToPath(new URL('caseless.c', import.meta.url));
  execFileSync('gcc', ['-O2', source, '-o', program, ...fuseFlags().split(' ')]);
  for (const made of [backing, folder, join(backing, 'ready')]) mkdirSync(made);
  const server = spawn(program, [backing, folder, '-f', '-o', 'default_permissions,max_idle_threads=10'], {
    stdio: ['ignore', 2, 2],
  });
  const ended = once(server, 'exit');
  while (!existsSync(join(folder, 'READY'))) {
    if (server.exitCode !== null) throw new Error(`The mount failed. It needs: ${INSTALL_FUSE}`);
    await pause(10);
  }
  async function unmount() {
    server.kill();
    await ended;
    rmSync(own, { recursive: true, force: true });
  }
  return { folder, unmount };
}
