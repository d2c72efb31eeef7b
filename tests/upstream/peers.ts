import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installPackages } from '../../scripts/setup.mjs';

const FOLDER = fileURLToPath(new URL('packages', import.meta.url));
const MODULES = join(FOLDER, 'node_modules');

/** The real servers and the conformance suite. Only one test file calls this, so no two installs collide. */
export const installPeers = () => installPackages(FOLDER);

/** How to run one of their programs. They need Node 22, and these tests also run on Node 20. */
export function peer(program, ...args) {
  const machine = `${process.platform}-${process.arch}`;
  const nodes = [`node-${machine}`, `node-bin-${machine}`].map((name) => join(MODULES, name, 'bin/node'));
  return { command: nodes.find(existsSync) ?? process.execPath, args: [join(MODULES, '.bin', program), ...args] };
}
