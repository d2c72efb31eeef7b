import { mkdirSync, mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errorCode } from '../messages/problem.ts';
import { CopyStage } from './copy.ts';
import { OverlayStage } from './overlay.ts';
import { RuntimeStage } from './runtime.ts';
import type { Backend, Stage } from './stage.ts';
import { removeTree } from './tree.ts';

export const BACKENDS: Readonly<Record<Backend, new (folder: string, root: string) => Stage>> = {
  overlay: OverlayStage,
  copy: CopyStage,
  srt: RuntimeStage,
};

const ownFolders = new Set<string>();
process.on('exit', () => ownFolders.forEach(removeScratchFolder));

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}

/** A folder for stages, gone when this process ends. Those that a killed process left are cleared here. */
export function makeScratchFolder(stateFolder: string): string {
  // On macOS a copy's path goes into command lines, and the state folder's has a space. The temporary one is private there.
  const parent = process.platform === 'darwin' ? join(tmpdir(), 'duckgate-sandbox') : join(stateFolder, 'sandbox');
  mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(parent)) {
    if (hasEnded(Number.parseInt(name, 10))) removeScratchFolder(join(parent, name));
  }
  const folder = mkdtempSync(join(parent, `${process.pid}-`));
  ownFolders.add(folder);
  return folder;
}

export function removeScratchFolder(folder: string): void {
  ownFolders.delete(folder);
  try {
    removeTree(folder);
  } catch {
    // Another process may be clearing it too, and the next one tries again.
  }
}
