import type { HubDatabase, News, RequestNews } from '../../store/hub/database.ts';
import { findToken, type Token, whoAnswers } from '../../store/hub/members.ts';
import { headingsOf, openHeadings } from '../../store/hub/requests.ts';
import { PAGE_STREAMS, restOldest, type Stream, Streams } from '../../web/streams.ts';
import { HUB_LIMITS } from '../protocol.ts';
import { type Listed, listed } from './headings.ts';

const MOST_AT_ONCE = 500;

/** A page is sent all that is open, and from then on only what changes. */
export type PageEvent =
  | { readonly person: string; readonly requests: readonly Listed[] }
  | { readonly opened: readonly Listed[]; readonly closed: readonly number[] };

/** Tells the pages on this replica what waits for their person. One job runs at a time, so they hear of it in order. */
export class PageFeed {
  private readonly pages = new Streams<Token>({ ...PAGE_STREAMS, most: HUB_LIMITS.personStreams });
  /** Pages that are due the whole list. */
  private readonly stale = new Set<Stream<Token>>();
  private readonly changes: RequestNews[] = [];
  private isWorking = false;

  constructor(
    private readonly database: HubDatabase,
    private readonly report: (error: unknown) => void,
  ) {}

  open(caller: Token, gone: AbortSignal): Response {
    restOldest(this.pages.of(caller.name).filter(({ detail }) => detail.hash === caller.hash));
    const page = this.pages.open(caller.name, caller, gone);
    this.stale.add(page);
    void this.work();
    return page.response;
  }

  hear(news: News): void {
    if (typeof news === 'object') this.changes.push(news);
    else for (const page of this.pages.all()) this.stale.add(page);
    void this.work();
  }

  /** Each page connects again by itself. */
  close(): void {
    for (const page of this.pages.all()) page.end();
    this.stale.clear();
  }

  private async work(): Promise<void> {
    if (this.isWorking) return;
    this.isWorking = true;
    while (this.stale.size + this.changes.length > 0) {
      const [page] = this.stale;
      try {
        await (page ? this.sendAll(page) : this.sendChanges(this.changes.splice(0, MOST_AT_ONCE)));
      } catch (error) {
        // A page that has missed something must not look up to date.
        this.close();
        this.report(error);
      }
    }
    this.isWorking = false;
  }

  private async sendAll(page: Stream<Token>): Promise<void> {
    this.stale.delete(page);
    if (!(await findToken(this.database, page.detail.hash))) return page.end();
    const requests = (await openHeadings(this.database, page.name)).map(listed);
    page.send(JSON.stringify({ person: page.name, requests } satisfies PageEvent));
  }

  private async sendChanges(changes: RequestNews[]): Promise<void> {
    const people = this.pages.names();
    if (people.length === 0) return;
    const machineOf = new Map(changes.map(({ serial, machine }) => [serial, machine]));
    const [pairs, rows] = await Promise.all([
      whoAnswers(this.database, people, [...new Set(machineOf.values())]),
      headingsOf(this.database, [...machineOf.keys()]),
    ]);
    const open = new Map(rows.map((row) => [row.serial, listed(row)]));
    const machinesOf = new Map<string, Set<string>>();
    for (const { person, machine } of pairs) machinesOf.set(person, (machinesOf.get(person) ?? new Set()).add(machine));

    for (const [person, machines] of machinesOf) {
      const serials = [...machineOf].flatMap(([serial, machine]) => (machines.has(machine) ? serial : []));
      const opened = serials.flatMap((serial) => open.get(serial) ?? []);
      const line = JSON.stringify({
        opened,
        closed: serials.filter((serial) => !open.has(serial)),
      } satisfies PageEvent);
      for (const page of this.pages.of(person)) {
        if ((page.detail.expires ?? Number.POSITIVE_INFINITY) <= Date.now()) page.end();
        else if (!this.stale.has(page)) page.send(line);
      }
    }
  }
}
