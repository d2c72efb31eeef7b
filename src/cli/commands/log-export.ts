import { hostname } from 'node:os';
import { basename } from 'node:path';
import { sha256 } from '../../base/ids.ts';
import { Problem } from '../../base/problem.ts';
import * as words from '../../messages/log-export.ts';
import { version } from '../../project/installation.ts';
import { holdCursor, readCursor, saveCursor } from '../../store/cursors.ts';
import type { Handler } from '../../terminal/command.ts';
import { stopSignal } from '../../terminal/serving.ts';
import { encodeLogs } from '../otlp/encode.ts';
import { Exporter } from '../otlp/exporter.ts';
import { collectorFrom, resourceOverrides } from '../otlp/settings.ts';

// Catches the rows that ring no bell.
const LOOK_AGAIN = 5000;

interface Options {
  readonly endpoint?: string;
  readonly header?: string[];
  readonly after?: string;
  readonly follow?: boolean;
}

export const exportLog: Handler<Options> = async ({ options, project: { store, root }, say, json }) => {
  const { after, follow = false } = options;
  if (after !== undefined && !/^\d{1,15}$/.test(after))
    throw new Problem('invalid_arguments', words.badSetting('--after', '120'));
  const collector = collectorFrom(options);
  const { origin, pathname } = collector.url;
  const ownVersion = version();
  const resource = {
    'service.name': 'duckgate',
    'service.version': ownVersion,
    'host.name': hostname(),
    'duckgate.project': basename(root),
    'duckgate.root': root,
    ...resourceOverrides(),
  };

  // Without the query and the headers: a new key must not send the whole log again.
  const destination = sha256(origin + pathname);
  const letGo = holdCursor(store, destination);
  if (!letGo) throw new Problem('export_running', words.alreadyExporting(origin));
  const stop = stopSignal();
  const exporter = new Exporter({
    ...{ store, collector, destination, stop, patient: follow, warn: say },
    encode: (rows) => encodeLogs(rows, resource, ownVersion),
  });
  try {
    if (after !== undefined) saveCursor(store, destination, Number(after));
    for await (const _ of store.notifier.rounds(LOOK_AGAIN, stop)) {
      await exporter.catchUp();
      if (!follow || stop.aborted) break;
    }
  } finally {
    letGo();
  }

  const { sent, rejected } = exporter;
  if (options.json) json({ sent, rejected, cursor: readCursor(store, destination) });
  else if (sent > 0 || rejected === 0) say(words.exported(sent, origin));
  return rejected > 0 || (stop.aborted && !follow) ? 1 : 0;
};
