import { join } from 'node:path';
import { installPackages, repository, run } from './setup.mjs';

const folder = join(repository, 'tests/real-clients');

installPackages();
installPackages(folder);
const config = ['--config', join(folder, 'vitest.config.ts')];
run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...config, ...process.argv.slice(2)]);
