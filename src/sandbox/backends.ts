import { mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '../base/ids.ts';
import { clearTree, removeTree } from '../files/walk.ts';
import { Presence } from '../store/presence.ts';
import { CopyLayer } from './copy.ts';
import type { Backend, LiveLayer } from './launch.ts';
import { OverlayLayer } from './overlay.ts';
import { RuntimeLayer } from './runtime.ts';

export const BACKENDS: Readonly<Record<Backend, new (folder: string, root: string) => LiveLayer>> = {
  overlay: OverlayLayer,
  copy: CopyLayer,
  srt: RuntimeLayer,
};

// A process id would not do as a sign of life: a container that shares the state folder cannot see ours.
const ownFolders = new Map<string, Presence | undefined>();
process.on('exit', () => [...ownFolders.keys()].forEach(removeScratchFolder));

/** A folder for layers, gone when this process ends. Those that a killed process left are cleared here. */
export function makeScratchFolder(stateFolder: string): string {
  // On macOS a copy's path goes into command lines, and the state folder's has a space. The temporary one is private there.
  const parent =
    process.platform === 'darwin'
      ? join(tmpdir(), `duckgate-${sha256(stateFolder).slice(0, 12)}`)
      : join(stateFolder, 'sandbox');
  mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const presence = new Presence(stateFolder);
  for (const owner of readdirSync(parent)) {
    const other = join(realpathSync(parent), owner);
    if (!ownFolders.has(other) && !presence.isAlive(owner)) void clearScratchFolder(other);
  }
  const folder = join(realpathSync(parent), presence.owner);
  mkdirSync(folder, { mode: 0o700 });
  ownFolders.set(folder, presence);
  return folder;
}

/** For a folder that may hold a whole copy. What is left when this process ends is removed then. */
export async function clearScratchFolder(folder: string): Promise<void> {
  ownFolders.set(folder, ownFolders.get(folder));
  // `removeScratchFolder` tries once more.
  await clearTree(folder).catch(() => {});
  removeScratchFolder(folder);
}

export function removeScratchFolder(folder: string): void {
  try {
    removeTree(folder);
  } catch {
    // Another process may be clearing it too, and the next one tries again.
  }
  ownFolders.get(folder)?.leave();
  ownFolders.delete(folder);
}
