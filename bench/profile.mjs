// Where a server's time goes, by V8's sampling profiler. It samples by the clock, so waiting for the disk counts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeProject, startDuckgate } from './support/servers.mjs';
import { fileWork } from './support/work.mjs';

const CALLS = 5000;

/** A sample belongs to the first part that has all the functions of one of its lists on the stack. */
const PARTS = {
  'flushing the file and its folder': [['fsyncSync']],
  'reading the policy, and deciding': [['auth'], ['authorize'], ['decide'], ['findingsOn']],
  'the store: the log and the undo journal': [['transaction'], ['transactionWhenFree'], ['guarded'], ['refresh']],
  'the work itself': [['prepare'], ['perform'], ['performChangeset'], ['stage']],
  'collecting garbage': [['(garbage collector)']],
};
const REST = 'the MCP SDK, pipes, Node and the rest';

function partOf(stack) {
  const fits = (names) => names.every((name) => stack.includes(name));
  return Object.keys(PARTS).find((part) => PARTS[part].some(fits)) ?? REST;
}

/** Microseconds by part, for the samples between two times of the monotonic clock. */
function timesIn({ nodes, samples, timeDeltas, startTime }, from, to) {
  const stacks = new Map();
  // A node comes after its parent. The bundler numbers names that clash.
  for (const { id, callFrame, children = [] } of nodes) {
    const stack = [...(stacks.get(id) ?? []), callFrame.functionName.replace(/\d+$/, '')];
    for (const each of [id, ...children]) stacks.set(each, stack);
  }
  const times = new Map();
  let time = startTime;
  for (const [index, id] of samples.entries()) {
    time += timeDeltas[index];
    if (time < from || time > to || stacks.get(id).includes('(idle)')) continue;
    const part = partOf(stacks.get(id));
    times.set(part, (times.get(part) ?? 0) + timeDeltas[index]);
  }
  return [...times].sort((a, b) => b[1] - a[1]);
}

const microseconds = () => Number(process.hrtime.bigint() / 1000n);

const root = makeProject();
const file = join(root, 'server.cpuprofile');
for (const [work, { ours, flags }] of Object.entries(fileWork(root))) {
  const nodeFlags = ['--cpu-prof', '--cpu-prof-name=server.cpuprofile'];
  const server = await startDuckgate(root, { nodeFlags, flags });
  const call = ours(server);
  for (let round = 0; round < CALLS / 10; round++) (await call(round))();
  const from = microseconds();
  for (let round = 0; round < CALLS; round++) (await call(CALLS / 10 + round))();
  const to = microseconds();
  await server.stop();

  const times = timesIn(JSON.parse(readFileSync(file, 'utf8')), from, to);
  const total = times.reduce((sum, [, time]) => sum + time, 0);
  console.log(`${work}: the server is busy for ${(total / CALLS).toFixed(0)} µs a call`);
  for (const [part, time] of times) console.log(`${((100 * time) / total).toFixed(0).padStart(5)}%  ${part}`);
}
