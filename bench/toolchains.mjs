// Each toolchain's second test run, confined and bare, and how soon it fails offline.
// It needs the programs that `.ci/run` installs.
import { match } from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { installPackages } from '../scripts/setup.mjs';
import { CASES, PACKAGES, personsVariables } from '../tests/toolchains/cases.mjs';
import { startRegistries } from '../tests/toolchains/registry.mjs';
import { confined } from './support/large-project.mjs';
import { interleave, reportAlone, reportRatio } from './support/measure.mjs';
import { CLI, env, startDuckgate, writeFile } from './support/servers.mjs';

installPackages(PACKAGES);
const registries = await startRegistries();
const spoke = (output) => match(output, /quack one/);
const named = process.argv.slice(2);

for (const [name, example] of Object.entries(CASES)) {
  if (named.length > 0 && !named.includes(name)) continue;
  const [root, home] = ['project', 'home'].map((part) => mkdtempSync(join(env.HOME, part)));
  const [path, text] = example.source;
  for (const [file, content] of Object.entries({ ...example.files, [path]: text('quack', ['one']) }))
    writeFile(root, file, content);
  for (const [file, content] of Object.entries(example.home(registries.port))) writeFile(home, file, content);
  const variables = { ...env, ...personsVariables(example, home, registries.port) };
  const run = (script) =>
    promisify(execFile)('bash', ['--norc', '-ec', `exec 2>&1; ${script}`], { cwd: root, env: variables });
  await run(`${example.setUp ?? 'true'}; ${example.test}; git init -q; node ${CLI} init --yes --preset daily`);

  const server = await startDuckgate(root, { variables });
  const bare = () =>
    run(example.test).then(
      ({ stdout }) =>
        () =>
          spoke(stdout),
    );
  const rounds = ['Maven', 'Gradle'].includes(name) ? 3 : 9;
  const [ours, theirs, nothing] = await interleave(rounds, [
    confined(server, example.test, spoke),
    bare,
    confined(server, 'true'),
  ]);
  reportRatio(name, [ours, { median: 1.2 * theirs.median + nothing.median }], {
    against: `1.2 × bare (${theirs.median.toFixed(0)} ms) + \`true\` (${nothing.median.toFixed(0)} ms) =`,
    goal: 1,
  });
  await server.stop();

  // Outside a draft, a line that is more than an install has no network.
  const live = await startDuckgate(root, { variables, flags: ['--mode', 'trusted'] });
  (await confined(live, 'true')())();
  const [file, from, to] = example.add;
  const command =
    example.fetches ??
    (Array.isArray(example.add) ? `sed -i "s|${from}|${to}|" ${file}; ${example.test}` : `true; ${example.add}`);
  async function fails() {
    const reply = await live.request('tools/call', { name: 'shell_exec', arguments: { command, purpose: 'Measure' } });
    return () => match(reply.content[0].text, /was offline|reaches no outside host/);
  }
  if (name !== 'CMake')
    reportAlone(`${name}, failing offline`, ...(await interleave(1, [fails], { warmUp: 0 })), { goal: 10_000 });
  await live.stop();
}
registries.close();
