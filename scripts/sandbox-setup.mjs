import { spawnSync } from 'node:child_process';

// The sandbox tests need these; sandbox-runtime searches with ripgrep.
const PACKAGES = { bwrap: 'bubblewrap', rg: 'ripgrep' };
const INSTALLERS = {
  'apt-get': ['install', '-y'],
  dnf: ['install', '-y'],
  pacman: ['-S', '--noconfirm'],
  apk: ['add'],
};

const succeeds = ([program, ...args], stdio = 'ignore') => spawnSync(program, args, { stdio }).status === 0;
const has = (program) => succeeds([program, '--version']);

/** Installs bubblewrap where that takes no password, and otherwise prints the one command to run. */
export function installSandbox() {
  if (process.platform !== 'linux') return;
  const lacking = Object.keys(PACKAGES).filter((program) => !has(program));
  if (lacking.length === 0) return;

  const installer = Object.keys(INSTALLERS).find(has) ?? 'apt-get';
  const command = [installer, ...INSTALLERS[installer], ...lacking.map((program) => PACKAGES[program])];
  const asRoot = process.getuid() === 0 ? [] : ['sudo', '-n'];
  if (has(installer) && succeeds([...asRoot, 'true'])) {
    console.error(`Installing what the sandbox tests need: ${command.join(' ')}`);
    // A fresh Debian image has no package lists yet.
    if (installer === 'apt-get') succeeds([...asRoot, installer, 'update']);
    if (succeeds([...asRoot, ...command], ['ignore', 2, 2])) return;
  }
  console.error(`\nThe sandbox tests need one more step:\n\n  sudo ${command.join(' ')}\n`);
}
