import type { PolicyData } from '../policy/schema.ts';
import { enterStage } from './stages.ts';
import type { Store } from './store.ts';

export function acceptedSource(store: Store, file: string): string | undefined {
  return store.get<{ source: string }>('SELECT source FROM policies WHERE file = ?', file)?.source;
}

/** Returns the accepted policy with its parsed `data`, for a reader that cannot wait for the parser to load. */
export function acceptedRecord(store: Store, file: string): { source: string; data: string } | undefined {
  return store.get('SELECT source, data FROM policies WHERE file = ?', file);
}

/** Stores a policy as the accepted one for its file. */
export function saveAccepted(store: Store, file: string, source: string, data: PolicyData): void {
  store.run('INSERT OR REPLACE INTO policies VALUES (?, ?, ?, ?)', file, source, JSON.stringify(data), Date.now());
  // The stage's clock starts here, however the stage was changed: by a command, or by an edit that was accepted.
  const stage = data.stage ?? data.stages?.[0]?.name;
  if (stage) enterStage(store, file, stage);
  store.announce();
}
