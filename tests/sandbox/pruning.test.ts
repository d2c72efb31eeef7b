import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDatabase } from '../../src/store/sqlite.ts';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { storeFile } from '../support/store.ts';

const DAY_MS = 86_400_000;
const POLICY = { mode: 'trusted', allowed_tools: [{ name: 'fs_write', paths: ['src/**'], max_files: 500 }] };
const SHIFTED = `--import ${new URL('../faults/shifted-clock.mjs', import.meta.url)}`;

async function writeUpTo(agent, ids, count) {
  while (ids.length < count) {
    const content = `${ids.length}\n`;
    ids.push((await agent.finish('fs_write', { path: `src/${ids.length}`, content, purpose: 'Fill' })).id);
  }
}

// The 200th changeset starts the pruning, so the first 100 are the only ones that may go.
test.for([
  { days: 31, endsItsTask: true, firstKept: 100 },
  { days: 29, endsItsTask: true, firstKept: 0 },
  { days: 31, endsItsTask: false, firstKept: 0 },
])('pruning, with changes $days days old (their task has ended: $endsItsTask)', async (given) => {
  const { connect, run, exists } = await project({ policy: POLICY });
  const shift = join(scratch({ shift: String(-given.days * DAY_MS) }), 'shift');
  const ids = [];
  const longAgo = await connect({ env: { CLOCK_SHIFT_FILE: shift, NODE_OPTIONS: SHIFTED } });
  await writeUpTo(longAgo, ids, 199);
  if (given.endsItsTask) await longAgo.client.close();
  await writeUpTo(await connect(), ids, 200);

  for (const index of [0, 99, 100]) {
    const { status } = await run(['undo', ids[index], '--yes']);
    const kept = index >= given.firstKept;
    expect([status === 0, exists(`src/${index}`)], `change ${index}`).toEqual([kept, !kept]);
  }
});

test('pruning by size keeps the newest gigabyte, and undoing the task takes back just what is kept', async () => {
  const { connect, cli, jsonLines, state, path } = await project({ policy: POLICY });
  const ids = [];
  const agent = await connect();
  await writeUpTo(agent, ids, 199);
  await agent.client.close();
  // Recorded sizes spare the test from writing a gigabyte: 146 changes of 7 MB fit, and 147 do not.
  const database = openDatabase(storeFile({ state }), 5000);
  database.prepare('UPDATE changesets SET bytes = ?').run(7 * 1024 ** 2);
  database.close();
  await writeUpTo(await connect(), ids, 200);

  const { task } = (await jsonLines('log')).find(({ id }) => id === ids[198]);
  await cli('undo', '--task', task, '--yes');
  const pruned = Array.from({ length: 199 - 146 }, (_, index) => String(index));
  expect(new Set(readdirSync(path('src')))).toEqual(new Set([...pruned, '199']));
});
