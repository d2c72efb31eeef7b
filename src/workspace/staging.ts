import * as fs from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { attempt } from '../base/problem.ts';
import type { Entry, FileStamp } from '../files/change.ts';

/** Writes a new file or symlink under a name that nothing uses yet. `replaced` is the file that it will succeed. */
export async function stage(absolute: string, entry: Entry | FileStamp, replaced?: fs.Stats): Promise<void> {
  if (entry.type === 'symlink') fs.symlinkSync(entry.target, absolute);
  if (entry.type === 'file') writeDurably(absolute, entry, replaced);
  if (entry.type !== 'stamp') return;
  // These are not flushed: there can be thousands, and a build or git can make them again.
  await copyFile(entry.source ?? '', absolute, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
  fs.chmodSync(absolute, entry.mode);
  fs.utimesSync(absolute, entry.modified / 1000, entry.modified / 1000);
}

function writeDurably(absolute: string, entry: Extract<Entry, { type: 'file' }>, owner: fs.Stats | undefined): void {
  const descriptor = fs.openSync(absolute, 'wx', 0o600);
  try {
    fs.writeFileSync(descriptor, entry.bytes);
    const isAnothers = owner && (owner.uid !== process.getuid?.() || owner.gid !== process.getgid?.());
    // Only root may give a file away.
    if (isAnothers) attempt(() => fs.fchownSync(descriptor, owner.uid, owner.gid));
    fs.fchmodSync(descriptor, entry.mode);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Makes the names in a folder survive a power cut. One that is gone, or closed to us, is passed over. */
export function flushFolder(absolute: string): void {
  const descriptor = attempt(() => fs.openSync(absolute, fs.constants.O_RDONLY | fs.constants.O_DIRECTORY));
  if (descriptor === undefined) return;
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
