import { type ChannelName, openSerials } from '../approvals/requests.ts';
import { attempt } from '../base/problem.ts';
import type { Language } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import { answerDraft, type Look } from '../review/by-person.ts';
import type { Store } from '../store/store.ts';
import { askInTerminal, type TypedAnswer } from './ask.ts';
import { withInstallShown } from './install-progress.ts';
import type { Shown } from './question.ts';

export const PATROL = 1000;

/** Asks until the request, if it is one, is settled elsewhere. */
export function askWhileOpen(
  store: Store,
  request: Parameters<typeof askInTerminal>[1],
  language: Language,
  stop?: AbortSignal,
): Promise<TypedAnswer> {
  const { serial } = request;
  const closed = new AbortController();
  const isOpen = () => serial === undefined || attempt(() => openSerials(store).includes(serial));
  const stopWatching = store.notifier.listen(() => isOpen() || closed.abort(), PATROL);
  const signal = AbortSignal.any([closed.signal, ...(stop ? [stop] : [])]);
  return askInTerminal(store, request, language, signal).finally(stopWatching);
}

export const shownOf = ({ draft, role, question, request }: Look): Shown =>
  request ?? { id: draft, role, tool: 'draft', question };

/** Puts a draft to the person, submitted or not, and carries out their answer. */
export async function reviewInTerminal(
  project: Project,
  look: Look,
  { language, channel, stop }: { language: Language; channel?: ChannelName; stop?: AbortSignal },
) {
  const answer = await askWhileOpen(project.store, shownOf(look), language, stop);
  return typeof answer === 'object'
    ? withInstallShown(project, language, answerDraft(project, look, answer, channel))
    : answer;
}
