import type { News } from '../../store/hub/database.ts';
import type { Origin } from '../../store/hub/requests.ts';
import { GATE_BEAT, HUB_LIMITS } from '../protocol.ts';
import { Streams } from './streams.ts';

const NEWS = '"!"';

/** Tells the gates on this replica when to fetch their answers. It says nothing else, so it can give nothing away. */
export class GateFeed {
  private readonly gates = new Streams<string>({ most: HUB_LIMITS.machineStreams, beat: '"beat"', every: GATE_BEAT });

  open({ machine, source }: Origin, gone: AbortSignal): Response {
    const gate = this.gates.open(machine, source, gone);
    // An answer may have come since the gate last looked.
    gate.send(NEWS);
    return gate.response;
  }

  hear(news: News): void {
    if (news === 'access') return;
    const woken =
      news === 'all' ? this.gates.all() : this.gates.of(news.machine).filter(({ detail }) => detail === news.wakes);
    for (const gate of woken) gate.send(NEWS);
  }

  close(): void {
    for (const gate of this.gates.all()) gate.end();
  }
}
