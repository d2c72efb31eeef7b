import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { realOrNothing } from '../files/paths.ts';
import { ifReadable, lookupIn, within } from '../files/walk.ts';
import type { Machine } from './toolchains.ts';

/**
 * pnpm records its store's path in `node_modules`, and refuses to install with any other.
 * So a command gets a store of its own, at the path of the person's.
 */
export interface PnpmStore {
  /** Where the person's pnpm looks for it. */
  readonly path: string;
  /** That path with the sandbox's links followed. */
  readonly mountPoint: string;
  readonly own: string;
}

export const PNPM_RECORD = 'node_modules/.modules.yaml';
const STORE_SETTING = /^store-dir *= *(.*\S)/m;
const PNPM_SETTINGS = process.platform === 'darwin' ? 'Library/Preferences/pnpm/rc' : '.config/pnpm/rc';
const USUAL_HOME = process.platform === 'darwin' ? 'Library/pnpm' : '.local/share/pnpm';

function find(file: string, pattern: RegExp): string | undefined {
  return pattern.exec(ifReadable(() => readFileSync(file, 'utf8')) ?? '')?.[1];
}

/** The store that the person's own settings lead to. */
function configuredStore(): string {
  const { npm_config_store_dir, PNPM_HOME, XDG_DATA_HOME } = process.env;
  const inFiles = ['.npmrc', PNPM_SETTINGS].map((file) => find(join(homedir(), file), STORE_SETTING));
  const chosen = npm_config_store_dir || inFiles.find(Boolean);
  const home = PNPM_HOME || (XDG_DATA_HOME ? join(XDG_DATA_HOME, 'pnpm') : join(homedir(), USUAL_HOME));
  return chosen?.replace(/^~(?=\/)/, homedir()) ?? join(home, 'store');
}

/** The store that the project's own files name. */
function recordedStore(root: string): string | undefined {
  const inProject = (file: string, pattern: RegExp) =>
    ifReadable(() => lookupIn(root)(file))?.isFile() ? find(join(root, file), pattern) : undefined;
  return inProject(PNPM_RECORD, /storeDir"?: *["']?(\/.*)\/v\d+\b/) ?? inProject('.npmrc', STORE_SETTING);
}

/** Others go without, as npm warns about the variable that names the store. */
export function mayRunPnpm(root: string, script: string): boolean {
  return /\bpnp[mx]\b/.test(script) || ['pnpm-lock.yaml', PNPM_RECORD].some((file) => existsSync(join(root, file)));
}

/** pnpm 11 reads only the second. */
export const storeVariables = (path: string) => ({ npm_config_store_dir: path, pnpm_config_store_dir: path });

/** Nothing if the store lies in the project, or if a mount at its path would fail or cover something. */
export function pnpmStore(root: string, machine: Machine, own: string): PnpmStore | undefined {
  const named = recordedStore(root) ?? configuredStore();
  const path = resolve(named);
  const mountPoint = [...machine.links.keys()].some((link) => within(link, path)) ? realOrNothing(path) : path;
  if (
    !isAbsolute(named) ||
    !mountPoint ||
    ['/proc', '/dev', '/run/duckgate', root].some((at) => within(at, mountPoint))
  ) {
    return undefined;
  }
  const covers = [root, '/tmp', '/run/duckgate', ...machine.mounts].some(
    (at) => at !== mountPoint && within(mountPoint, at),
  );
  const cannotBeMade =
    machine.mounts.some((mount) => within(mount, mountPoint)) && realOrNothing(mountPoint) !== mountPoint;
  if (covers || cannotBeMade) return undefined;
  return { path, mountPoint, own };
}
