// Runs the quick lane. With `--all`, or a word such as a path or a test's name, it looks in the slow lane too.
import { installSandbox } from './sandbox-setup.mjs';
import { installPackages, run } from './setup.mjs';

const given = process.argv.slice(2);
const choosesTests = given.some((word) => word === '--all' || word.startsWith('--project') || !word.startsWith('-'));
const args = [...(choosesTests ? [] : ['--project=quick']), ...given.filter((word) => word !== '--all')];

installPackages();
installSandbox();
run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...args]);
