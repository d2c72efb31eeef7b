// From a yes in one process to the finished write in another, and what a server costs while it waits.
import { equal } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { reportAlone, summarise } from './support/measure.mjs';
import { internals, makeProject, startDuckgate } from './support/servers.mjs';

const { Project, openRequests, answerRequest } = await internals(`
  export { Project } from './project/project.ts';
  export { openRequests, answerRequest } from './approvals/requests.ts';
`);
const root = makeProject({ mode: 'standard' });
const { store } = new Project({ root });
const server = await startDuckgate(root);

/** Starts a write, and runs `meanwhile` while its question is open. Gives the time from the yes to the reply. */
async function approvedWrite(content, meanwhile) {
  const reply = server.call('fs_write', { path: 'src/a.txt', content, purpose: 'Measure' });
  while (openRequests(store).length === 0) await sleep(5);
  await meanwhile();
  const start = performance.now();
  answerRequest(store, openRequests(store)[0].serial, { choice: 'yes' }, 'inbox');
  const { status } = await reply;
  const elapsed = performance.now() - start;
  equal(status, 'done');
  equal(readFileSync(join(root, 'src/a.txt'), 'utf8'), content);
  return elapsed;
}

const samples = [];
for (let round = 0; round < 200; round++) samples.push(await approvedWrite(`${round}\n`, () => sleep(20)));
reportAlone('an answer, until the action has finished', summarise(samples), { goal: 50 });

async function reportWakeUps(state) {
  const wakeUps = () =>
    Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]);
  const before = wakeUps();
  await sleep(10_000);
  console.log(`wake-ups in 10 s, ${state}: ${wakeUps() - before}`);
}

if (process.platform === 'linux') {
  // Node tidies its heap for a while after a burst of work.
  await sleep(20_000);
  await reportWakeUps('idle');
  await approvedWrite('last\n', () => sleep(500).then(() => reportWakeUps('with a question open')));
}
await server.stop();
