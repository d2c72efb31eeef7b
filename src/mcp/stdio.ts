import type { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Gate } from '../gate/gate.ts';
import { LIMITS } from '../messages/limits.ts';
import { mcpServerFor } from './server.ts';

/** Serves until the client goes away or a signal arrives. */
export async function serveOverStdio(gate: Gate): Promise<void> {
  let server: Server | undefined;
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LIMITS.messageBytes });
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
