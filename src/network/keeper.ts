import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type Server, Socket } from 'node:net';
import { Problem } from '../base/problem.ts';
import { networkEnded, networkNotStarted } from '../messages/network.ts';

export interface NetworkPrograms {
  readonly bwrap: string;
  readonly nsenter: string;
}

// A socket stays in the namespace that it was made in. The keeper makes them there, and hands them to the gate.
const KEEPER_SOURCE = `
const net = require('node:net');
try {
  require('node:fs').writeFileSync(process.argv[1] + '/sys/net/ipv4/ip_unprivileged_port_start', '0');
} catch {
  // Then only ports below 1024 fail, each with its own error.
}
process.on('message', ({ id, action, host, port }) => {
  const fail = (error) => process.send({ id, code: error.code });
  if (action === 'listen') {
    const server = net.createServer((early) => early.destroy()).on('error', fail);
    server.listen({ host, port }, () => process.send({ id }, server, () => server.close()));
  } else {
    // Paused, or what the other end says first would be read here and lost.
    const socket = new net.Socket().pause().on('error', fail);
    socket.connect({ host, port }, () => process.send({ id }, socket));
  }
});
process.send({ pid: process.pid });
`;

interface Waiter {
  resolve(handle: Server | Socket): void;
  reject(error: Error): void;
}

/** Runs the process that holds a private network namespace. It runs no agent's code, and dies with the gate. */
export class Keeper {
  readonly #child: ChildProcess;
  readonly #ended: Promise<unknown>;
  readonly #waiters = new Map<number, Waiter>();
  #lastId = 0;

  private constructor(
    child: ChildProcess,
    ended: Promise<unknown>,
    readonly enter: readonly string[],
  ) {
    this.#child = child;
    this.#ended = ended.then(() => {
      for (const waiter of this.#waiters.values()) waiter.reject(new Problem('sandbox_failed', networkEnded));
    });
    child.on('message', ({ id, code }: { id: number; code?: string }, handle?: Server | Socket) => {
      if (handle instanceof Socket) handle.allowHalfOpen = true;
      if (handle) this.#waiters.get(id)?.resolve(handle);
      else this.#waiters.get(id)?.reject(Object.assign(new Error(code), { code }));
      this.#waiters.delete(id);
    });
  }

  static async start({ bwrap, nsenter }: NetworkPrograms): Promise<Keeper> {
    // Only the keeper has /proc at this path too. `enter` goes through it, so it fails for a stranger with the same pid.
    const ownProc = `/dev/${randomUUID()}`;
    const args = [
      ...['--unshare-user', '--unshare-net', '--uid', '0', '--gid', '0', '--die-with-parent'],
      // It gets this in its own namespace only, to open the ports below 1024 to every process there.
      ...['--cap-drop', 'ALL', '--cap-add', 'CAP_NET_ADMIN'],
      ...['--ro-bind', '/', '/', '--dev', '/dev', '--bind', '/proc', ownProc],
      ...['--', process.execPath, '-e', KEEPER_SOURCE, ownProc],
    ];
    // It is detached, so that Ctrl-C in the person's terminal does not end it before the gate.
    const child = spawn(bwrap, args, { cwd: '/', env: {}, stdio: ['ignore', 'ignore', 'pipe', 'ipc'], detached: true });
    let complaint = '';
    const note = (more: unknown) => {
      complaint = `${complaint}${more}`.slice(0, 2000);
    };
    child.on('error', (error) => note(error.message));
    child.stderr?.on('data', note);
    const ended = new Promise<undefined>((resolve) => child.once('close', () => resolve(undefined)));
    const ready = new Promise<{ pid: number }>((resolve) => child.once('message', resolve));
    const pid = (await Promise.race([ready, ended]))?.pid;
    if (!pid) {
      throw new Problem('sandbox_failed', networkNotStarted(complaint.trim() || `exit code ${child.exitCode}`));
    }
    const namespaces = `/proc/${pid}/root${ownProc}/${pid}/ns`;
    const enter = [nsenter, `--user=${namespaces}/user`, `--net=${namespaces}/net`, '--preserve-credentials', '--'];
    return new Keeper(child, ended, enter);
  }

  get alive(): boolean {
    return this.#child.connected && !this.#child.killed;
  }

  /** Makes `server` listen inside the namespace. */
  async listen(server: Server, host: string, port: number): Promise<void> {
    await once(server.listen(await this.#request('listen', host, port)), 'listening');
  }

  /** Connects to a server inside the namespace. */
  async connect(host: string, port: number): Promise<Socket> {
    return (await this.#request('connect', host, port)) as Socket;
  }

  async stop(): Promise<void> {
    this.#child.kill('SIGKILL');
    await this.#ended;
  }

  #request(action: 'listen' | 'connect', host: string, port: number): Promise<Server | Socket> {
    return new Promise((resolve, reject) => {
      if (!this.alive) throw new Problem('sandbox_failed', networkEnded);
      const id = ++this.#lastId;
      this.#waiters.set(id, { resolve, reject });
      this.#child.send({ id, action, host, port });
    });
  }
}
