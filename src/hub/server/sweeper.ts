import type { HubDatabase, News } from '../../store/hub/database.ts';
import { sweepGates, TOUCH_LASTS } from '../../store/hub/gates.ts';
import { sweepRequests } from '../../store/hub/requests.ts';

const DAY = 86_400_000;
const HISTORY_LASTS = 90 * DAY;
const LEAST_PAUSE = 1000;

/** Deletes a question when it expires, and notices a gate that has fallen silent. It sleeps until then, or for a day. */
export class Sweeper {
  private timer: NodeJS.Timeout | undefined;
  private due = Number.POSITIVE_INFINITY;

  constructor(
    private readonly database: HubDatabase,
    private readonly report: (error: unknown) => void,
  ) {}

  hear(news: News): void {
    if (news === 'all') this.sweepBy(0);
    else if (news !== 'access')
      this.sweepBy(Math.min(news.expires ?? Number.POSITIVE_INFINITY, Date.now() + TOUCH_LASTS));
  }

  close(): void {
    clearTimeout(this.timer);
    this.due = 0;
  }

  private sweepBy(time: number): void {
    const delay = Math.min(Math.max(time - Date.now(), LEAST_PAUSE), DAY);
    if (Date.now() + delay >= this.due) return;
    clearTimeout(this.timer);
    this.due = Date.now() + delay;
    this.timer = setTimeout(() => this.sweep(), delay);
  }

  private async sweep(): Promise<void> {
    this.due = Number.POSITIVE_INFINITY;
    try {
      const times = [await sweepRequests(this.database, Date.now() - HISTORY_LASTS), await sweepGates(this.database)];
      this.sweepBy(Math.min(...times.filter((time) => time !== null)));
    } catch (error) {
      this.report(error);
      this.sweepBy(0);
    }
  }
}
