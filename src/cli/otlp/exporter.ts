import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import * as say from '../../messages/log-export.ts';
import { readCursor, saveCursor } from '../../store/cursors.ts';
import { type LogRow, readLog } from '../../store/log.ts';
import type { Store } from '../../store/store.ts';
import { send } from './send.ts';
import type { Collector } from './settings.ts';

const BATCH = 500;
const ATTEMPTS = 5;
const FIRST_PAUSE = 500;
const LONGEST_PAUSE = 60_000;

interface Job {
  readonly store: Store;
  readonly collector: Collector;
  /** The cursor's name. */
  readonly destination: string;
  /** Waits for a collector that is away, however long that takes. */
  readonly patient: boolean;
  /** A batch that is on its way is still seen through, so that it need not be sent again. */
  readonly stop: AbortSignal;
  encode(rows: readonly LogRow[]): string;
  warn(message: Text): void;
}

/** Sends the log in order. The cursor moves only once the collector has answered for a batch. */
export class Exporter {
  sent = 0;
  rejected = 0;
  private batch = BATCH;

  constructor(private readonly job: Job) {}

  /** Returns once the collector has every row, or on `stop`. Throws a `Problem` if it will not take them. */
  async catchUp(): Promise<void> {
    const { store, collector, destination, stop, encode, warn } = this.job;
    for (let failures = 0; !stop.aborted; ) {
      store.refresh();
      const rows = readLog(store, { after: readCursor(store, destination), limit: this.batch });
      const [first, last] = [rows[0]?.seq, rows.at(-1)?.seq];
      if (first === undefined || last === undefined) return;
      const receipt = await send(collector, encode(rows));

      if (receipt.kind === 'taken') {
        // The collector does not say which rows it rejected, and the protocol forbids sending them again.
        saveCursor(store, destination, last);
        const { rejected, remark } = receipt;
        this.sent += rows.length - rejected;
        this.rejected += rejected;
        if (rejected > 0) warn(say.partlyRejected(rejected, first, last, remark));
        else if (remark) warn(say.collectorRemarks(remark));
        failures = 0;
      } else if (receipt.kind === 'too_large' && rows.length > 1) {
        this.batch = Math.ceil(rows.length / 2);
      } else if (receipt.kind === 'later' && (++failures < ATTEMPTS || this.job.patient)) {
        await this.pause(receipt, failures);
      } else {
        throw new Problem('export_failed', say.notSent(collector.url.origin, receipt.cause, first));
      }
    }
  }

  private async pause({ cause, pause = 0 }: { cause: string; pause?: number }, failures: number): Promise<void> {
    // By chance a little shorter, so that a team's machines do not all come back at once.
    const backOff = Math.min(FIRST_PAUSE * 2 ** (failures - 1), LONGEST_PAUSE) * (0.5 + Math.random() / 2);
    const time = Math.max(pause, backOff);
    this.job.warn(say.retrying(this.job.collector.url.origin, cause, Math.ceil(time / 1000)));
    await sleep(time, undefined, { signal: this.job.stop }).catch(() => {});
  }
}
