import { equal } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../../scripts/setup.mjs';
import { env, makeProject, writeFile } from './servers.mjs';

export const COMMITS = 3000;
export const TEST_FILES = 10;

const bareEnv = { ...env, CLAUDE_CODE_TMPDIR: env.HOME, npm_config_update_notifier: 'false' };
export const runIn =
  (root) =>
  (program, ...args) =>
    execFileSync(program, args, { cwd: root, stdio: 'pipe', encoding: 'utf8', env: bareEnv });
const moduleAt = (index) => `src/part${index % 40}/group${index % 1000}/module${index}.js`;

/** Each commit changes one file. */
function plantHistory(root, run) {
  const branch = run('git', 'symbolic-ref', 'HEAD').trim();
  const commit = (_, index) =>
    `commit ${branch}\ncommitter Bench <bench@example.test> ${1e9 + index} +0000\ndata <<END\nChange\nEND\n` +
    (index === 0 ? `from ${branch}^0\n` : '') +
    `M 644 inline ${moduleAt(index)}\ndata <<END\nexport default ${index}; // changed\nEND\n`;
  const input = Array.from({ length: COMMITS - 1 }, commit).join('');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: root, env, input });
  run('git', 'reset', '-q', '--hard');
}

/** A repository with so many source files, a history, and this repository's own `node_modules`. */
export function largeProject(files, settings) {
  const root = makeProject(settings);
  const run = runIn(root);
  writeFile(root, '.gitignore', 'node_modules\ndist\n.env\n');
  writeFile(root, '.env', 'TOKEN=made-up\n');
  writeFile(root, 'secrets/key.pem', 'made-up\n');
  writeFile(root, 'package.json', JSON.stringify({ type: 'module', scripts: { test: 'vitest run --dir tests' } }));
  for (let index = 0; index < files; index++) writeFile(root, moduleAt(index), `export default ${index};\n`);
  for (let file = 0; file < TEST_FILES; file++) {
    const cases = Array.from({ length: 10 }, (_, offset) => file * 10 + offset).map(
      (index) =>
        `test('${index}', async () => expect((await import('../${moduleAt(index)}')).default).toBe(${index}));`,
    );
    writeFile(root, `tests/${file}.test.js`, ["import { expect, test } from 'vitest';", ...cases].join('\n'));
  }
  run('cp', '-a', realpathSync(join(repository, 'node_modules')), join(root, 'node_modules'));
  run('git', 'init', '-q');
  run('git', 'add', '-A');
  run('git', '-c', 'user.name=Bench', '-c', 'user.email=bench@example.test', 'commit', '-qm', 'Start');
  plantHistory(root, run);
  // Otherwise the disk is still busy with all this while we measure.
  run('sync');
  return root;
}

export const confined =
  (server, command, check = () => {}) =>
  async () => {
    let reply = await server.call('shell_exec', { command, purpose: 'Measure' });
    while (reply.status === 'pending') reply = await server.call('wait', { id: reply.id });
    const { exit_code, text } = reply;
    return () => {
      equal(exit_code, 0, text);
      check(text);
    };
  };

const no = () => false;
/** Shows commands all that git does not ignore. */
export const WHOLE_VIEW = {
  key: '',
  wholeProject: true,
  envFiles: [],
  denied: no,
  readable: no,
  alsoShown: no,
  mayHold: no,
  output: no,
  claimed: no,
};
