import { answerRequest, openRequests, type Request } from '../approvals/requests.ts';
import { Problem } from '../base/problem.ts';
import type { Language, Text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import * as say from '../messages/asking.ts';
import { acknowledge } from '../messages/commands.ts';
import type { Project } from '../project/project.ts';
import { askInTerminal } from './ask.ts';
import { noteKeys, QUIT } from './keyboard.ts';
import { columns, paint, wrap } from './style.ts';

// A server that is killed sends no notice of it, so we poll while its question shows.
const PATROL = 1000;
const BELL = '\x07';

const print = (message: Text, language: Language) =>
  process.stdout.write(`${wrap(visibleLine(message[language]), columns(), { words: true }).join('\n')}\n`);
const answerable = ({ store }: Project) => openRequests(store).filter(({ channels }) => channels.includes('inbox'));

/** Waits for news without echoing keys. False if the person quits. */
function idle({ store }: Project, hasWork: () => boolean, stop: AbortSignal | undefined): Promise<boolean> {
  const { stdin } = process;
  return new Promise((resolve) => {
    const finish = (goOn: boolean) => {
      stopListening();
      stdin.off('data', hear).off('end', quit).pause();
      stop?.removeEventListener('abort', quit);
      if (stdin.isTTY) stdin.setRawMode(false);
      resolve(goOn);
    };
    const quit = () => finish(false);
    const hear = (keys: Buffer | string) => {
      noteKeys(keys);
      if (keys.includes('\x03') || keys.includes('\x04')) quit();
    };
    const look = () => hasWork() && finish(true);
    const stopListening = store.notifier.listen(look);
    if (stdin.isTTY) stdin.setRawMode(true);
    stdin.on('data', hear).on('end', quit).resume();
    stop?.addEventListener('abort', quit);
    if (stdin.readableEnded || stop?.aborted) quit();
    else look();
  });
}

/** False if the person quits. */
async function attendTo(
  project: Project,
  request: Request,
  language: Language,
  stop: AbortSignal | undefined,
): Promise<boolean> {
  const { store } = project;
  const closed = new AbortController();
  const look = () => {
    try {
      if (!answerable(project).some(({ serial }) => serial === request.serial)) closed.abort();
    } catch {
      closed.abort();
    }
  };
  const stopListening = store.notifier.listen(look);
  const patrol = setInterval(look, PATROL);
  try {
    process.stdout.write(BELL);
    const answer = await askInTerminal(
      store,
      request,
      language,
      stop ? AbortSignal.any([closed.signal, stop]) : closed.signal,
    );
    if (answer === QUIT || stop?.aborted) return false;
    if (answer) answerRequest(store, request.serial, answer, 'inbox');
    print(answer ? acknowledge(answer.choice, request.question.grant) : say.settledElsewhere, language);
  } catch (error) {
    if (!(error instanceof Problem && error.code === 'not_open')) throw error;
    print(say.settledElsewhere, language);
  } finally {
    stopListening();
    clearInterval(patrol);
  }
  return true;
}

/** Puts each request of the project to the person, oldest first, until they quit or `stop` fires. */
export async function runInbox(project: Project, language: Language, stop?: AbortSignal): Promise<void> {
  const hasWork = () => {
    try {
      return answerable(project).length > 0;
    } catch {
      // The loop meets the same fault, and reports it.
      return true;
    }
  };
  answerable(project);
  print(say.inboxReady(project.root), language);
  while (await idle(project, hasWork, stop)) {
    const [request, ...others] = answerable(project);
    if (others.length > 0) process.stdout.write(`\n${paint('dim', say.moreWaiting(others.length)[language])}`);
    if (request && !(await attendTo(project, request, language, stop))) return;
  }
}
