import { basename } from 'node:path';
import { attempt } from '../base/problem.ts';
import { maskSecrets } from '../base/secrets.ts';
import { visibleLine } from '../base/visible.ts';
import { notice } from '../messages/upstream.ts';
import { hubMembership } from '../project/hub-membership.ts';
import type { Project } from '../project/project.ts';
import { logEvent } from '../store/log.ts';
import { requestRow } from '../store/requests.ts';
import type { Request } from './requests.ts';

const LONGEST_SUMMARY = 200;

/** Replaces the signs that chat services and desktop notifications read as links, mentions and markup. */
const LOOKALIKES: Record<string, string> = { '<': '‹', '>': '›', '&': '＆', '@': '＠', ']': '］' };
const withoutMarkup = (line: string) => line.replace(/[<>&@]|\](?=\()/g, (mark) => LOOKALIKES[mark] ?? '');

/** Returns where the hub shows the request. Whoever opens it must still be signed in. */
function linkTo(request: Request): string | undefined {
  const hub = request.channels.includes('hub') ? attempt(hubMembership) : undefined;
  return hub && `${hub.url}/#inbox?request=${request.id}.${request.serial}`;
}

/** Returns the question's first line and nothing else of it: no preview, no purpose, no key. */
function notificationOf(project: Project, request: Request) {
  const { id, role, tool, expires, question } = request;
  const link = linkTo(request);
  const language = project.language();
  // The summary is masked before it is cut: half a token would no longer be recognised.
  const whole = [...visibleLine(maskSecrets(question.summary[language]))];
  const summary = whole.slice(0, LONGEST_SUMMARY).join('') + (whole.length > LONGEST_SUMMARY ? '…' : '');
  const name = visibleLine(basename(project.root));
  const text = withoutMarkup(notice(name, role, summary)[language]);
  return {
    ...(link ? { text: `${text} ${link}`, link } : { text }),
    summary,
    id,
    project: name,
    role,
    tool,
    risk: question.risk,
    expires: new Date(expires).toISOString(),
  };
}

const settingsOf = (project: Project) => project.accepted()?.data.approval.notify;

async function notify(project: Project, request: Request): Promise<void> {
  const { deliver } = await import('../upstream/notification.ts');
  const row = requestRow(project.store, request.serial);
  const isWaiting = row?.id === request.id && row.state === 'open' && row.seen === null && row.expires > Date.now();
  const settings = settingsOf(project);
  if (!isWaiting || !settings) return;
  const reason = await deliver(project.root, settings, notificationOf(project, request));
  const status = reason === undefined ? 'done' : 'failed';
  const entry = { role: 'gate', tool: 'notify', status, subject: request.id, reason } as const;
  await project.store.transactionWhenFree(() => logEvent(project.store, entry));
}

/**
 * Calls `approval.notify` if nobody has looked at the request after a while. Only the process that made
 * a request does this, so it happens once. Nothing here can fail, delay or answer the request.
 */
export function notifyIfUnseen(project: Project, request: Request): void {
  const passOver = (error: unknown) => project.store.passOver(`notifying of ${request.id}`, error);
  try {
    const settings = settingsOf(project);
    if (settings) setTimeout(() => notify(project, request).catch(passOver), settings.after).unref();
  } catch (error) {
    passOver(error);
  }
}
