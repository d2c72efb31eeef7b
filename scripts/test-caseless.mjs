// Runs tests with every project and state folder on a file system that ignores letter case, as on macOS.
import { spawnSync } from 'node:child_process';
import { canMountCaseless, INSTALL_FUSE, mountCaseless } from '../tests/support/caseless.mjs';
import { repository } from './setup.mjs';

const USUAL = [
  ...['files', 'paths', 'undo'].map((name) => `tests/core/${name}`),
  ...['commands', 'staging'].map((name) => `tests/sandbox/${name}`),
  ...['review', 'commands', 'merge', 'git'].map((name) => `tests/drafts/${name}`),
  ...['tool', 'switch'].map((name) => `tests/git/${name}`),
  // The stand-in cannot hold a path past the system's limit, and only the user who mounted it can enter it.
  // Staging is tried on the back end that macOS has.
  '--testNamePattern=^(?!.*(path too long|an ordinary user|staging on the copy))',
];

if (!canMountCaseless()) {
  console.error(`These tests need FUSE, and access to /dev/fuse. Install it with: ${INSTALL_FUSE}`);
  process.exit(1);
}
const given = process.argv.slice(2);
const { folder, unmount } = await mountCaseless();
const { status } = spawnSync(process.execPath, ['scripts/test.mjs', ...(given.length > 0 ? given : USUAL)], {
  cwd: repository,
  stdio: 'inherit',
  env: { ...process.env, SCRATCH_FOLDER: folder },
});
await unmount();
process.exit(status ?? 1);
