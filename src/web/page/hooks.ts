import { useEffect, useState } from 'preact/hooks';
import { isComposing } from './typing.ts';

/** A value of the browser's, read again on each `event`. */
function useObserved<Value>(target: EventTarget, event: string, read: () => Value): Value {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = () => setValue(read());
    target.addEventListener(event, update);
    update();
    return () => target.removeEventListener(event, update);
  }, []);
  return value;
}

export const useVisible = () => useObserved(document, 'visibilitychange', () => document.visibilityState === 'visible');

export const useWiderThan = (pixels: number) => useObserved(window, 'resize', () => innerWidth >= pixels);

/** The time of day, anew every `period` ms and when the person comes back to the window. With no period it stands still. */
export function useClock(period: number | undefined): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (period === undefined) return;
    const tick = () => setNow(Date.now());
    const timer = setInterval(tick, period);
    addEventListener('focus', tick);
    return () => {
      clearInterval(timer);
      removeEventListener('focus', tick);
    };
  }, [period]);
  return now;
}

/** `#activity?role=worker` */
export function useRoute(): { view: string; parameters: Record<string, string> } {
  const hash = useObserved(window, 'hashchange', () => location.hash);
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
  useEffect(() => {
    const hear = (event: KeyboardEvent) => {
      const isTyping =
        isComposing(event) ||
        (event.target instanceof Element && event.target.closest('input, textarea, select, dialog'));
      const action = Object.hasOwn(shortcuts, event.key) ? shortcuts[event.key] : undefined;
      if (!action || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', hear);
    return () => removeEventListener('keydown', hear);
  });
}
