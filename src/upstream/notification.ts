import { once } from 'node:events';
import { signalGroup } from '../files/programs.ts';
import { fetchOut } from '../network/way-out.ts';
import { causeOf, type Endpoint, expand, expandAll, launch } from './endpoint.ts';
import { Redactor } from './redactor.ts';

const PATIENCE = 15_000;

export interface Notification {
  /** Holds one line for a person. */
  readonly text: string;
  readonly [field: string]: string;
}

async function post({ url = '', headers }: Endpoint, notification: Notification): Promise<void> {
  const { link } = notification;
  const response = await fetchOut(expand(url), {
    method: 'POST',
    // ntfy opens `x-click` when its notification is tapped.
    headers: new Headers({
      ...(link && { 'x-click': link }),
      ...expandAll(headers),
      'content-type': 'application/json',
    }),
    body: JSON.stringify(notification),
    redirect: 'error',
    signal: AbortSignal.timeout(PATIENCE),
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
}

async function runProgram(root: string, endpoint: Endpoint, notification: Notification): Promise<void> {
  const child = launch(root, endpoint, { args: [notification.text], env: { DUCKGATE_TEXT: notification.text } });
  child.stdout.resume();
  child.stderr.resume();
  child.stdin.end(`${JSON.stringify(notification)}\n`);
  const timer = setTimeout(() => signalGroup(child, 'SIGKILL'), PATIENCE);
  try {
    const [code, signal] = await once(child, 'exit');
    if (code !== 0) throw new Error(signal ? `ended by ${signal}` : `exit code ${code}`);
  } finally {
    clearTimeout(timer);
    for (const stream of child.stdio) stream?.destroy();
  }
}

/** Tries once. Returns why it failed, with secrets masked, or nothing. */
export async function deliver(root: string, endpoint: Endpoint, notification: Notification) {
  try {
    await (endpoint.url ? post(endpoint, notification) : runProgram(root, endpoint, notification));
    return undefined;
  } catch (error) {
    return new Redactor(endpoint).diagnosis(causeOf(error));
  }
}
