import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { CLI } from '../support/project.ts';

export const KILLS = Number(process.env.KILLS ?? 24);
export const SEED = Number(process.env.KILLS_SEED ?? 1);
const SHIM = new URL('./die-at-step.mjs', import.meta.url).href;

/** Runs the real command line until `fate` strikes. With `call`, it is a server, and gets that call. */
export async function doomed({ root, env }, args, fate, call?) {
  const child = spawn(process.execPath, ['--import', SHIM, CLI, ...args], { cwd: root, env: { ...env, ...fate } });
  let said = '';
  child.stderr.on('data', (chunk) => {
    said += chunk;
    if (said.includes('kill me')) child.kill('SIGKILL');
  });
  const send = (id, method, params) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  child.stdin.on('error', () => {});
  let answered = false;
  child.stdout.on('data', (chunk) => {
    answered ||= chunk.includes('duckgate/outcome');
    if (answered) child.stdin.end();
  });
  if (call) {
    send(1, 'initialize', {
      protocolVersion: '2025-11-25',
      capabilities: {},
      clientInfo: { name: 'doomed', version: '1' },
    });
    send(2, 'tools/call', { name: call[0], arguments: call[1] });
  } else child.stdin.end();
  const [status, signal] = await once(child, 'close');
  if (!signal) expect(status, said).toBe(0);
  return { killed: signal === 'SIGKILL', answered, steps: Number(/took (\d+)/.exec(said)?.[1]) };
}
