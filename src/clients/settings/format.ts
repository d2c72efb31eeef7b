export type KeyPath = readonly (string | number)[];
export type Table = Record<string, unknown>;

/** Edits a settings file in place: whatever an edit does not name keeps its bytes, comments included. */
export interface Format {
  /** The text of a file that sets nothing. */
  readonly empty: string;
  /** Throws `Unparsable`. */
  parse(text: string): Table;
  /** How the value at `path` is spelled. */
  source(text: string, path: KeyPath): string;
  /** Adds or replaces a value. Its parent exists; an index one past the end appends. */
  set(text: string, path: KeyPath, value: unknown, place?: 'first'): string;
  /** Replaces a value with what `source` once gave. */
  restore(text: string, path: KeyPath, source: string): string;
  remove(text: string, path: KeyPath): string;
}

export class Unparsable extends Error {
  constructor(readonly line: number) {
    super(`Syntax error on line ${line}`);
  }
}

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(data: unknown, path: KeyPath): unknown {
  let value = data;
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Table)[key];
  }
  return value;
}

export function listAt(data: unknown, path: KeyPath): unknown[] {
  const value = valueAt(data, path);
  return Array.isArray(value) ? value : [];
}

export function tableAt(data: unknown, path: KeyPath): Table {
  const value = valueAt(data, path);
  return isTable(value) ? value : {};
}

export const lineEnding = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

export function splice(text: string, from: number, to: number, inserted = ''): string {
  return text.slice(0, from) + inserted + text.slice(to);
}
