import { Problem } from '../base/problem.ts';
import { tooManyStreams } from '../messages/hub.ts';

// A reader that falls this many lines behind is cut off, and starts afresh when it comes back.
const MOST_UNREAD = 1000;
// A browser opens six connections to one address. With a stream on each, no answer could get through.
const MOST_TABS = 4;

export const PAGE_STREAMS = { beat: '"beat"', every: 10_000 };

/** Makes room for one more of a browser's tabs. The oldest then waits until it is looked at again. */
export function restOldest(tabs: readonly Stream<unknown>[]): void {
  tabs.at(-MOST_TABS)?.send('"rest"');
  tabs.at(-MOST_TABS)?.end();
}

export interface Stream<Detail> {
  readonly name: string;
  readonly detail: Detail;
  readonly response: Response;
  send(line: string): void;
  end(): void;
}

/** Keeps the open responses of one kind, by reader. A line now and then keeps proxies from ending them. */
export class Streams<Detail> {
  private readonly byName = new Map<string, Set<Stream<Detail>>>();

  constructor(
    private readonly settings: { most?: number; beat: string; every: number; onEnd?(stream: Stream<Detail>): void },
  ) {}

  of = (name: string) => [...(this.byName.get(name) ?? [])];
  all = () => [...this.byName.values()].flatMap((streams) => [...streams]);
  names = () => [...this.byName.keys()];

  /** Opens a stream. `gone` fires when the reader leaves, which may be before it has been given the response. */
  open(name: string, detail: Detail, gone: AbortSignal): Stream<Detail> {
    const { most, beat, every } = this.settings;
    const siblings = this.byName.get(name) ?? new Set();
    if (most && siblings.size >= most) throw new Problem('rate_limited', tooManyStreams(most));

    let controller: ReadableStreamDefaultController<Uint8Array>;
    const forget = () => {
      clearInterval(heartbeat);
      const wasOpen = siblings.delete(stream);
      if (wasOpen && siblings.size === 0) this.byName.delete(name);
      if (wasOpen) this.settings.onEnd?.(stream);
      return wasOpen;
    };
    const body = new ReadableStream<Uint8Array>({
      start: (given) => {
        controller = given;
      },
      cancel: () => void forget(),
    });
    const stream: Stream<Detail> = {
      name,
      detail,
      // The second header tells nginx not to hold lines back.
      response: new Response(body, { headers: { 'content-type': 'application/x-ndjson', 'x-accel-buffering': 'no' } }),
      send(line) {
        if ((controller.desiredSize ?? 0) < -MOST_UNREAD) stream.end();
        if (siblings.has(stream)) controller.enqueue(Buffer.from(`${line}\n`));
      },
      end: () => void (forget() && controller.close()),
    };
    const heartbeat = setInterval(() => stream.send(beat), every);
    this.byName.set(name, siblings.add(stream));
    if (gone.aborted) stream.end();
    gone.addEventListener('abort', stream.end);
    return stream;
  }
}
