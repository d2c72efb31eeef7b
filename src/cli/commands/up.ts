import { once } from 'node:events';
import { Problem } from '../../base/problem.ts';
import type { Language } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as words from '../../messages/up.ts';
import type { Handler } from '../../terminal/command.ts';
import { runInbox } from '../../terminal/inbox.ts';
import { parsePort, stopSignal } from '../../terminal/serving.ts';
import { hasTerminal, paint, table } from '../../terminal/style.ts';
import type { WebServer } from '../../web/server.ts';
import { startWebServer } from '../web.ts';

function banner({ inboxUrl, mcpUrl, tokens }: WebServer, language: Language): string {
  const rows = table([
    [`  ${words.UP_LABELS.inbox[language]}`, inboxUrl],
    [`  ${words.UP_LABELS.mcp[language]}`, mcpUrl],
    ...[...tokens].map(([role, token]) => [`    ${visibleLine(role)}`, token]),
  ]);
  return `${paint('bold', words.upReady[language])}\n\n${rows}\n\n${paint('dim', words.tokenAdvice[language])}\n`;
}

export const up: Handler<{ port?: string; newTokens?: boolean }> = async (invocation) => {
  const { project, options, language, say, json } = invocation;
  const stop = stopSignal();
  const stopped = once(stop, 'abort');

  const { mode, newTokens } = options;
  const server = await startWebServer(project, { port: parsePort(options.port), mode, newTokens });
  try {
    const { mcpUrl, inboxUrl, tokens } = server;
    if (options.json) json({ mcp_url: mcpUrl, inbox_url: inboxUrl, tokens: Object.fromEntries(tokens) });
    else process.stdout.write(banner(server, language));
    try {
      project.policies();
    } catch (error) {
      // The server stays up, and denies.
      if (error instanceof Problem) say(error.text);
    }
    await (hasTerminal() && !options.json ? runInbox(project, language, stop) : stopped);
  } finally {
    await server.close();
  }
};
