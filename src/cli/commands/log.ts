import stringWidth from 'string-width';
import { Problem } from '../../base/problem.ts';
import { type Language, listOf, verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as words from '../../messages/log.ts';
import { exitCode, marksOf, OUTCOMES, subjectOf } from '../../messages/records.ts';
import { type CallRecord, callRecord } from '../../records/calls.ts';
import { Fates } from '../../records/fates.ts';
import { taskAndSubtasks } from '../../records/history.ts';
import { type LogRow, readLog, verifyLog } from '../../store/log.ts';
import type { LogQuery } from '../../store/log-queries.ts';
import type { Handler } from '../../terminal/command.ts';
import { padEnd, paint, print, type Style } from '../../terminal/style.ts';

const PAGE = 1000;
const LOOK_AGAIN = 2000;
const SHOWN_BY_DEFAULT = 50;
const STEPS = Object.keys(words.STEPS);
const LABELS = { ...words.STEPS, ...OUTCOMES };
const COLOURS: Partial<Record<keyof typeof LABELS, Style>> = {
  done: 'green',
  denied: 'red',
  failed: 'red',
  error_exit: 'red',
  check_failed: 'red',
  declined: 'yellow',
  unchecked: 'yellow',
  interrupted: 'yellow',
};

interface Options extends Pick<LogQuery, 'id' | 'task' | 'role' | 'status' | 'tool' | 'file' | 'changed'> {
  readonly limit?: string;
  readonly steps?: boolean;
  readonly follow?: boolean;
}

function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(5, 19).replace('T', ' ');
}

/** A step on the way has no `outcome`. */
function lineOf(row: LogRow & Partial<CallRecord>, language: Language): string {
  const { time, id, role, agent, tool, code, exit_code, comments = [] } = row;
  const status = row.outcome ?? row.status;
  const width = Math.max(...Object.values(LABELS).map((name) => stringWidth(name[language])));
  const outcome = paint(COLOURS[status] ?? 'dim', padEnd(LABELS[status]?.[language] ?? visibleLine(status), width));
  const notes = listOf([
    !!code && verbatim(code),
    !!exit_code && exitCode(exit_code),
    typeof row.person === 'string' && verbatim(row.person),
    ...marksOf(row),
    ...comments.map((comment) => verbatim(`"${comment}"`)),
  ])[language];
  const what = subjectOf(row)[language] + (notes ? visibleLine(` (${notes})`) : '');
  return [
    paint('dim', localTime(time)),
    id,
    outcome,
    padEnd(visibleLine(agent ? `${role} ${agent}` : role), 24),
    padEnd(visibleLine(tool), 11),
    what,
  ]
    .join('  ')
    .trimEnd();
}

export const log: Handler<Options> = async ({ options, project: { store }, language, say, json }) => {
  const { id, task, role, status, tool, file, changed, limit } = options;
  if (limit !== undefined && !/^[1-9]\d{0,8}$/.test(limit))
    throw new Problem('invalid_arguments', words.badLimit(limit));
  // A person mostly wants to know how each call ended. A program gets every row.
  const endings = !options.json && !options.steps && id === undefined && !STEPS.includes(status ?? '');
  const tasks = task === undefined ? undefined : taskAndSubtasks(store, task);
  const filter = { id, tasks, role, status, tool, file, changed, endings, unfinished: !options.follow };
  const recordOf = (row: LogRow, fates: Fates) =>
    endings || !STEPS.includes(row.status) ? callRecord(store, row, fates) : row;
  const most = limit === undefined ? (options.json ? undefined : SHOWN_BY_DEFAULT) : Number(limit);
  const newest = most === undefined ? [] : readLog(store, { ...filter, limit: most });
  let after = (newest.at(-1)?.seq ?? 1) - 1;

  async function printNew(): Promise<void> {
    const nextPage = () => readLog(store, { ...filter, after, limit: PAGE });
    for (let rows = nextPage(); rows.length > 0; rows = nextPage()) {
      const fates = new Fates(store);
      for (const row of rows) {
        if (options.json) json(row);
        else print(lineOf(recordOf(row, fates), language));
        after = row.seq;
      }
      // A slow reader must not make a million rows pile up in memory.
      await new Promise((resolve) => process.stdout.write('', resolve));
      if (!process.stdout.writable) return;
    }
  }

  if (!options.follow) {
    await printNew();
    if (after === 0 && !options.json) say(words.logEmpty);
    return;
  }
  for await (const _ of store.notifier.rounds(LOOK_AGAIN)) {
    store.refresh();
    await printNew();
    if (!process.stdout.writable) break;
  }
};

export const verify: Handler<{ head?: string }> = ({ options, project: { store }, say, json }) => {
  const result = verifyLog(store, options.head);
  if (options.json) json(result);
  else if (result.broken_at !== undefined) say(words.logBroken(result.broken_at));
  else if (!result.ok) say(words.headMissing);
  else say(result.rows === 0 ? words.noRows : words.logIntact(result.rows, result.head));
  return result.ok ? 0 : 1;
};
