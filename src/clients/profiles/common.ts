import { quoteWord, quoteWords } from '../../shell/quote.ts';
import { type ClientName, SERVER_NAME } from '../names.ts';
import type { OtherServer, Wiring } from '../profile.ts';
import { type KeyPath, type Table, tableAt, valueAt } from '../settings/format.ts';
import type { Setting } from '../settings/merge.ts';

/** Far above the hook's own deadline, because most clients let a call through when theirs passes. */
export const HOOK_TIMEOUT_SECONDS = 60;

export function hookFailure(client: ClientName): string {
  return `Duckgate could not check this call, so it did not run. To mend that: duckgate init --client ${client}`;
}

/** Clients let a call through when its hook crashes. Only status 2 with a reason blocks in all of them. */
export function hookCommand(client: ClientName, { hook }: Pick<Wiring, 'hook'>): string {
  return `${quoteWords(hook)} || { echo ${quoteWord(hookFailure(client))} >&2; exit 2; }`;
}

/** Recognises the hook whichever installation wrote it, and as a person would type it. */
export function isOurHook(client: ClientName, handler: unknown): boolean {
  const command = valueAt(handler, ['command']);
  if (typeof command !== 'string') return false;
  return command.includes(hookFailure(client)) || command.trim() === `duckgate hook ${client}`;
}

/** One setting for each key, so that the keys which a person adds beside them stay. */
export function keysOf(path: string[], values: Table): Setting[] {
  return Object.entries(values).map(([key, value]) => ({ path: [...path, key], value }));
}

/** The keys of an entry that starts the server. Beside an address, clients ignore or reject them. */
export function launchKeys({ serve }: Wiring, more: Table = {}): Table {
  return serve ? { command: serve[0], args: serve.slice(1), ...more } : {};
}

export function itemsOf(path: string[], items: readonly string[]): Setting[] {
  return items.map((item) => ({ path, item }));
}

export function notKept(tools: readonly string[], { clientTools }: Wiring): string[] {
  return tools.filter((tool) => !clientTools.includes(tool));
}

/** The servers that `layers` list under `path`. A later layer's `enabled` overrides an earlier one's. */
export function otherServers(layers: readonly { name: string; data: Table }[], path: KeyPath): OtherServer[] {
  const isOn = (server: string) => lastValue(layers, [...path, server, 'enabled']) !== false;
  return layers.flatMap(({ name, data }) =>
    Object.keys(tableAt(data, path))
      .filter((server) => server !== SERVER_NAME && isOn(server))
      .map((server) => ({ server, file: name })),
  );
}

/** Of layers given weakest first, the one that decides `path`. */
export function lastToSet<Layer extends { data: Table }>(layers: readonly Layer[], path: KeyPath): Layer | undefined {
  return layers.findLast(({ data }) => valueAt(data, path) !== undefined);
}

export function lastValue(layers: readonly { data: Table }[], path: KeyPath): unknown {
  return valueAt(lastToSet(layers, path)?.data, path);
}
