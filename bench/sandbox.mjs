// What confinement costs. It needs Linux, bubblewrap, socat, ripgrep and scripts/get-old-bubblewrap.sh.
import { equal, match } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../scripts/setup.mjs';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';
import { env, internals, makeProject, startDuckgate, writeFile } from './support/servers.mjs';

const SOURCE_FILES = 20_000;
const COMMITS = 3000;
const TEST_FILES = 10;

const root = makeProject();
const bareEnv = { ...env, CLAUDE_CODE_TMPDIR: env.HOME, npm_config_update_notifier: 'false' };
const run = (program, ...args) =>
  execFileSync(program, args, { cwd: root, stdio: 'pipe', encoding: 'utf8', env: bareEnv });
const moduleAt = (index) => `src/part${index % 40}/group${index % 1000}/module${index}.js`;

/** Each commit changes one file. */
function plantHistory() {
  const branch = run('git', 'symbolic-ref', 'HEAD').trim();
  const commit = (_, index) =>
    `commit ${branch}\ncommitter Bench <bench@example.test> ${1e9 + index} +0000\ndata <<END\nChange\nEND\n` +
    (index === 0 ? `from ${branch}^0\n` : '') +
    `M 644 inline ${moduleAt(index)}\ndata <<END\nexport default ${index}; // changed\nEND\n`;
  const input = Array.from({ length: COMMITS - 1 }, commit).join('');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: root, env, input });
  run('git', 'reset', '-q', '--hard');
}

function plantProject() {
  writeFile(root, '.gitignore', 'node_modules\ndist\n.env\n');
  writeFile(root, '.env', 'TOKEN=made-up\n');
  writeFile(root, 'secrets/key.pem', 'made-up\n');
  writeFile(root, 'package.json', JSON.stringify({ type: 'module', scripts: { test: 'vitest run --dir tests' } }));
  for (let index = 0; index < SOURCE_FILES; index++) writeFile(root, moduleAt(index), `export default ${index};\n`);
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
  plantHistory();
  // Otherwise the disk is still busy with all this while we measure.
  run('sync');
}

/** sandbox-runtime's own command, running `true` with `denyRead` hidden. */
function sandboxRuntime(name, denyRead) {
  const network = { allowedDomains: [], deniedDomains: [] };
  writeFile(env.HOME, name, JSON.stringify({ network, filesystem: { denyRead, allowWrite: ['.'], denyWrite: [] } }));
  const program = join(repository, 'node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js');
  return () => void run(process.execPath, program, '--settings', join(env.HOME, name), '-c', 'true');
}

const confined =
  (server, command, check = () => {}) =>
  async () => {
    const { exit_code, text } = await server.call('shell_exec', { command, purpose: 'Measure' });
    return () => {
      equal(exit_code, 0, text);
      check(text);
    };
  };
const startOn = (backend) => startDuckgate(root, { variables: { DUCKGATE_SANDBOX: backend } });

plantProject();
const overlay = await startOn('overlay');
const literal = sandboxRuntime('literal.json', ['.env', 'secrets']);
const patterns = sandboxRuntime('patterns.json', ['**/.env*', '**/*.pem', 'secrets']);

reportAlone("a server's first `true`", ...(await interleave(1, [confined(overlay, 'true')], { warmUp: 0 })));
const [ours, twoPaths, samePatterns] = await interleave(30, [confined(overlay, 'true'), literal, patterns]);
reportRatio('`true`', [ours, samePatterns], { against: 'sandbox-runtime with the same patterns', goal: 1 / 3 });
reportRatio('`true`', [ours, twoPaths], { against: 'sandbox-runtime with two plain paths', goal: 1 / 3 });

const policy = readFileSync(join(root, 'duckgate.yaml'), 'utf8');
writeFile(env.HOME, 'history.yaml', policy.replace('"true"]', '"true", git rev-list *]\n    git_history: true'));
const history = await startDuckgate(root, {
  flags: ['--policy', join(env.HOME, 'history.yaml'), '--trust-policy'],
  variables: { DUCKGATE_STATE_DIR: `${env.DUCKGATE_STATE_DIR}-history` },
});
reportAlone('the first `true` with git_history', ...(await interleave(1, [confined(history, 'true')], { warmUp: 0 })));
const sawAllCommits = (text) => match(text, new RegExp(`^${COMMITS}$`, 'm'));
(await confined(history, 'git rev-list --count HEAD', sawAllCommits)())();
reportRatio('`true` with git_history', await interleave(60, [confined(history, 'true'), confined(overlay, 'true')]), {
  against: 'without',
  goal: 1.2,
});
await history.stop();

const oldFolder = join(repository, '.cache/bubblewrap-old/usr/bin');
match(run(join(oldFolder, 'bwrap'), '--version'), / 0\.8\./);
const old = await startDuckgate(root, { variables: { DUCKGATE_SANDBOX: 'overlay', PATH: `${oldFolder}:${env.PATH}` } });
reportRatio('`true` on bubblewrap 0.8', await interleave(60, [confined(old, 'true'), confined(overlay, 'true')]), {
  against: run('bwrap', '--version').trim(),
  goal: 1.3,
});
await old.stop();

// The view of the project is used again while no folder has changed. A new file makes Duckgate ask git afresh.
function afterChange(round) {
  writeFile(root, `src/added${round}.js`, '');
  return confined(overlay, 'true')();
}
reportRatio('`true` just after a file was added', await interleave(20, [afterChange, literal]), {
  against: 'sandbox-runtime with two plain paths',
});

const allPassed = (output) => match(output, new RegExp(`${TEST_FILES * 10} passed`));
function bareTests() {
  const output = run('npm', 'test');
  return () => allPassed(output);
}
reportRatio('`npm test`', await interleave(15, [confined(overlay, 'npm test', allPassed), bareTests]), {
  against: 'a bare run',
  goal: 1.1,
});
await overlay.stop();

const copy = await startOn('copy');
reportAlone('`true`, staged on a copy', ...(await interleave(5, [confined(copy, 'true')])));
await copy.stop();

const { TaskSandbox, planSandbox } = await internals(`
  export { TaskSandbox } from './sandbox/task-sandbox.ts';
  export { planSandbox } from './sandbox/plan.ts';`);

/** A job that prints what each file in `src` holds when it changes. `shown` resolves once it has printed a text. */
async function startWatcher() {
  const no = () => false;
  const rules = ['readable', 'alsoShown', 'mayHold', 'output', 'claimed', 'unwritable', 'protected'];
  const view = { key: '', wholeProject: true, denied: no, ...Object.fromEntries(rules.map((rule) => [rule, no])) };
  const script = `node -e "fs.watch('src', (_, name) => console.log(fs.readFileSync('src/' + name, 'utf8'))); console.log('up')"`;
  const terms = { view, toolchainPaths: [], variables: [] };
  const plan = planSandbox(root, { backend: 'overlay', script, cwd: '', background: true }, terms);
  let hear;
  const shown = (text) =>
    new Promise((resolve) => {
      hear = (chunk) => chunk.includes(text) && resolve();
    });
  const [never, stopping] = [new AbortController(), new AbortController()];
  const sandbox = new TaskSandbox('overlay', root, env.DUCKGATE_STATE_DIR);
  const job = sandbox.run({ ...plan, signal: never.signal, stop: stopping.signal, onOutput: (chunk) => hear(chunk) });
  await Promise.race([shown('up'), job]);
  return { shown, stop: () => Promise.all([stopping.abort(), job]) };
}

const watcher = await startWatcher();
const save = (path, round) => {
  writeFile(root, path, `round ${round}.`);
  return watcher.shown(`round ${round}.`);
};
reportAlone('an edit reaching a job', ...(await interleave(200, [(round) => save('src/added0.js', round)])), {
  goal: 100,
});
reportAlone('a new file reaching a job', ...(await interleave(20, [(round) => save(`src/new${round}.js`, round)])));
await watcher.stop();
