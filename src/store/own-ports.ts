import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isLocked, takeLock } from './presence.ts';

// This file marks the ports on which Duckgate listens, for any project. Each has a lock, so a crash frees it.

const lockFile = (stateFolder: string, port: number) => join(stateFolder, 'ports', String(port));

/** Returns the way to give it up. */
export function claimPort(stateFolder: string, port: number): () => void {
  const file = lockFile(stateFolder, port);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const lock = takeLock(file, 1000);
  return () => {
    lock.close();
    rmSync(file, { force: true });
  };
}

export function isOwnPort(stateFolder: string, port: number): boolean {
  const home = dirname(stateFolder);
  return readdirSync(home).some((project) => isLocked(lockFile(join(home, project), port)));
}
