import type { Store } from './store.ts';

/** Returns the definition of another server's tool that the model may be shown, as JSON. */
export function savedDefinition(store: Store, server: string, tool: string): string | undefined {
  const sql = 'SELECT definition FROM definitions WHERE server = ? AND tool = ?';
  return store.get<{ definition: string }>(sql, server, tool)?.definition;
}

export interface ToolDefinitions {
  readonly server: string;
  readonly tools: readonly { tool: string; definition: string }[];
}

/** Stores the accepted definitions of another server's tools. */
export function saveDefinitions(store: Store, { server, tools }: ToolDefinitions): void {
  for (const { tool, definition } of tools) {
    store.run('INSERT OR REPLACE INTO definitions VALUES (?, ?, ?)', server, tool, definition);
  }
  store.announce();
}
