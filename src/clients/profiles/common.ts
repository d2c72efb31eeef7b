import { hooksOff } from '../../messages/client-doctor.ts';
import { quoteWord, quoteWords } from '../../shell/quote.ts';
import { type Finding, fail } from '../finding.ts';
import { type ClientName, SERVER_NAME } from '../names.ts';
import type { OtherServer, Wiring } from '../profile.ts';
import type { Layer } from '../settings/file.ts';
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

/** Has `handler` run before every tool call. */
export const hookSetting = (path: string[], handler: Table): Setting => ({
  path,
  item: { matcher: '*', hooks: [handler] },
});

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

/** Lists under `path` each of the client's own `tools` that the policy does not keep. */
export function switchOff(path: string[], tools: readonly string[], { clientTools }: Wiring): Setting[] {
  return tools.filter((tool) => !clientTools.includes(tool)).map((item) => ({ path, item }));
}

/** The servers that `layers` list under `path`. A later layer's `enabled` overrides an earlier one's. */
export function otherServers(layers: readonly Layer[], path: KeyPath): OtherServer[] {
  const isOn = (server: string) => !settingTo(false, layers, [...path, server, 'enabled']);
  return layers.flatMap(({ name, data }) =>
    Object.keys(tableAt(data, path))
      .filter((server) => server !== SERVER_NAME && isOn(server))
      .map((server) => ({ server, file: name })),
  );
}

/** Of layers given weakest first, the one that decides `path`. */
export function lastToSet(layers: readonly Layer[], path: KeyPath): Layer | undefined {
  return layers.findLast(({ data }) => valueAt(data, path) !== undefined);
}

/** That layer, if it sets `path` to `value`. */
export function settingTo(value: boolean, layers: readonly Layer[], path: KeyPath): Layer | undefined {
  const layer = lastToSet(layers, path);
  return valueAt(layer?.data, path) === value ? layer : undefined;
}

/** A failure, if the layer that decides `path` sets it to the `value` that switches hooks off. */
export function hooksOffBy(value: boolean, layers: readonly Layer[], path: KeyPath): Finding[] {
  const layer = settingTo(value, layers, path);
  return layer ? [fail('hooks_off', hooksOff(layer.name, path.join('.')))] : [];
}
