// What it costs to land a draft's commits, from the yes and with no signing. It needs Linux and bubblewrap.
import { equal } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportRatio, summarise } from './support/measure.mjs';
import { env, writeFile } from './support/servers.mjs';

const ROUNDS = 5;
const FILES = 200;
const POLICY = `mode: draft
allowed_tools:
  - { name: fs_read, paths: ["**"] }
  - { name: fs_write, paths: ["src/**"], max_files: 1000 }
  - { name: shell_exec, allowed_commands: ["*"], read_project: true, git_history: true }
  - { name: git, allowed_operations: [commit] }
`;
const { openGate } = await import(new URL('../dist/index.mjs', import.meta.url).href);

async function round(commits) {
  const root = mkdtempSync(join(env.HOME, 'commits-'));
  const shell = (script, input) => execFileSync('bash', ['-ec', script], { cwd: root, env, input, encoding: 'utf8' });
  for (let index = 0; index < FILES; index++) writeFile(root, `src/${index % 10}/file-${index}.txt`, `file ${index}\n`);
  writeFileSync(join(root, 'duckgate.yaml'), POLICY);
  shell(
    'git init -qb work; git config user.name Pat; git config user.email pat@example.com; git add -A; git commit -qm Start',
  );

  let saidYes;
  const ask = () => {
    saidYes = performance.now();
    return { choice: 'yes' };
  };
  const gate = openGate({ root, ask, trustPolicy: true });
  const command = `for n in $(seq ${commits}); do echo $n >> src/$((n % 10))/file-$((n % 100)).txt; git commit -qam "Step $n"; done`;
  equal((await gate.call('shell_exec', { command, purpose: 'Measure' })).exit_code, 0);
  const { status, text } = await gate.call('submit', { summary: 'Measure' });
  const landing = performance.now() - saidYes;
  equal(status, 'done', text);
  await gate.close();

  const [tree, patches] = [shell('git rev-parse HEAD^{tree}'), shell(`git format-patch --stdout -${commits}`)];
  shell(`git reset -q --hard HEAD~${commits}; git prune --expire now`);
  const began = performance.now();
  shell('git am -q', patches);
  const am = performance.now() - began;
  equal(shell('git rev-parse HEAD^{tree}'), tree);
  return [landing, am];
}

async function measure(commits) {
  const rounds = [];
  for (let count = 0; count < ROUNDS; count++) rounds.push(await round(commits));
  return [0, 1].map((side) => summarise(rounds.map((times) => times[side])));
}

const [fifty, many] = [await measure(50), await measure(200)];
reportRatio('landing 50 commits', fifty, { against: '`git am`', goal: 5 });
reportRatio('landing 200 commits', [many[0], fifty[0]], { against: '50', goal: 4 });
