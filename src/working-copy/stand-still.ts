import { attempt } from '../base/problem.ts';
import type { Entry } from '../files/change.ts';
import { statsInside } from '../files/freshness.ts';
import { dependencyFolderOf } from '../policy/names.ts';
import { stampOf } from './ledger.ts';
import type { Scan } from './scan.ts';

interface Copy extends Pick<Scan, 'files' | 'ledger' | 'view'> {
  read(path: string): Entry | null;
}

type Pins = Map<string, Entry | null>;

/** Puts a path into `pins` with what the copy has there, unless the agent has changed it. Returns whether it did. */
export function addPin(copy: Copy, pins: Pins, path: string): boolean {
  const { files, ledger, view } = copy;
  if (view.isHidden(path) || view.hasDrafted(path) || ledger.touched.get(path)) return false;
  const [placed, entry] = [ledger.placed.get(path), attempt(() => copy.read(path))];
  // This comes after the reading, so that nothing a command has written can pass for the person's.
  if (entry === undefined || stampOf(statsInside({ root: files }, path)) !== placed?.copy) return false;
  pins.set(path, entry);
  if (placed && entry && entry.type !== 'folder') ledger.placed.set(path, { ...placed, source: entry });
  return true;
}

/**
 * Keeps the person's changes out of a copy whose agent has a `HEAD` of its own. Each path that it keeps goes into
 * `pins`. With `letsIn`, new paths enter, as the policy has just begun to show some.
 */
export function keeping(copy: Copy, pins: Pins, letsIn: boolean): (path: string) => boolean {
  const { ledger, view } = copy;
  return (path) => {
    if (pins.has(path)) return true;
    const placed = ledger.placed.get(path);
    const isPersons = placed ? typeof placed.source === 'string' && placed.source !== '' : !letsIn;
    return isPersons && !view.ignored.at(path) && !dependencyFolderOf(path) && addPin(copy, pins, path);
  };
}
