import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { onTestFinished } from 'vitest';
import { CLI, connectClient } from './project.ts';

/** A real MCP client over HTTP. */
export function connectOverHttp(url, token, options = {}) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connectClient(new StreamableHTTPClientTransport(new URL(url), { requestInit }), options);
}

/** Starts `duckgate up` in a project: `{ mcp_url, inbox_url, tokens, origin, key, connect, stop }`. */
export async function up({ root, env }, args = []) {
  const child = spawn(process.execPath, [CLI, 'up', '--port', '0', '--json', ...args], { cwd: root, env });
  const exited = once(child, 'exit');
  let errors = '';
  child.stderr.on('data', (chunk) => {
    errors += chunk;
  });

  /** Gives the exit status. */
  async function stop(signal = 'SIGTERM') {
    child.kill(signal);
    return (await exited)[0];
  }
  onTestFinished(async () => void (await stop()));

  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited.then(() => [])]);
  if (!line) throw new Error(`duckgate up did not start: ${errors}`);
  const printed = JSON.parse(line);
  const { origin, hash } = new URL(printed.inbox_url);
  return {
    ...printed,
    origin,
    key: hash.replace('#key=', ''),
    stop,
    errors: () => errors,
    connect: ({ role = 'worker', ...options } = {}) => connectOverHttp(printed.mcp_url, printed.tokens[role], options),
  };
}
