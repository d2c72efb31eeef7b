import { maskSecrets } from '../../base/secrets.ts';
import { lastFrames } from '../../sandbox/transcript.ts';
import { saveJobOutput } from '../../store/jobs.ts';
import type { Store } from '../../store/store.ts';

const SHOWN = 4000;
// More is masked than is shown, as a secret is known by its beginning.
const HELD = 5 * SHOWN;
const SAVE_AFTER_MS = 1000;

/** Keeps the end of a running job's output in the store, where the person's page finds it. */
export class JobTail {
  private printed = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: Store,
    private readonly id: string,
  ) {}

  add(printed: string): void {
    this.printed = (this.printed + printed).slice(-HELD);
    this.timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
  }

  close(): void {
    clearTimeout(this.timer);
  }

  private save(): void {
    const { store, id } = this;
    this.timer = undefined;
    const output = maskSecrets(lastFrames(this.printed)).slice(-SHOWN);
    store
      .transactionWhenFree(() => saveJobOutput(store, id, output))
      .catch((error) => store.passOver(`keeping the output of the job ${id}`, error));
  }
}
