import { text as readAll } from 'node:stream/consumers';
import { attempt } from '../../base/problem.ts';
import type { Language } from '../../base/text.ts';
import * as words from '../../messages/hub-commands.ts';
import * as membership from '../../project/hub-membership.ts';
import type { Handler, Invocation } from '../../terminal/command.ts';
import { HubClient } from '../link/client.ts';

const PATIENCE = 10_000;

/** Never an argument, which any process could read. */
async function readToken(language: Language): Promise<string> {
  if (!process.stdin.isTTY) return (await readAll(process.stdin)).trim();
  const typed = await (await import('@clack/prompts')).password({ message: words.askToken[language] });
  return typeof typed === 'string' ? typed.trim() : '';
}

/** A review never expires, so its diff would stay at a hub that is not told. */
const withdrawFrom = (hub: membership.Membership, say: Invocation['say']) =>
  new HubClient(hub, AbortSignal.timeout(PATIENCE)).withdrawAll().catch(() => say(words.leftUnheard(hub.url)));

export const join: Handler = async ({ args: [given = ''], language, say }) => {
  const url = membership.hubOrigin(given);
  const joined = membership.checkedMembership(url, await readToken(language));
  const name = await new HubClient(joined, AbortSignal.timeout(PATIENCE)).machineName();
  const former = attempt(membership.savedMembership);
  membership.saveMembership(joined);
  say(words.joined(url, name));
  if (former && former.url !== url) await withdrawFrom(former, say);
  if (process.env.DUCKGATE_HUB) say(words.environmentWins);
};

export const leave: Handler = async ({ say }) => {
  const joined = attempt(membership.savedMembership);
  // First, or a running gate would send its requests again.
  say(membership.deleteMembership() ? words.left : words.notJoined);
  if (joined) await withdrawFrom(joined, say);
  if (process.env.DUCKGATE_HUB) say(words.environmentWins);
};
