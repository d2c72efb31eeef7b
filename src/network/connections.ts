import type { Socket } from 'node:net';

/** Limits the connections of one proxy or one port. Each takes two sockets. */
export const MAX_CONNECTIONS = 512;

/** Keeps the sockets of one proxy or port: bounded in number, unable to crash the process, and ended together. */
export class Sockets {
  readonly #sockets = new Set<Socket>();
  #closed = false;

  /** Takes charge of `socket`. One that comes too late, or is one too many, is destroyed with an error. */
  add(socket: Socket): Socket {
    // An error is always followed by `close`, which is where it is acted on.
    socket.on('error', () => {});
    if (this.#closed) return socket.destroy(new Error('closed'));
    if (this.#sockets.size >= 2 * MAX_CONNECTIONS) return socket.destroy(new Error('too many connections'));
    this.#sockets.add(socket);
    return socket.once('close', () => this.#sockets.delete(socket));
  }

  /** Takes charge of a socket that is connecting, and waits until it has. */
  connected(socket: Socket): Promise<Socket> {
    return new Promise((resolve, reject) => {
      this.add(socket).once('connect', () => resolve(socket));
      socket.once('close', () => reject(socket.errored ?? new Error('closed')));
    });
  }

  close(): void {
    this.#closed = true;
    for (const socket of this.#sockets) socket.destroy();
  }
}

/** Copies bytes both ways, no faster than they are read. Either end may stop writing and go on reading. */
export function relay(one: Socket, other: Socket): void {
  copy(one, other);
  copy(other, one);
}

// This avoids `pipe`, which reads on while a small chunk waits to be sent. The next read may overwrite it.
function copy(from: Socket, to: Socket): void {
  from.allowHalfOpen = true;
  from.on('data', (chunk) => {
    to.write(chunk, () => to.writableLength === 0 && from.resume());
    if (to.writableLength > 0) from.pause();
  });
  from.setNoDelay().resume();
  // Either may have happened while the other end was still being connected.
  if (from.readableEnded) to.end();
  if (from.destroyed) to.destroySoon();
  from.once('end', () => to.end()).once('close', () => to.destroySoon());
}
