/** Lets callers go one at a time, in the order in which they came. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  /** Waits for the turn, or until `signal` fires. Returns the way to end it, which may be called more than once. */
  async take(signal?: AbortSignal): Promise<() => void> {
    signal?.throwIfAborted();
    const before = this.last;
    let end = () => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    this.last = before.then(() => ended);
    await new Promise((resolve) => {
      const stopWaiting = () => resolve(signal?.removeEventListener('abort', stopWaiting));
      signal?.addEventListener('abort', stopWaiting);
      void before.then(stopWaiting);
    });
    if (signal?.aborted) end();
    signal?.throwIfAborted();
    return end;
  }

  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    const end = await this.take();
    return work().finally(end);
  }
}
