import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { newId, sha256 } from '../base/ids.ts';
import { attempt } from '../base/problem.ts';
import { PathMap } from '../files/path-map.ts';
import { statOrNothing } from '../files/paths.ts';
import { clearTree, sizeOf } from '../files/walk.ts';
import { isLocked, takeLock } from '../store/presence.ts';
import type { Database } from '../store/sqlite.ts';
import type { Placed } from './ledger.ts';

// This file keeps working copies. One that no process holds is a spare: it serves the next task, at little cost.

const MOST_SPARES = 2;
const ENTRIES_PER_SLICE = 1000;
const SPARE_LASTS_MS = 7 * 86_400_000;
const [LOCK, LEDGER, PARKED_FOR, DIFFERING] = ['lock', 'ledger', 'parked-for', 'differing'];

/** Names the draft that a copy is kept for, and the key of the rules that it was made under. */
export interface Claim {
  readonly draft: string;
  readonly view: string;
}

const spelled = ({ draft, view }: Claim) => `${draft} ${sha256(view)}`;

/** Stands for a working copy's folder, held by this process. */
export interface Berth {
  readonly stateFolder: string;
  /** Says where it differs from `placed`, if whoever left it has compared all of it. */
  readonly differing?: readonly string[];
  readonly folder: string;
  /** Holds what the gate placed there. It may be out of date, which the stamps then show. */
  readonly placed: PathMap<Placed>;
  /** Says that it was parked for this very claim, so what its commands left is still theirs. */
  readonly isResumed: boolean;
  /** Writes `placed` down. */
  save(): void;
  /** Lets go of it. With a claim, it is kept as it is for whoever takes that draft up. */
  leave(claim?: Claim, differing?: readonly string[]): void;
}

/** Names the copies' folder. On macOS it is the private temporary one, as the state folder's path has a space. */
const copiesFolder = (stateFolder: string) =>
  process.platform === 'darwin'
    ? join(tmpdir(), `duckgate-${sha256(stateFolder).slice(0, 12)}`)
    : join(stateFolder, 'copies');

/** Locks a copy. A process id would be no sign of life: a container that shares the state folder cannot see ours. */
function tryLock(folder: string): Database | undefined {
  const lock = attempt(() => takeLock(join(folder, LOCK)));
  if (lock && existsSync(join(folder, LOCK))) return lock;
  lock?.close();
  return undefined;
}

/** Lists the copies, the latest used first. */
function copiesIn(stateFolder: string) {
  const parent = copiesFolder(stateFolder);
  const copies = (attempt(() => readdirSync(parent)) ?? []).map((name) => {
    const folder = join(realpathSync(parent), name);
    const parkedFor = attempt(() => readFileSync(join(folder, PARKED_FOR), 'utf8'));
    return { folder, parkedFor, used: (statOrNothing(join(folder, LEDGER)) ?? statOrNothing(folder))?.mtimeMs ?? 0 };
  });
  return copies.sort((a, b) => b.used - a.used);
}

/** Takes the copy that was parked for `claim`, or else a spare or a new folder. `isAlive` tells the drafts that still wait. */
export function takeBerth(stateFolder: string, claim: Claim | undefined, isAlive: (draft: string) => boolean): Berth {
  mkdirSync(copiesFolder(stateFolder), { recursive: true, mode: 0o700 });
  const copies = copiesIn(stateFolder);
  const own = copies.filter(({ parkedFor }) => claim && parkedFor === spelled(claim));
  const isAwaited = ([draft]: readonly string[] = []) => draft && draft !== claim?.draft && isAlive(draft);
  const spares = copies.filter((copy) => !own.includes(copy) && !isAwaited(copy.parkedFor?.split(' ')));
  let berth: Berth | undefined;
  let kept = 0;
  for (const copy of [...own, ...spares]) {
    const lock = tryLock(copy.folder);
    if (!lock) continue;
    if (!berth) berth = berthAt(stateFolder, copy.folder, lock, own.includes(copy));
    else if (++kept <= MOST_SPARES && copy.used > Date.now() - SPARE_LASTS_MS) lock.close();
    // What this cannot remove, the next one tries again.
    else
      void clearTree(copy.folder)
        .catch(() => {})
        .finally(() => lock.close());
  }
  while (!berth) {
    const folder = join(realpathSync(copiesFolder(stateFolder)), newId());
    mkdirSync(folder, { mode: 0o700 });
    writeFileSync(join(folder, LOCK), '');
    // Another process can take it first.
    const lock = tryLock(folder);
    if (lock) berth = berthAt(stateFolder, folder, lock, false);
    else if (!isLocked(join(folder, LOCK))) throw new Error(`cannot lock ${folder}`);
  }
  return berth;
}

type Slice = [path: string, placed: Placed][];

/** Writes a ledger in slices, each after its length. All at once would take as much memory again as the ledger. */
function saveLedger(file: string, placed: PathMap<Placed>): void {
  const slice: Slice = [];
  const flush = () => {
    const [length, bytes] = [Buffer.alloc(4), serialize(slice.splice(0))];
    length.writeUInt32LE(bytes.length);
    appendFileSync(`${file}.new`, Buffer.concat([length, bytes]));
  };
  writeFileSync(`${file}.new`, '');
  placed.walk((path, each) => {
    if (slice.push([path, each]) === ENTRIES_PER_SLICE) flush();
  });
  flush();
  renameSync(`${file}.new`, file);
}

function readLedger(file: string): PathMap<Placed> {
  const [bytes, placed] = [readFileSync(file), new PathMap<Placed>()];
  // Only the last slice is short, so reading a ledger that was cut off throws.
  for (let start = 0, slice: Slice | undefined; !slice || slice.length === ENTRIES_PER_SLICE; ) {
    const end = start + 4 + bytes.readUInt32LE(start);
    [start, slice] = [end, deserialize(bytes.subarray(start + 4, end)) as Slice];
    for (const [path, each] of slice) placed.set(path, each);
  }
  return placed;
}

function berthAt(stateFolder: string, folder: string, lock: Database, isParked: boolean): Berth {
  const saved = attempt(() => readLedger(join(folder, LEDGER)));
  const placed = saved ?? new PathMap<Placed>();
  const differing: string[] | undefined = attempt(() => JSON.parse(readFileSync(join(folder, DIFFERING), 'utf8')));
  rmSync(join(folder, DIFFERING), { force: true });
  // After a kill the ledger is behind, and what the gate placed would pass for the agent's work.
  if (existsSync(join(folder, PARKED_FOR))) writeFileSync(join(folder, PARKED_FOR), '');
  return {
    stateFolder,
    folder,
    placed,
    differing: saved && differing,
    isResumed: isParked && saved !== undefined,
    save: () => saveLedger(join(folder, LEDGER), placed),
    leave(claim, differing) {
      if (differing) attempt(() => writeFileSync(join(folder, DIFFERING), JSON.stringify(differing)));
      if (claim) attempt(() => writeFileSync(join(folder, PARKED_FOR), spelled(claim)));
      lock.close();
    },
  };
}

/** Says how many working copies a project has, where, and how much room they take. */
export async function measureCopies(stateFolder: string) {
  const folder = copiesFolder(stateFolder);
  return { folder, count: copiesIn(stateFolder).length, bytes: await sizeOf(folder) };
}
