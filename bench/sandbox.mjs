// What confinement costs. It needs Linux, bubblewrap, socat, ripgrep and scripts/get-old-bubblewrap.sh.
import { match } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../scripts/setup.mjs';
import { COMMITS, confined, largeProject, runIn, TEST_FILES, WHOLE_VIEW } from './support/large-project.mjs';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';
import { env, internals, startDuckgate, writeFile } from './support/servers.mjs';

const root = largeProject(20_000, { mode: 'draft' });
const run = runIn(root);

/** sandbox-runtime's own command, running `true` with `denyRead` hidden. */
function sandboxRuntime(name, denyRead) {
  const network = { allowedDomains: [], deniedDomains: [] };
  writeFile(env.HOME, name, JSON.stringify({ network, filesystem: { denyRead, allowWrite: ['.'], denyWrite: [] } }));
  const program = join(repository, 'node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js');
  return () => void run(process.execPath, program, '--settings', join(env.HOME, name), '-c', 'true');
}

const server = await startDuckgate(root);
const literal = sandboxRuntime('literal.json', ['.env', 'secrets']);
const patterns = sandboxRuntime('patterns.json', ['**/.env*', '**/*.pem', 'secrets']);

reportAlone("a server's first `true`", ...(await interleave(1, [confined(server, 'true')], { warmUp: 0 })));
const [ours, twoPaths, samePatterns] = await interleave(30, [confined(server, 'true'), literal, patterns]);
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
reportRatio('`true` with git_history', await interleave(60, [confined(history, 'true'), confined(server, 'true')]), {
  against: 'without',
  goal: 1.2,
});
await history.stop();

const oldFolder = join(repository, '.cache/bubblewrap-old/usr/bin');
match(run(join(oldFolder, 'bwrap'), '--version'), / 0\.8\./);
const old = await startDuckgate(root, { variables: { PATH: `${oldFolder}:${env.PATH}` } });
reportRatio('`true` on bubblewrap 0.8', await interleave(60, [confined(old, 'true'), confined(server, 'true')]), {
  against: run('bwrap', '--version').trim(),
  goal: 1.3,
});
await old.stop();

const live = await startDuckgate(root, { flags: ['--mode', 'trusted'] });
reportRatio('`true` outside a draft', await interleave(20, [confined(live, 'true'), confined(server, 'true')]), {
  against: 'in one',
});
await live.stop();

const allPassed = (output) => match(output, new RegExp(`${TEST_FILES * 10} passed`));
function bareTests() {
  const output = run('npm', 'test');
  return () => allPassed(output);
}
reportRatio('`npm test`', await interleave(15, [confined(server, 'npm test', allPassed), bareTests]), {
  against: 'a bare run',
  goal: 1.1,
});
await server.stop();

const { Commands, planSandbox } = await internals(`
  export { Commands } from './working-copy/commands.ts';
  export { planSandbox } from './sandbox/plan.ts';`);

/** A job that prints what each file in `src` holds when it changes. `shown` resolves once it has printed a text. */
async function startWatcher() {
  const script = `node -e "fs.watch('src', (_, name) => console.log(fs.readFileSync('src/' + name, 'utf8'))); console.log('up')"`;
  const terms = {
    view: { ...WHOLE_VIEW, shared: WHOLE_VIEW },
    toolchainPaths: [],
    installs: [],
    domains: [],
    variables: [],
    localPorts: [],
    publishPorts: [],
  };
  const plan = planSandbox(root, { backend: 'copy', script, cwd: '', background: true }, terms);
  let hear;
  const shown = (text) =>
    new Promise((resolve) => {
      hear = (chunk) => chunk.includes(text) && resolve();
    });
  const [never, stopping] = [new AbortController(), new AbortController()];
  const commands = new Commands({ root, stateFolder: env.DUCKGATE_STATE_DIR, isAlive: () => false });
  const job = commands.run('copy', {
    ...plan,
    signal: never.signal,
    stop: stopping.signal,
    onOutput: (chunk) => hear(chunk),
  });
  await Promise.race([shown('up'), job]);
  return { shown, stop: () => Promise.all([stopping.abort(), job]).then(() => commands.close()) };
}

const watcher = await startWatcher();
const save = (path, round) => {
  writeFile(root, path, `round ${round}.`);
  return watcher.shown(`round ${round}.`);
};
reportAlone('an edit reaching a job', ...(await interleave(200, [(round) => save('src/added.js', round)])), {
  goal: 100,
});
reportAlone('a new file reaching a job', ...(await interleave(20, [(round) => save(`src/new${round}.js`, round)])));
await watcher.stop();
