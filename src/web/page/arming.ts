import { useEffect, useRef, useState } from 'preact/hooks';
import { QUIET } from './typing.ts';

const NAVIGATION = /^(Tab|Shift|Control|Alt|Meta|Arrow|Page|Home|End)/;

export interface Arming {
  readonly armed: boolean;
  /** Whether a click or key may answer: its press, too, must have come after the quiet moment. */
  accepts(): boolean;
}

/**
 * Keeps buttons deaf until what they answer has been on screen, with no click or key, for a moment.
 * It starts over when the window is entered or resized, as the pointer may then be over anything.
 */
export function useArming(shown: boolean): Arming {
  const [armed, setArmed] = useState(false);
  const state = useRef({ armed: false, pressedEarly: false }).current;

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const set = (value: boolean) => {
      state.armed = value;
      setArmed(value);
    };
    const startOver = () => {
      set(false);
      clearTimeout(timer);
      if (shown) timer = setTimeout(() => set(true), QUIET);
    };
    let width = innerWidth;
    const resized = () => {
      // A phone's keyboard changes only the height.
      if (width !== innerWidth) startOver();
      width = innerWidth;
    };
    const press = (event: Event) => {
      const isKey = event instanceof KeyboardEvent;
      if (isKey && NAVIGATION.test(event.key)) return;
      state.pressedEarly = !state.armed || (isKey && event.repeat);
      if (!state.armed) startOver();
    };
    const stop = new AbortController();
    const { signal } = stop;
    addEventListener('pointerdown', press, { signal, capture: true });
    addEventListener('keydown', press, { signal, capture: true });
    addEventListener('focus', startOver, { signal });
    addEventListener('resize', resized, { signal });
    startOver();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [shown]);

  return {
    armed: armed && shown,
    accepts() {
      const { pressedEarly } = state;
      // A screen reader clicks with no press at all, so an early press spoils only its own click.
      state.pressedEarly = false;
      return shown && state.armed && !pressedEarly;
    },
  };
}
