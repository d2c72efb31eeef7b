import { maskSecrets } from '../base/secrets.ts';

const LONGEST_CLIENT = 32;

/**
 * Names an agent, as in `claude-code#k3fa`. A client chooses its own name, so only plain characters are
 * kept. It cannot choose the id, nor spell the `#` before it.
 */
export function agentName(client: string, id: string): string {
  const words = maskSecrets(client.slice(0, 1000).normalize('NFKC')).match(/[A-Za-z0-9][\w.]*/g) ?? ['agent'];
  return `${words.join('-').slice(0, LONGEST_CLIENT)}#${id}`;
}
