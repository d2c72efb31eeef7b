import { useMemo, useState } from 'preact/hooks';

const PREFIX = 'kept ';
/** A request that is answered elsewhere leaves its notes behind. */
const KEPT_FOR = 30 * 86_400_000;

const stored = <Value>(storage: Storage, key: string): { value?: Value; time?: number } =>
  JSON.parse(storage.getItem(key) ?? '{}');

/** Removes what was last changed before `time`. */
export function forgetKept(time = Number.POSITIVE_INFINITY): void {
  for (const key of Object.keys(localStorage))
    if (key.startsWith(PREFIX) && (stored(localStorage, key).time ?? 0) < time) localStorage.removeItem(key);
}
forgetKept(Date.now() - KEPT_FOR);

/** State that lasts until it is forgotten: through a reload, and into the tab that a new start's link opens. */
export function useKept<Value>(name: string, initial: Value, storage = localStorage) {
  const key = PREFIX + name;
  const latest = useMemo(() => ({ value: stored<Value>(storage, key).value ?? initial }), [key]);
  const [, redraw] = useState<Value>();
  const update = (change: (old: Value) => Value) => {
    latest.value = change(latest.value);
    redraw(latest.value);
    storage.setItem(key, JSON.stringify({ ...latest, time: Date.now() }));
  };
  return [latest.value, update, () => storage.removeItem(key)] as const;
}
