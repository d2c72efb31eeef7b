import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { Problem } from '../../src/base/problem.ts';
import { verbatim } from '../../src/base/text.ts';
import { SETTLING_MS } from '../../src/files/walk.ts';
import { PrivateRepository } from '../../src/git/private/private-repository.ts';
import { shownBy } from '../../src/working-copy/shown.ts';
import { takeBerth } from '../../src/working-copy/spares.ts';
import { WorkingCopy } from '../../src/working-copy/working-copy.ts';
import { findProgram } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

export const personEnv = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  ...{ GIT_AUTHOR_NAME: 'Pat', GIT_AUTHOR_EMAIL: 'pat@example.com' },
  ...{ GIT_COMMITTER_NAME: 'Pat', GIT_COMMITTER_EMAIL: 'pat@example.com' },
};

/** Runs a script as the person, outside any sandbox. */
export const bare = (cwd, script) =>
  execFileSync('bash', ['-e', '-c', script], { cwd, env: personEnv, encoding: 'utf8', stdio: 'pipe' });

export const COMMIT = 'git add -A; git commit -q -m work';

export function repositoryWith(files, init = '') {
  const root = scratch(files);
  bare(root, `git init -q -b main ${init}; ${Object.keys(files).length > 0 ? COMMIT : ''}`);
  return root;
}

export function rulesDenying(denied = /^\.env$|^secrets(\/|$)|\.pem$/, more = {}) {
  const no = () => false;
  const rules = { readable: no, alsoShown: no, mayHold: no, output: no, claimed: no, unwritable: no, protected: no };
  return {
    ...rules,
    key: String(denied),
    wholeProject: true,
    envFiles: [],
    denied: (path) => denied.test(path),
    ...more,
  };
}

function inBubblewrap(root, files, { binds, environment }, script) {
  const gitInstall = dirname(dirname(realpathSync(findProgram('git'))));
  const system = [...new Set(['/usr', '/bin', '/lib', '/lib64', gitInstall])].filter(existsSync);
  const args = [
    ...[
      '--unshare-all',
      '--cap-drop',
      'ALL',
      '--die-with-parent',
      '--proc',
      '/proc',
      '--dev',
      '/dev',
      '--tmpfs',
      '/tmp',
    ],
    ...system.flatMap((path) => ['--ro-bind', path, path]),
    ...['--bind', files, root, '--chdir', root],
    ...binds.flatMap(({ source, target, writable }) => [writable ? '--bind' : '--ro-bind', source, target]),
  ];
  const env = { ...personEnv, HOME: '/tmp', ...environment };
  const ended = spawnSync('bwrap', [...args, 'bash', '--norc', '-c', `exec 2>&1; ${script}`], { env });
  if (ended.stderr.length > 0) throw new Error(String(ended.stderr));
  return { status: ended.status, output: String(ended.stdout), bytes: ended.stdout };
}

/** One task, whose commands run in bubblewrap on a copy of what they may see. */
export function taskIn(root, { history = false, limits = {}, mounts = true, rules = rulesDenying() } = {}) {
  const folder = scratch();
  const copy = new WorkingCopy(
    root,
    takeBerth(scratch(), undefined, () => false),
    undefined,
    rules,
  );
  onTestFinished(() => copy.close());
  async function confined(script, inside) {
    const { status, bytes } = inBubblewrap(root, scratch(), inside, script);
    if (status !== 0) throw new Problem('git_failed', verbatim(''));
    return bytes;
  }
  const repository = new PrivateRepository(root, join(folder, 'git'), { limits, mounts, confined });

  /** Runs a command, and applies what it did unless it is `refused`. */
  async function run(script, options = {}) {
    // So that the caches which go by file times are really in use.
    await pause(SETTLING_MS + 10);
    await copy.follow(options.rules ?? rules);
    const limited = await repository.follow(shownBy(copy), { history }, { isAlone: true });
    const inside = options.fresh ? await repository.fresh() : repository.mounts();
    const stashes = repository.state?.stashes ?? [];
    const shownFiles = copy.ledger.placed
      .entries()
      .flatMap(([path, placed]) => (placed.copy.startsWith('folder') ? [] : path));
    const files = mkdtempSync(join(folder, 'files-'));
    cpSync(copy.files, files, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    const { status, output } = inBubblewrap(root, files, inside, script);
    const notes = [...limited, ...(await repository.look())].map(({ en }) => en).join('\n');
    if (options.refused) await repository.restore(stashes);
    else if (options.changesFiles) {
      for (const path of shownFiles) rmSync(join(root, path), { recursive: true });
      cpSync(files, root, { recursive: true, filter: (path) => !path.endsWith('/.git') });
    }
    return { status, output, binds: inside.binds, notes };
  }

  return { folder, repository, run, output: async (script, options) => (await run(script, options)).output };
}
