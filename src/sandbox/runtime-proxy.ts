import { spawn } from 'node:child_process';
import { Problem } from '../base/problem.ts';
import { didNotStart } from '../messages/sandbox.ts';
import type { LaunchSpec } from './launch.ts';

// The runtime has one proxy in a process, and does not say which command a connection is from.
// So each command gets a process, which ends when the gate lets go of it.
const SOURCE = `
process.on('disconnect', () => process.exit());
const answers = [];
const ask = ({ host, port }) => new Promise((answer) => process.send({ id: answers.push(answer) - 1, host, port }));
process.on('message', async ({ id, allowed, module, config, command, shell }) => {
  if (!module) return answers[id](allowed);
  try {
    const { SandboxManager } = await import(module);
    await SandboxManager.initialize(config, ask);
    // On Linux the way to the proxy is a socket in the temporary folder, which is closed.
    const sockets = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()];
    const filesystem = { ...config.filesystem, allowRead: [...config.filesystem.allowRead, ...sockets.filter(Boolean)] };
    process.send({ wrapped: await SandboxManager.wrapWithSandbox(command, shell, { filesystem }) });
  } catch (error) {
    process.send({ failure: error.message });
  }
});
`;

interface Request {
  /** Names the runtime's main file. */
  readonly module: string;
  readonly config: unknown;
  readonly command: string;
  readonly shell: string;
}

type Message = { id: number; host: string; port: number } | { wrapped: string } | { failure: string };

/** Wraps a command so that its only way out is the runtime's proxy, which asks `judge` about each connection. */
export function wrapBehindProxy(
  request: Request,
  judge: NonNullable<LaunchSpec['judge']>,
  { cwd, PATH }: { cwd: string; PATH: string },
): Promise<{ wrapped: string; cleanUp(): void }> {
  const personsProxy = Object.entries(process.env).filter(([name]) => /^(https?|no)_proxy$/i.test(name));
  const env = { ...Object.fromEntries(personsProxy), PATH, TMPDIR: process.env.TMPDIR };
  const child = spawn(process.execPath, ['-e', SOURCE], { cwd, env, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  const cleanUp = () => void (child.connected && child.disconnect());
  return new Promise((resolve, reject) => {
    const fail = (cause: string) => {
      cleanUp();
      reject(new Problem('sandbox_failed', didNotStart(cause)));
    };
    child.on('error', (error) => fail(error.message));
    child.on('exit', (code) => fail(`exit code ${code}`));
    child.on('message', async (message: Message) => {
      if ('wrapped' in message) return resolve({ wrapped: message.wrapped, cleanUp });
      if ('failure' in message) return fail(message.failure);
      const allowed = await judge(message.host, message.port).catch(() => false);
      if (child.connected) child.send({ id: message.id, allowed });
    });
    child.send(request);
  });
}
