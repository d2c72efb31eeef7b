import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { repository } from '../../scripts/setup.mjs';
import { scratch } from '../support/scratch.ts';

const NOBODY = '65534';

// Only root can also be someone else.
export const USERS = process.getuid?.() === 0 ? ['root', 'an ordinary user'] : ['this user'];

/** Duckgate as it is installed, somewhere that anyone can read: this checkout may lie in root's home. */
function publicInstallation() {
  const folder = scratch();
  chmodSync(folder, 0o755);
  const { packages } = JSON.parse(readFileSync(join(repository, 'package-lock.json'), 'utf8'));
  const shipped = Object.keys(packages).filter((path) => path && !packages[path].dev);
  for (const path of ['dist', 'package.json', ...shipped].filter((path) => existsSync(join(repository, path)))) {
    cpSync(join(repository, path), join(folder, path), { recursive: true });
  }
  const node = join(folder, 'bin/node');
  const reachable = spawnSync(process.execPath, ['-v'], { uid: Number(NOBODY), cwd: '/' }).status === 0;
  if (!reachable) cpSync(dirname(dirname(process.execPath)), folder, { recursive: true, verbatimSymlinks: true });
  return { cli: join(folder, 'dist/cli.js'), node: reachable ? process.execPath : node };
}

/** Someone to run Duckgate and bare commands as. `furnish` fills their home, and returns folders for `PATH`. */
export function accountFor(user, furnish = (_home) => []) {
  const home = scratch();
  const ordinary = user === 'an ordinary user';
  const own = (folder) => ordinary && execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, folder]);
  const { cli, node } = ordinary ? publicInstallation() : { cli: undefined, node: process.execPath };
  const PATH = [...furnish(home), dirname(node), ordinary ? '/usr/local/bin:/usr/bin:/bin' : process.env.PATH].join(
    ':',
  );
  const env = { PATH, HOME: home, NO_COLOR: '1', PYENV_ROOT: (!ordinary && process.env.PYENV_ROOT) || '' };
  const become = ordinary ? ['setpriv', '--reuid', NOBODY, '--regid', NOBODY, '--clear-groups'] : [];
  own(home);
  return {
    env,
    own,
    uid: ordinary ? Number(NOBODY) : undefined,
    cli,
    node: [...become, node],
    run(cwd, command) {
      const [program, ...args] = [...become, 'bash', '--norc', '-c', `${command} 2>&1`];
      const { status, stdout } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
      return { status, output: stdout };
    },
  };
}
