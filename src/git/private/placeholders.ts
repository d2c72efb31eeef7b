import { createHash } from 'node:crypto';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { inSlices } from '../../base/pacing.ts';
import { bytesOf, type Entry } from '../../files/change.ts';
import { placeholder } from '../../messages/private-git.ts';

const BLOB = 3;
const PACK_HEADER_BYTES = 12;
const INDEX_SIGNATURE = 0xff744f63;
const VERSION = 2;

const PLACEHOLDER = new RegExp(`^# [0-9a-f]{40,64} ${placeholder.en}\\r?$`, 'm');

/** Tests whether a file holds the line that stands in for hidden content. */
export function holdsPlaceholder(entry: Entry | null | undefined): boolean {
  const bytes = entry?.type === 'symlink' ? Buffer.from(entry.target) : bytesOf(entry);
  return bytes?.includes(placeholder.en) === true && PLACEHOLDER.test(bytes.toString('latin1'));
}

function words(values: readonly number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [index, value] of values.entries()) bytes.writeUInt32BE(value, 4 * index);
  return bytes;
}

function packEntry(id: string): Buffer {
  // It is a comment, in case git reads it as an ignore or attributes file. The id keeps two from seeming a rename.
  const content = Buffer.from(`# ${id} ${placeholder.en}\n`);
  // This two-byte header holds sizes below 2,048.
  const header = Buffer.from([0x80 | (BLOB << 4) | (content.length & 0xf), content.length >> 4]);
  return Buffer.concat([header, deflateSync(content, { level: 0, memLevel: 1, windowBits: 9, chunkSize: 512 })]);
}

/**
 * Stores a line of text under each of the blobs' ids, so that `git log -p` and the like get past a hidden file.
 * No git command stores content under another id than its own, so the pack is written here: see gitformat-pack(5).
 */
export async function writePlaceholders(objects: string, blobs: readonly string[], objectFormat: string) {
  if (blobs.length === 0) return;
  const ids = blobs.toSorted();
  const entries: Buffer[] = [];
  const checksums: number[] = [];
  const offsets: number[] = [];
  const countByFirstByte = new Array<number>(256).fill(0);
  let offset = PACK_HEADER_BYTES;
  await inSlices(ids, (id) => {
    const entry = packEntry(id);
    entries.push(entry);
    checksums.push(crc32(entry));
    offsets.push(offset);
    offset += entry.length;
    const firstByte = Number.parseInt(id.slice(0, 2), 16);
    countByFirstByte[firstByte] = (countByFirstByte[firstByte] ?? 0) + 1;
  });
  let count = 0;
  const fanOut = countByFirstByte.map((more) => {
    count += more;
    return count;
  });

  const digest = (bytes: Buffer) => createHash(objectFormat).update(bytes).digest();
  const pack = Buffer.concat([Buffer.from('PACK'), words([VERSION, ids.length]), ...entries]);
  const packDigest = digest(pack);
  const index = Buffer.concat([
    words([INDEX_SIGNATURE, VERSION, ...fanOut]),
    Buffer.from(ids.join(''), 'hex'),
    words(checksums),
    words(offsets),
    packDigest,
  ]);
  const name = join(objects, 'pack', `pack-${packDigest.toString('hex')}`);
  await writeFile(`${name}.pack`, [pack, packDigest]);
  // A running command may look at any moment, and git finds a pack by its index.
  await writeFile(`${name}.new`, [index, digest(index)]);
  await rename(`${name}.new`, `${name}.idx`);
}
