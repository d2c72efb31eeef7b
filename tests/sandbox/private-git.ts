import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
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
  return { ...rules, key: String(denied), wholeProject: true, denied: (path) => denied.test(path), ...more };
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
  const env = { PATH: process.env.PATH, HOME: '/tmp', ...environment };
  const ended = spawnSync('bwrap', [...args, 'bash', '--norc', '-c', `exec 2>&1; ${script}`], {
    env,
    encoding: 'utf8',
  });
  if (ended.stderr) throw new Error(ended.stderr);
  return { status: ended.status, output: ended.stdout };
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
  const repository = new PrivateRepository(root, folder, { limits, mounts });

  /** `end` applies what the command did, unless it is `refused`. */
  async function start(script, options = {}) {
    // So that the caches which go by file times are really in use.
    await pause(SETTLING_MS + 10);
    await copy.follow(options.rules ?? rules);
    const own = await repository.prepare(shownBy(copy), { history, ...options });
    const shownFiles = copy.ledger.placed
      .entries()
      .flatMap(([path, placed]) => (placed.copy.startsWith('folder') ? [] : path));
    const files = mkdtempSync(join(folder, 'files-'));
    cpSync(copy.files, files, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    const result = inBubblewrap(root, files, own, script);
    async function end() {
      if (options.changesFiles && !options.refused) {
        for (const path of shownFiles) rmSync(join(root, path), { recursive: true });
        cpSync(files, root, { recursive: true, filter: (path) => !path.endsWith('/.git') });
      }
      const kept = options.refused ? [] : await own.keep();
      await own.release();
      return { ...result, binds: own.binds, notes: [...own.notes, ...kept].map(({ en }) => en).join('\n') };
    }
    return { end };
  }

  const run = async (script, options) => (await start(script, options)).end();
  return { folder, repository, start, run, output: async (script, options) => (await run(script, options)).output };
}
