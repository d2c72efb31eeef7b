import { installPackages, run } from './setup.mjs';

installPackages();
run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);
