// The inbox page, in the system's Chromium against a real gate.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { reportAlone, summarise } from './support/measure.mjs';
import { drawn, withPage } from './support/page.mjs';
import { measureReview } from './support/review.mjs';
import { env, makeProject } from './support/servers.mjs';

const ROWS = 1_000_000;
// A frame comes every 16.7 ms, and a dropped one would double that.
const SMOOTH_FRAME = 20;

const report = (work, times, goal) => reportAlone(work, summarise(times), { goal });

/**
 * Rows of the log's shape, without its hash chain, which the page does not read. Most are a worker's finished reads.
 * The rare role, outcome, task, tool and change are the oldest, so a query that scans has to go through everything.
 */
function fillLog(state) {
  const database = new DatabaseSync(join(state, readdirSync(state)[0], 'duckgate.db'));
  database.exec(`
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${ROWS})
    INSERT INTO log (id, time, role, task, tool, status, detail, hash)
    SELECT printf('%09x', n), ${Date.now() - ROWS * 1000} + n * 1000,
      CASE WHEN n <= 60 THEN 'root_planner' WHEN n % 10 = 0 THEN 'sub_planner' ELSE 'worker' END,
      CASE WHEN n <= 60 THEN 'rare' WHEN n % 2 = 0 THEN 'huge' ELSE 'task' || (n / 1000) END,
      CASE WHEN n = 62 THEN 'fs_batch' ELSE 'fs_read' END,
      CASE WHEN n <= 60 THEN 'expired' WHEN n % 50 = 1 THEN 'denied' ELSE 'done' END,
      CASE WHEN n = 62 THEN json_object('subject', 'src/first.ts', 'files', 2, 'changed', json_array('src/first.ts', 'src/sixth.ts'))
        ELSE json_object('subject', 'src/components/file' || n || '.ts', 'rule', 'duckgate.yaml:1') END,
      hex(randomblob(32))
    FROM numbers;
    INSERT INTO tasks (id, sender, receiver, state, created, brief)
    SELECT DISTINCT task, 'person', 'worker', 'closed', 0, json_object('goal', task) FROM log ORDER BY task = 'huge';
    UPDATE log_head SET seq = (SELECT max(seq) FROM log);`);
  database.close();
}

/** In the page: scrolls the request by `step` pixels a frame, and gives the time that each frame took. */
async function scrollThrough(step) {
  const body = document.querySelector('.request .body');
  const frame = () => new Promise(requestAnimationFrame);
  const times = [];
  let last = await frame();
  while (body.scrollTop + body.clientHeight < body.scrollHeight - 1) {
    body.scrollTop += step;
    const now = await frame();
    times.push(now - last);
    last = now;
  }
  return times;
}

/** From the agent's call, in another process, to the question with its diff on screen. It is left open. */
async function ask(page, agent, name, content) {
  const shown = page.evaluate(drawn, '.request .line');
  await page.evaluate(() => {});
  const start = Date.now();
  const outcome = agent.call('fs_write', { path: `src/${name}`, content, purpose: 'Measure' });
  const time = (await shown) - start;
  async function decline() {
    await page.getByRole('button', { name: 'Decline' }).click();
    await Promise.all([outcome, page.locator('.empty').waitFor()]);
  }
  return { time, decline };
}

async function measureRequests(page, agent) {
  const times = [];
  for (let round = 0; round < 51; round++) {
    const { time, decline } = await ask(page, agent, `file${round}.ts`, 'export const one = 1;\n'.repeat(30));
    times.push(time);
    await decline();
  }
  report("A server's first request is on the page", times.slice(0, 1));
  report('A request is on the page', times.slice(1), 200);
}

async function measureDiff(page, agent) {
  const line = (_, index) =>
    `export const value${index} = compute(${index}, { retries: 3, label: 'line ${index}' });\n`;
  const { time, decline } = await ask(page, agent, 'long.ts', Array.from({ length: 5000 }, line).join(''));
  report('A diff of 5,000 lines is on the page', [time]);
  await page.evaluate(drawn, '.line[data-after="5000"]');
  report('A frame, scrolling it at 200 px a frame', await page.evaluate(scrollThrough, 200), SMOOTH_FRAME);
  await decline();
}

/** From the inbox to a view with `selector` drawn. */
async function open(page, hash, selector) {
  await page.evaluate(() => location.assign('#inbox'));
  await page.evaluate(drawn, '.inbox-view > .empty');
  const start = await page.evaluate((to) => {
    location.assign(to);
    return Date.now();
  }, hash);
  return (await page.evaluate(drawn, selector)) - start;
}

async function measureActivity(page) {
  const filters = [
    ...[
      '',
      'role=worker',
      'role=root_planner',
      'status=done',
      'status=went_badly',
      'status=expired',
      'task=huge',
      'task=rare',
    ],
    ...['role=worker&status=done', 'role=worker&status=expired', 'task=huge&status=denied'],
    ...['task=huge&role=root_planner', 'task=huge&role=worker&status=denied', 'status=done&before=100'],
    ...['file=components', 'file=file7.ts', 'file=nowhere', 'tool=fs_batch', 'changed=1'],
    ...['file=sixth.ts&changed=1', 'task=huge&role=worker&status=done&file=nowhere'],
  ];
  console.log(`Activity opens, on a log of ${ROWS.toLocaleString('en')} rows:`);
  for (const filter of filters) {
    const times = [];
    for (let round = 0; round < 5; round++)
      times.push(await open(page, `#activity?${filter}`, '.page .row, .page .empty'));
    report(`  ${filter || 'no filter'}`, times, 500);
  }
}

async function measureTasks(page) {
  const times = [];
  for (let round = 0; round < 5; round++) times.push(await open(page, '#tasks', '.task'));
  report('Tasks opens, with 1,000 tasks of which one has half the log', times, 500);
}

const cwd = makeProject({ mode: 'standard', mostLines: 10_000 });
fillLog(env.DUCKGATE_STATE_DIR);
await withPage(cwd, async (page, agent) => {
  await measureRequests(page, agent);
  await measureDiff(page, agent);
  await measureActivity(page);
  await measureTasks(page);
});
await measureReview();
