import type { RefObject } from 'preact';
import { useEffect } from 'preact/hooks';

/** When what has the focus leaves the page, the nearest thing around it takes over, so that Tab and PageDown go on from there. */
export function keepFocusInPlace(): void {
  let path: HTMLElement[] = [];
  addEventListener('focusin', (event) => {
    path = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  new MutationObserver(() => {
    if (path[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const heir = path.find(({ isConnected }) => isConnected);
    const target = heir?.closest('main') ? heir : document.querySelector('main');
    if (target && target.tabIndex < 0) target.tabIndex = -1;
    target?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}

/** Focuses a card's scrolling part when it appears, so that the keys scroll it, unless the person is at some other control. */
export function useScrollFocus(scroller: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const active = document.activeElement;
    if (active?.contains(scroller.current) || active?.closest('.queue, .top nav')) scroller.current?.focus();
  }, []);
}

/** A key handler for a long list that is one stop for Tab: the arrows move among what `selector` finds in it. */
export const arrowsAmong = (selector: string) => (event: KeyboardEvent) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const { target, currentTarget: list } = event;
  if (!by || !(target instanceof HTMLElement && target.matches(selector) && list instanceof Element)) return;
  const all = [...list.querySelectorAll<HTMLElement>(selector)];
  all[all.indexOf(target) + by]?.focus();
  event.preventDefault();
};
