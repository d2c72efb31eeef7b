// A hub with 1,000 connected machines and 5,000 open requests: on SQLite, then as two replicas on PostgreSQL.
// The crowd is the gate's own client, with no project behind it. One real gate and Chromium are timed among them.
import { equal, ok } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { followPage, issueTokens, joinCrowd, startPostgres, startReplica } from './support/hub.mjs';
import { interleave, reportRatio, summarise } from './support/measure.mjs';
import { CLI, env, makeProject, startDuckgate } from './support/servers.mjs';

const [MACHINES, OPEN_EACH] = [1000, 5];
const [ROUNDS, ROUNDS_A_SECOND] = [1000, 25];
const REAL_ROUNDS = 200;
// Longer than a stream's beat.
const IDLE_SECONDS = 30;
const GOAL = { milliseconds: 250, megabytes: 300 };

const verdict = (value, goal) => `goal ${goal}: ${value < goal ? 'met' : 'MISSED'}`;
function report(work, samples) {
  const { median, p99 } = summarise(samples);
  console.log(`${work}: ${median.toFixed(1)} ms (p99 ${p99.toFixed(0)}); p99 ${verdict(p99, GOAL.milliseconds)}`);
}

async function answer(url, key, id) {
  const init = { method: 'POST', headers: { authorization: `Bearer ${key}` }, body: '{"choice":"yes"}' };
  const response = await fetch(`${url}/api/v1/requests/${id}/answer`, init);
  equal(response.status, 200, await response.text());
}

/** On a schedule, whether or not the last has finished, so a slow hub cannot slow its own load. */
async function underLoad(crowd, url, key) {
  const page = await followPage(url, key);
  equal(page.open, MACHINES * OPEN_EACH);
  const [questions, answers] = [[], []];
  const start = performance.now();
  async function round(index) {
    const due = start + (index * 1000) / ROUNDS_A_SECOND;
    await sleep(due - performance.now());
    const machine = crowd[index % MACHINES];
    const id = machine.nextId();
    await Promise.all([page.shows(id), machine.ask(id)]);
    const shown = performance.now();
    questions.push(shown - due);
    await Promise.all([machine.hears(id), answer(url, key, id)]);
    answers.push(performance.now() - shown);
  }
  await Promise.all(Array.from({ length: ROUNDS }, (_, index) => round(index)));
  page.close();
  report(`at ${ROUNDS_A_SECOND} a second, a question reaches the page's stream`, questions);
  report(`at ${ROUNDS_A_SECOND} a second, an answer reaches its machine`, answers);
}

/** In the page: resolves once the queue shows `text`, and a frame has been drawn. */
const queued = (text) =>
  new Promise((resolve) => {
    const queue = document.querySelector('.queue');
    const look = () => {
      if (!queue.textContent.includes(text)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(resolve));
    };
    const observer = new MutationObserver(look);
    observer.observe(queue, { childList: true, subtree: true });
    look();
  });

function optedIn() {
  const root = makeProject({ mode: 'standard', mostFiles: 1000 });
  appendFileSync(join(root, 'duckgate.yaml'), 'approval: { channels: [hub], wait: 0s }\n');
  execFileSync(process.execPath, [CLI, 'policy', 'accept', '--yes'], { cwd: root, env });
  return root;
}

async function endToEnd([gatesUrl, pageUrl], token, key) {
  const root = optedIn();
  const gate = await startDuckgate(root, { variables: { DUCKGATE_HUB: gatesUrl, DUCKGATE_HUB_TOKEN: token } });
  const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
  const page = await browser.newPage({ viewport: { width: 390, height: 780 } });
  await page.goto(`${pageUrl}/#key=${key}`);
  await page.locator('.queue').waitFor();

  const [questions, answers] = [[], []];
  for (let round = -REAL_ROUNDS / 10; round < REAL_ROUNDS; round++) {
    const path = `src/real${round}.txt`;
    const start = performance.now();
    const write = gate.call('fs_write', { path, content: 'new\n', purpose: 'Measure' });
    const [{ id }] = await Promise.all([write, page.evaluate(queued, path)]);
    const drawn = performance.now();
    await answer(pageUrl, key, id);
    while ((await gate.call('wait', { id })).status === 'pending') await sleep(1);
    if (round >= 0) questions.push(drawn - start);
    if (round >= 0) answers.push(performance.now() - drawn);
    equal(readFileSync(join(root, path), 'utf8'), 'new\n');
    await sleep(50);
  }
  report("from a real agent's call until Chromium has drawn its question", questions);
  report('from the answer until the real gate has finished the write', answers);
  await Promise.all([browser.close(), gate.stop()]);
}

/** Gives each process's milliseconds of CPU during `work`. */
async function cpuDuring(processes, work) {
  const before = processes.map(({ cpu }) => cpu());
  await work();
  return processes.map(({ cpu }, index) => cpu() - before[index]);
}

async function measure(name, count, postgres) {
  console.log(`\n${name}; the machine's load is ${loadavg()[0].toFixed(1)}`);
  const replicas = await Promise.all(Array.from({ length: count }, () => startReplica(postgres?.url)));
  const urls = [replicas[0].url, replicas.at(-1).url];
  const { key, tokens } = await issueTokens(postgres?.url, MACHINES + 1);
  const empty = replicas[0].megabytes('VmRSS');
  // All machines are on one replica, and the people on the other.
  const crowd = await joinCrowd(urls[0], tokens.slice(1), OPEN_EACH);
  const processes = [...replicas, ...(postgres ? [postgres] : [])];
  const names = postgres ? "the machines' replica, the page's, PostgreSQL" : 'the hub';

  const busy = await cpuDuring(processes, () => underLoad(crowd, urls[1], key));
  console.log(
    `CPU for a question and its answer (${names}): ${busy.map((ms) => (ms / ROUNDS).toFixed(1)).join(', ')} ms`,
  );
  await endToEnd(urls, tokens[0], key);

  await sleep(2000);
  const counts = () => [crowd.calls(), postgres?.statements() ?? 0];
  const before = counts();
  ok(before[0] > 0 && (!postgres || before[1] > 0), 'the counters count');
  const idle = await cpuDuring(replicas, () => sleep(IDLE_SECONDS * 1000));
  const [calls, statements] = counts().map((value, index) => value - before[index]);
  console.log(
    `idle for ${IDLE_SECONDS} s: ${calls} calls,${postgres ? ` ${statements} statements,` : ''} ${idle.join(', ')} ms of CPU`,
  );
  const peaks = replicas.map(({ megabytes }) => megabytes('VmHWM'));
  console.log(
    `memory: ${empty} MB empty, ${peaks.join(', ')} MB at the peak; ${verdict(Math.max(...peaks), GOAL.megabytes)}`,
  );
  crowd.leave();
  for (const running of processes) await running.stop();
}

async function starts() {
  const hub = await startReplica();
  const { tokens } = await issueTokens(undefined, 1);
  const variables = { DUCKGATE_HUB: hub.url, DUCKGATE_HUB_TOKEN: tokens[0] };
  const start = (root, options) => async () => (await startDuckgate(root, options)).stop;
  const plain = makeProject();
  const contenders = [start(plain), start(plain, { variables }), start(optedIn(), { variables })];
  const [alone, joined, takingPart] = await interleave(90, contenders);
  reportRatio('start to first tools/list, joined', [joined, alone], { against: 'not joined' });
  reportRatio('the same, with the channel in the policy', [takingPart, alone], { against: 'not joined' });
  await hub.stop();
}

await starts();
await measure('SQLite', 1);
await measure('PostgreSQL, two replicas', 2, await startPostgres());
