import { useEffect, useRef, useState } from 'preact/hooks';
import { Problem } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import { unreachable } from '../../messages/page.ts';

const KEY = 'duckgate-key';
// A busy agent makes news many times a second.
const USUAL_PACE = 500;

let keys = sessionStorage;

/** For a hub, whose tokens outlast the tab. */
export function rememberKey(): void {
  keys = localStorage;
}

export const setKey = (key: string) => keys.setItem(KEY, key);

/** Removes the key, and gives it. */
export function takeKey(): string | null {
  const key = keys.getItem(KEY);
  keys.removeItem(KEY);
  return key;
}

/**
 * Moves the key out of the address bar and the tab's history. Session storage belongs to this origin,
 * port included; a cookie would be sent to every other port of localhost.
 */
export function takeKeyFromAddress(mayReplace = () => true): boolean {
  const key = /^#key=([\w-]+)/.exec(location.hash)?.[1];
  if (!key) return false;
  history.replaceState(null, '', '#inbox');
  const held = keys.getItem(KEY);
  if (held && held !== key && !mayReplace()) return false;
  setKey(key);
  return true;
}

/** Throws a `Problem` unless the server agrees. */
export async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { authorization: `Bearer ${keys.getItem(KEY)}`, 'content-type': 'application/json' };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch(() => undefined);
  if (response?.ok) return response;
  const { code = 'unreachable', text = unreachable } = (await response?.json().catch(() => undefined)) ?? {};
  throw new Problem(code, text);
}

/** Gives the server's reply. */
export const load = async (path: string, init?: RequestInit) => (await send(path, init)).json();
export const post = (path: string, body: unknown = {}) => load(path, { method: 'POST', body: JSON.stringify(body) });
export const reasonOf = (error: unknown): Text => (error instanceof Problem ? error.text : unreachable);

export function query(values: Readonly<Record<string, string | undefined>>): string {
  return String(new URLSearchParams(Object.entries(values).filter((entry): entry is [string, string] => !!entry[1])));
}

interface Loaded<Data> {
  readonly data?: Data;
  readonly problem?: Text;
}

/**
 * Loads `path`, and again when `version` changes, at most once in `pace` ms. What it gives always belongs to this very
 * path. With no path it holds nothing.
 */
export function useLoaded<Data>(path: string | undefined, version?: unknown, pace = USUAL_PACE) {
  const [loaded, setLoaded] = useState<Loaded<Data> & { path?: string }>({});
  const [settled, setSettled] = useState(version);
  const [loading, setLoading] = useState(false);
  const [attempt, setAttempt] = useState(0);
  const lastLoad = useRef(0);

  useEffect(() => {
    if (loading || version === settled) return;
    const timer = setTimeout(() => setSettled(version), lastLoad.current + pace - performance.now());
    return () => clearTimeout(timer);
  }, [version, settled, loading]);

  useEffect(() => {
    setLoading(path !== undefined);
    if (path === undefined) return setLoaded({});
    const stop = new AbortController();
    lastLoad.current = performance.now();
    load(path, { signal: stop.signal })
      .then((data: Data) => ({ data }))
      .catch((error) => ({ problem: reasonOf(error) }))
      .then((result) => {
        if (stop.signal.aborted) return;
        setLoaded((old) => ({ data: old.path === path ? old.data : undefined, ...result, path }));
        setLoading(false);
      });
    return () => stop.abort();
  }, [path, settled, attempt]);

  const { data, problem }: Loaded<Data> = loaded.path === path ? loaded : {};
  return { data, problem, loading, reload: () => setAttempt((count) => count + 1) };
}
