import type { Store } from './store.ts';

export function acceptedSource(store: Store, file: string): string | undefined {
  return store.get<{ source: string }>('SELECT source FROM policies WHERE file = ?', file)?.source;
}

export function saveAccepted(store: Store, file: string, source: string, data: unknown): void {
  store.run('INSERT OR REPLACE INTO policies VALUES (?, ?, ?, ?)', file, source, JSON.stringify(data), Date.now());
  store.announce();
}
