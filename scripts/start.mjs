import { join } from 'node:path';
import { installPackages, repository, run } from './setup.mjs';

installPackages();
run(process.execPath, ['scripts/build.mjs'], { stdio: ['ignore', 2, 2] });

const args = process.argv.length > 2 ? process.argv.slice(2) : ['demo'];
// npm moves to the package's folder; the person means the one that they typed in.
run(process.execPath, [join(repository, 'dist/cli.js'), ...args], { cwd: process.env.INIT_CWD ?? process.cwd() });
