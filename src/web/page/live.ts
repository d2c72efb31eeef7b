import { useEffect, useState } from 'preact/hooks';
import { Problem } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import type { Overview } from '../api/live.ts';
import { send } from './client.ts';

const RETRY = 1000;
// Three of the server's heartbeats.
const SILENCE = 30_000;

export interface Live<Shown extends Overview = Overview> {
  /** `locked`: the server will not take the key. `resting`: other tabs have the connections. */
  readonly link: 'connecting' | 'up' | 'lost' | 'locked' | 'resting';
  /** Why it is `locked`. */
  readonly refusal?: Text;
  readonly overview?: Shown;
  /** Changes with each piece of news, and each new connection. */
  readonly version: number;
}

/** Reads the server's lines until the connection ends, and says how it did. */
async function follow<News>(onNews: (news: News) => void): Promise<Pick<Live, 'link' | 'refusal'>> {
  const stop = new AbortController();
  let watchdog = setTimeout(() => stop.abort(), SILENCE);
  try {
    const { body } = await send('live', { signal: stop.signal });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = '';
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => stop.abort(), SILENCE);
      const lines = (unfinished + chunk.value).split('\n');
      unfinished = lines.pop() ?? '';
      for (const event of lines.map((line) => JSON.parse(line))) {
        if (event === 'rest') return { link: 'resting' };
        if (event !== 'beat') onNews(event);
      }
    }
  } catch (error) {
    if (error instanceof Problem && ['wrong_key', 'not_allowed'].includes(error.code))
      return { link: 'locked', refusal: error.text };
  } finally {
    clearTimeout(watchdog);
    stop.abort();
  }
  return { link: 'lost' };
}

const touched = () =>
  new Promise((resolve) => {
    for (const name of ['focus', 'pointerdown', 'keydown']) addEventListener(name, resolve, { once: true });
  });

/** Stays connected for as long as the page lives. `read` makes an overview of each line. */
export function useLive<News, Shown extends Overview>(read: (news: News) => Shown): Live<Shown> {
  const [live, setLive] = useState<Live<Shown>>({ link: 'connecting', version: 0 });
  useEffect(() => {
    async function stayConnected() {
      for (;;) {
        const { link, refusal } = await follow((news: News) => {
          const overview = read(news);
          setLive(({ version }) => ({ link: 'up', overview, version: version + 1 }));
        });
        setLive((old) => ({ ...old, link, refusal }));
        if (link === 'locked') return;
        await (link === 'resting' ? touched() : new Promise((resolve) => setTimeout(resolve, RETRY)));
      }
    }
    void stayConnected();
  }, []);
  return live;
}
