import { useEffect, useRef, useState } from 'preact/hooks';
import { isComposing } from './typing.ts';

/** Holds the value of the latest drawing, for a callback that was made in an earlier one. */
export function useLatest<Value>(value: Value) {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

type Events = WindowEventMap & DocumentEventMap;

/** Hears the events that reach the window. */
export function useListener<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void {
  const latest = useLatest(listener);
  useEffect(() => {
    const hear = (event: Event) => latest.current(event as Events[Name]);
    // These are sent to a part or to the document, so they are heard on their way down.
    const capture = name === 'scroll' || name === 'visibilitychange';
    addEventListener(name, hear, capture);
    return () => removeEventListener(name, hear, capture);
  }, []);
}

/** Calls `action` once `isOn` has held for `delay` ms. A change of `restartOn` starts the wait again. */
export function useTimeout(isOn: boolean, delay: number, action: () => void, restartOn?: unknown): void {
  const latest = useLatest(action);
  useEffect(() => {
    const timer = isOn ? setTimeout(() => latest.current(), delay) : undefined;
    return () => clearTimeout(timer);
  }, [isOn, restartOn]);
}

/** A value of the browser's, read again on each `event`. */
function useObserved<Value>(event: keyof Events, read: () => Value): Value {
  const [value, setValue] = useState(read);
  const update = () => setValue(read());
  useListener(event, update);
  // It may have changed before the listening began.
  useEffect(update, []);
  return value;
}

export const useVisible = () => useObserved('visibilitychange', () => document.visibilityState === 'visible');

export const useWiderThan = (pixels: number) => useObserved('resize', () => innerWidth >= pixels);

/** The time of day, anew every `period` ms and when the person comes back to the window. Unless `isOn`, it stands still. */
export function useClock(period: number, isOn = true): number {
  const [now, setNow] = useState(Date.now);
  const tick = () => isOn && setNow(Date.now());
  useListener('focus', tick);
  useEffect(() => {
    const timer = isOn ? setInterval(tick, period) : undefined;
    return () => clearInterval(timer);
  }, [isOn]);
  return now;
}

/** `#activity?role=worker` */
export function useRoute(): { view: string; parameters: Record<string, string> } {
  const hash = useObserved('hashchange', () => location.hash);
  const [view = '', search] = hash.slice(1).split('?');
  return { view, parameters: Object.fromEntries(new URLSearchParams(search)) };
}

/** A choice that the browser remembers. */
export function usePreference<Value extends string>(name: string, choices: readonly Value[]) {
  const [value, setValue] = useState(() => choices.find((choice) => choice === localStorage.getItem(name)));
  const choose = (next: Value) => {
    localStorage.setItem(name, next);
    setValue(next);
  };
  return [value, choose] as const;
}

/** Single keys, while nothing is being typed and no dialog is open. */
export function useShortcuts(shortcuts: Readonly<Record<string, (() => void) | undefined>>): void {
  useListener('keydown', (event) => {
    const isTyping =
      isComposing(event) ||
      (event.target instanceof Element && event.target.closest('input, textarea, select, dialog'));
    const action = Object.hasOwn(shortcuts, event.key) ? shortcuts[event.key] : undefined;
    if (!action || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
