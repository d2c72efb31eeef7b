import { expect, onTestFinished, test } from 'vitest';
import { appendLog, appendStart, readLog } from '../../src/store/log.ts';
import { ENDINGS } from '../../src/store/log-queries.ts';
import { Store } from '../../src/store/store.ts';
import { scratch } from '../support/scratch.ts';

test('every mix of filters gives the rows that going through the whole log gives, and reads no table through', () => {
  const store = new Store(scratch());
  onTestFinished(() => store.close());
  const statuses = [...ENDINGS, 'started'];
  const roles = ['worker', 'gate', 'sub_planner'];
  const tasks = ['one', 'two', null, 'one', 'three'];
  const details = [
    { subject: 'src/A.js' },
    { changed: ['src/b.js', 'src/a.js'], files: 2 },
    { subject: 'b', files: 0 },
    {},
  ];
  for (let n = 0; n < 300; n++) {
    const entry = { id: `${n}`, tool: n % 11 < 3 ? 'git' : 'fs_read', status: statuses[n % 7], role: roles[n % 3] };
    (entry.status === 'started' ? appendStart : appendLog)(store, { ...entry, task: tasks[n % 5], ...details[n % 4] });
    if (n % 14 === 6) appendLog(store, { ...entry, status: 'done' });
  }
  const all = readLog(store, { limit: 1000 });
  const calls = all.filter((row) => all.find(({ id }) => id === row.id) === row);
  const fits = (row, { tasks, file, changed, ...plain }) =>
    Object.entries(plain).every(([key, value]) => !value || row[key] === value) &&
    (!tasks || tasks.includes(row.task)) &&
    (!changed || row.files > 0) &&
    (!file || [row.subject ?? '', ...(row.changed ?? [])].some((name) => name.toLowerCase().includes('a.js')));

  const plans = new Set();
  const explaining = {
    get: (...query) => store.get(...query),
    all(sql, ...values) {
      for (const { detail } of store.all(`EXPLAIN QUERY PLAN ${sql}`, ...values)) plans.add(detail);
      return store.all(sql, ...values);
    },
  };
  for (const whose of [{}, { task: 'one' }, { tasks: ['two', 'three'] }, { task: 'unknown' }])
    for (const role of [undefined, 'gate'])
      for (const status of [undefined, 'done', 'withdrawn'])
        for (const search of [{}, { tool: 'git' }, { file: 'a.JS' }, { changed: true, file: 'a.js' }]) {
          const filter = { ...whose, role, status, ...search };
          const fitting = calls.filter((row) => fits(row, filter));
          const read = (range) =>
            readLog(explaining, { ...filter, ...range, endings: true, unfinished: true, limit: 7 });
          expect(read({})).toEqual(fitting.slice(0, 7));
          expect(read({ before: 200 })).toEqual(fitting.filter(({ seq }) => seq < 200).slice(0, 7));
          expect(read({ after: 50 })).toEqual(
            fitting
              .filter(({ seq }) => seq > 50)
              .reverse()
              .slice(0, 7),
          );
        }
  const ofTheLog = [...plans].filter((plan) => / log\b/.test(plan));
  expect(ofTheLog).toContain('SCAN log USING COVERING INDEX log_to_search');
  expect(ofTheLog.filter((plan) => !/COVERING INDEX|rowid=\?/.test(plan))).toEqual([]);
});
