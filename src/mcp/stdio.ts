import { type JSONRPCMessage, ProtocolErrorCode, type Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { newId } from '../base/ids.ts';
import type { Gate } from '../gate/gate.ts';
import type { Outcome } from '../gate/outcome.ts';
import { loggedReason } from '../gate/results.ts';
import { malformedMessage, messageTooLarge } from '../messages/mcp.ts';
import { notDone } from '../messages/outcomes.ts';
import { appendLog } from '../store/log.ts';
import { LineTransport, type Unreadable } from './line-transport.ts';
import { mcpServerFor, toMcpResult } from './server.ts';

/** Gives an outcome and a log row to a call that was too large to read, and so never reaches the gate. */
function failTooLarge({ project, session }: Gate, tool: string): Outcome {
  const ending = { id: newId(), status: 'failed', code: 'too_large' } as const;
  const row = { ...ending, role: session.role, task: session.taskId, agent: session.agent, tool };
  try {
    appendLog(project.store, { ...row, ...loggedReason(messageTooLarge) });
  } catch (error) {
    project.store.passOver('logging a call that was too large', error);
  }
  return { ...ending, text: notDone(messageTooLarge)[project.language()] };
}

const complaint = ({ project }: Gate, why: Unreadable['why']) =>
  (why === 'too_large' ? messageTooLarge : malformedMessage)[project.language()];

/** Makes a reply, if the message is a request whose id is known: nobody waits for a reply to the others. */
function replyTo(gate: Gate, { id, method, params, why }: Unreadable): JSONRPCMessage | undefined {
  if (method === undefined || (typeof id !== 'string' && typeof id !== 'number')) return undefined;
  if (why === 'too_large' && method === 'tools/call' && typeof params?.name === 'string') {
    // Revision 2026-07-28 requires `resultType`, and the one before it ignores that.
    return { jsonrpc: '2.0', id, result: { ...toMcpResult(failTooLarge(gate, params.name)), resultType: 'complete' } };
  }
  return { jsonrpc: '2.0', id, error: { code: ProtocolErrorCode.InvalidRequest, message: complaint(gate, why) } };
}

/** Serves until the client goes away or a signal arrives. */
export async function serveOverStdio(gate: Gate): Promise<void> {
  let server: Server | undefined;
  const transport: LineTransport = new LineTransport(process.stdin, process.stdout, (message) => {
    const reply = replyTo(gate, message);
    // A failed write closes the transport.
    if (reply) transport.send(reply).catch(() => {});
    else process.stderr.write(`duckgate: ${complaint(gate, message.why)}\n`);
  });
  const handle = serveStdio(
    ({ era }) => {
      server = mcpServerFor(() => gate, era);
      return server;
    },
    { transport },
  );
  gate.onToolsChanged(() => void server?.sendToolListChanged().catch(() => {}));

  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
    process.stdin.once('end', resolve).once('close', resolve);
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(signal, () => resolve());
  });
  await gate.close();
  await handle.close();
}
