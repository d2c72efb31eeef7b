// What `duckgate run` costs beside the bare client. Both run in a network with loopback only, against a scripted model.
import { equal, ok } from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { installPackages, repository } from '../scripts/setup.mjs';
import { startInternet } from '../tests/support/internet.mjs';
import { reportAlone, reportRatio, summarise } from './support/measure.mjs';
import { CLI, env, internals, makeProject, plantTree, writeFile } from './support/servers.mjs';

const clients = join(repository, 'tests/real-clients');
installPackages(clients);
const { anthropic } = await internals(`export * from '../tests/real-clients/wire-formats.ts';`);

function projectOf(files) {
  const root = makeProject({ mode: 'draft', mostFiles: 1000 });
  writeFile(root, 'duckgate.yaml', readFileSync(join(root, 'duckgate.yaml'), 'utf8').replace('"true"', '"*"'));
  plantTree(root, files);
  execFileSync('sh', ['-c', 'git init -q; git add -A; git -c user.name=B -c user.email=b@b.test commit -qm Start'], {
    cwd: root,
    env,
  });
  execFileSync(process.execPath, [CLI, 'policy', 'accept', '--yes'], { cwd: root, env });
  return root;
}
const root = projectOf(2000);

// The model gives the calls of `script` one by one, and notes when each request came.
let [script, times] = [[], []];
const model = createServer(async (request, response) => {
  const isTurn = (await text(request)).includes('"Bash"');
  if (isTurn) times.push(performance.now());
  const call = isTurn && script[times.length - 1];
  response
    .writeHead(200, { 'content-type': 'text/event-stream' })
    .end(anthropic.stream(call ? { call } : { text: 'Done.' }));
});
const internet = await startInternet({});
const port = await internet.listen(model, '127.0.0.1');

async function start(words, { cwd = root, bin = 'real' } = {}) {
  const variables = {
    ...env,
    PATH: `${join(env.HOME, bin)}:${env.PATH}`,
    SHELL: '/bin/bash',
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`,
    ANTHROPIC_AUTH_TOKEN: 'a-dummy-key-for-the-scripted-model',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    IS_SANDBOX: '1',
  };
  const [program, ...args] = [...internet.enter, `--wd=${cwd}`, 'env', ...words];
  const child = spawn(program, args, { env: variables, stdio: ['ignore', 'pipe', 'ignore'] });
  await once(child, 'spawn');
  return child;
}
const RUN = [process.execPath, CLI, 'run'];
const WAYS = [
  [...RUN, 'claude'],
  ['claude', '--dangerously-skip-permissions'],
];

/** Lets both ways take turns, after a round that warms up, and summarises the samples that `measure` gives. */
async function compare(rounds, measure) {
  const samples = [[], []];
  for (let round = 0; round <= rounds; round++) {
    for (const way of round % 2 ? [0, 1] : [1, 0]) {
      const measured = await measure(WAYS[way], `${round}-${way}`);
      if (round > 0) samples[way].push(measured);
    }
  }
  return samples.map((each) => summarise(each.flat()));
}

async function play(words, calls) {
  [script, times] = [calls, []];
  const began = performance.now();
  const child = await start([...words, '-p', 'go']);
  child.stdout.resume();
  equal((await once(child, 'close'))[0], 0);
  equal(times.length, calls.length + 1);
  return { start: times[0] - began, task: times.at(-1) - times[0] };
}

writeFile(env.HOME, 'real/.keep', '');
symlinkSync(
  join(clients, `node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`),
  join(env.HOME, 'real/claude'),
);
const starts = await compare(10, async (words) => (await play(words, [])).start);
reportRatio('Claude Code, to its first request', starts, { against: 'bare', goal: 1.3 });

const callsFor = (name) =>
  Array.from({ length: 100 }, (_, index) => ({
    id: `call_${index}`,
    ...(index % 2
      ? { name: 'Bash', args: { command: `cat src/${name}/${index - 1}.txt` } }
      : { name: 'Write', args: { file_path: join(root, `src/${name}/${index}.txt`), content: 'Quack\n' } }),
  }));
const tasks = await compare(5, async (words, name) => (await play(words, callsFor(name))).task);
reportRatio('50 writes and 50 commands', tasks, { against: 'bare', goal: 1.05 });

// A client that only times its requests, each with 200 KB of conversation.
writeFile(
  env.HOME,
  'timer/claude',
  `#!/usr/bin/env node
const body = JSON.stringify({ messages: Array(400).fill({ role: 'user', content: [{ type: 'text', text: 'x'.repeat(450) }] }) });
const headers = { authorization: 'Bearer ' + process.env.ANTHROPIC_AUTH_TOKEN };
function ask(left) {
  const began = performance.now();
  require('http').request(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', headers }, (reply) => {
    reply.once('data', () => console.log(reply.statusCode === 200 ? performance.now() - began : NaN));
    reply.on('end', () => left > 1 && ask(left - 1));
  }).end(body);
}
ask(200);`,
);
chmodSync(join(env.HOME, 'timer/claude'), 0o755);
const [relayed, direct] = await compare(3, async (words) => {
  const samples = (await text((await start(words, { bin: 'timer' })).stdout)).trim().split('\n').map(Number);
  ok(samples.length === 200 && samples.every((each) => each > 0));
  return samples;
});
reportAlone('added to a first token by the relay', { median: relayed.median - direct.median }, { goal: 5 });

const IDLE_SECONDS = 30;
const idle = await start([...RUN, 'sh', '-c', 'echo ready; exec sleep 3600'], { cwd: projectOf(200_000) });
await once(idle.stdout, 'data');
await pause(10_000);
// A tick is a hundredth of a second, so ticks in a second are percent.
const ticks = () =>
  readFileSync(`/proc/${idle.pid}/stat`, 'utf8')
    .split(' ')
    .slice(13, 17)
    .reduce((sum, each) => sum + Number(each), 0);
const before = ticks();
await pause(IDLE_SECONDS * 1000);
reportAlone(
  'CPU of an idle run on 200,000 files',
  { median: (ticks() - before) / IDLE_SECONDS },
  { goal: 1, unit: '%' },
);
idle.kill();
await once(idle, 'close');
await internet.close();
