import { useEffect, useRef } from 'preact/hooks';
import { attempt } from '../../base/problem.ts';
import type { Overview } from '../api/live.ts';
import { post } from './client.ts';
import { t } from './words.ts';

export const notificationPermission = () => ('Notification' in window ? Notification.permission : 'denied');

/** The count in the tab's title, and a notification for each request that arrives while the person is elsewhere. */
export function useAttention(overview: Overview | undefined): void {
  const announced = useRef(new Map<number, Notification | undefined>()).current;

  useEffect(() => {
    const { requests = [], project } = overview ?? {};
    const name = project ? `${project.name} · Duckgate` : 'Duckgate';
    document.title = requests.length > 0 ? `(${requests.length}) ${name}` : name;

    for (const [serial, notification] of announced) {
      if (requests.some((request) => request.serial === serial)) continue;
      notification?.close();
      announced.delete(serial);
    }
    for (const { serial, maskedSummary } of requests.filter((request) => !announced.has(request.serial))) {
      const isWanted = !document.hasFocus() && notificationPermission() === 'granted';
      // The tag makes several tabs show one.
      const options = { body: t(maskedSummary), tag: `request-${serial}` };
      // A phone's browser may grant the permission, and still refuse to make one.
      const notification = isWanted ? attempt(() => new Notification(name, options)) : undefined;
      notification?.addEventListener('click', () => {
        focus();
        location.hash = 'inbox';
      });
      announced.set(serial, notification);
    }
  }, [overview]);
}

const SIGNS_OF_LIFE = ['pointermove', 'pointerdown', 'keydown', 'wheel'];

/** A page that was left open shows a request to nobody, and must not hold back `approval.notify`. */
export function useMarkSeen(serial: number, isShown: boolean): void {
  useEffect(() => {
    if (!isShown) return;
    const stop = new AbortController();
    const mark = () => {
      stop.abort();
      // If this is lost, the person is reminded once too often.
      post(`requests/${serial}/seen`).catch(() => {});
    };
    for (const name of SIGNS_OF_LIFE) addEventListener(name, mark, { signal: stop.signal, passive: true });
    return () => stop.abort();
  }, [serial, isShown]);
}
