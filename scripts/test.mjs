import { installSandbox } from './sandbox-setup.mjs';
import { installPackages, run } from './setup.mjs';

installPackages();
installSandbox();
run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);
