import { expect, onTestFinished, test } from 'vitest';
import { appendLog, ENDINGS, readLog } from '../../src/store/log.ts';
import { Store } from '../../src/store/store.ts';
import { scratch } from '../support/scratch.ts';

test('every mix of filters gives the rows that going through the whole log gives', () => {
  const store = new Store(scratch());
  onTestFinished(() => store.close());
  const statuses = [...ENDINGS, 'asked'];
  const [roles, tasks] = [
    ['worker', 'gate', 'sub_planner'],
    ['one', 'two', null, 'one', 'one'],
  ];
  for (let n = 0; n < 300; n++)
    appendLog(store, { id: `${n}`, tool: 'fs_read', status: statuses[n % 7], role: roles[n % 3], task: tasks[n % 5] });
  const endings = readLog(store, { limit: 300 }).filter(({ status }) => status !== 'asked');

  for (const task of [undefined, 'one', 'unknown'])
    for (const role of [undefined, ...roles])
      for (const status of [undefined, 'done', 'withdrawn']) {
        const filter = { task, role, status };
        const fitting = endings.filter((row) =>
          Object.entries(filter).every(([key, value]) => !value || row[key] === value),
        );
        const read = (range) => readLog(store, { ...filter, ...range, endings: true, limit: 7 });
        expect(read({ before: 200 })).toEqual(fitting.filter(({ seq }) => seq < 200).slice(0, 7));
        expect(read({ after: 50 })).toEqual(
          fitting
            .filter(({ seq }) => seq > 50)
            .reverse()
            .slice(0, 7),
        );
      }
});
