import { chmodSync, copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../../scripts/setup.mjs';
import { unavailable } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

const OLD = join(repository, '.cache/bubblewrap-old/usr/bin/bwrap');
const INSTALL = 'scripts/get-old-bubblewrap.sh';

/** The versions to test on. 0.8 is Debian 12's. */
export function bubblewraps() {
  return unavailable(existsSync(OLD), 'bubblewrap 0.8', INSTALL) ? ['installed'] : ['installed', '0.8'];
}

/** Folders to put first on `PATH`, so that `version` is found. Any user can read them. */
export function bubblewrapFolders(version) {
  if (version === 'installed') return [];
  const folder = scratch();
  chmodSync(folder, 0o755);
  copyFileSync(OLD, join(folder, 'bwrap'));
  return [folder];
}
