import type { HubDatabase, News } from '../../store/hub/database.ts';
import { loseTouch } from '../../store/hub/gates.ts';
import { machineTokenHashes, type Token } from '../../store/hub/members.ts';
import { Streams } from '../../web/streams.ts';
import { GATE_BEAT, HUB_LIMITS } from '../protocol.ts';

const NEWS = '"!"';

/** Tells the gates on this replica when to fetch their answers. It says nothing else, so it can give nothing away. */
export class GateFeed {
  private readonly gates = new Streams<{ source: string; hash: string }>({
    most: HUB_LIMITS.machineStreams,
    // A gate of any version takes a `!` as its cue for a round, which shows that it is still there.
    beat: '"beat!"',
    every: GATE_BEAT,
    onEnd: ({ name: machine, detail: { source } }) => {
      if (!this.isClosed) loseTouch(this.database, { machine, source }).catch(this.report);
    },
  });
  private isClosed = false;

  constructor(
    private readonly database: HubDatabase,
    private readonly report: (error: unknown) => void,
  ) {}

  open({ name, hash }: Token, source: string, gone: AbortSignal): Response {
    const gate = this.gates.open(name, { source, hash }, gone);
    // An answer may have come since the gate last looked.
    gate.send(NEWS);
    return gate.response;
  }

  hear(news: News): void {
    if (news === 'access') return;
    const woken =
      news === 'all'
        ? this.gates.all()
        : this.gates.of(news.machine).filter(({ detail }) => detail.source === news.wakes);
    for (const gate of woken) gate.send(NEWS);
    if (news === 'all') this.endRevoked().catch(this.report);
  }

  /** A revoked token could otherwise hold all of its machine's streams, and keep the new token out. */
  private async endRevoked(): Promise<void> {
    const gates = this.gates.all();
    if (gates.length === 0) return;
    const valid = await machineTokenHashes(this.database);
    for (const gate of gates) if (!valid.has(gate.detail.hash)) gate.end();
  }

  close(): void {
    this.isClosed = true;
    for (const gate of this.gates.all()) gate.end();
  }
}
