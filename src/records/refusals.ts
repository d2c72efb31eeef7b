import { activeRefusals } from '../approvals/refusals.ts';
import type { Text } from '../base/text.ts';
import { subjectOf } from '../messages/records.ts';
import { readLog } from '../store/log.ts';
import type { Refusal } from '../store/refusals.ts';
import type { Store, StoreReader } from '../store/store.ts';

/** Describes a no, with what tells it from another about the same file. */
export interface RefusalRecord extends Refusal {
  readonly about: Text;
  readonly tool?: string;
  readonly agent?: string;
  readonly purpose?: string;
  readonly added?: number;
  readonly removed?: number;
}

function recordOf(store: StoreReader, refusal: Refusal): RefusalRecord {
  const [asked] = readLog(store, { id: refusal.id, status: 'asked', limit: 1 });
  const { tool, agent, purpose, added, removed } = (asked ?? {}) as Partial<RefusalRecord>;
  // The counts of a review are the whole draft's, and say nothing of the files that were dropped from it.
  const isPart = tool === 'submit' && asked?.subject !== refusal.label;
  return {
    ...refusal,
    about: subjectOf({ tool: tool ?? '', subject: refusal.label }),
    tool,
    agent,
    purpose,
    ...(!isPart && { added, removed }),
  };
}

/** Returns the noes that still hold, newest first. */
export const refusalRecords = (store: Store) => activeRefusals(store).map((refusal) => recordOf(store, refusal));
