// Whether a question costs more for those that came before it, over 5,000 of them in one task of one process.
import { equal } from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { reportRatio, summarise } from './support/measure.mjs';
import { makeProject } from './support/servers.mjs';

const { openGate } = await import(new URL('../dist/index.mjs', import.meta.url).href);

const QUESTIONS = 5000;
const COMPARED = 500;
const WARM_UP = 500;

for (const [choice, status] of [
  ['yes', 'done'],
  ['no', 'declined'],
]) {
  let asked = 0;
  function ask() {
    asked++;
    return { choice };
  }
  const gate = openGate({ root: makeProject({ mode: 'standard', mostLines: 1_000_000 }), ask });
  const samples = [];
  for (let round = 0; round < WARM_UP + QUESTIONS; round++) {
    // A no is remembered, so each refused write needs a file of its own.
    const path = `src/${choice === 'no' ? round : round % 10}.ts`;
    const start = process.cpuUsage();
    const outcome = await gate.call('fs_write', { path, content: `export const n = ${round};\n`, purpose: 'Count' });
    // Work that the call left for the event loop counts too.
    await setImmediate();
    const { user, system } = process.cpuUsage(start);
    if (round >= WARM_UP) samples.push((user + system) / 1000);
    equal(outcome.status, status, outcome.text);
  }
  equal(asked, WARM_UP + QUESTIONS);
  await gate.close();
  const ends = [samples.slice(-COMPARED), samples.slice(0, COMPARED)].map(summarise);
  reportRatio(`CPU time of the last questions, each answered ${choice}`, ends, { against: 'the first', goal: 1.25 });
}
