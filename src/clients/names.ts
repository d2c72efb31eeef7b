export const CLIENT_NAMES = ['claude', 'codex', 'gemini', 'opencode'] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

/** What every client calls Duckgate's server, and so the prefix of its tools. */
export const SERVER_NAME = 'duckgate';

export function isClientName(name: unknown): name is ClientName {
  return CLIENT_NAMES.some((known) => known === name);
}
