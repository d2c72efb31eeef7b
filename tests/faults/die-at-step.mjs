// Preloaded into a real Duckgate process. It counts steps (each change to the disk, and each hash, which the
// store takes in the middle of its transactions) and has the process killed at one of them.
import crypto from 'node:crypto';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { DIE_AT_STEP, DIE_BY } = process.env;
const { writeSync } = fs;
let steps = 0;

function count(module, name) {
  const original = module[name];
  module[name] = (...args) => {
    if (++steps === Number(DIE_AT_STEP)) {
      // A kill from the test arrives a little later, at any instruction, even inside SQLite.
      if (DIE_BY === 'test') writeSync(2, 'kill me\n');
      else process.kill(process.pid, 'SIGKILL');
    }
    return original(...args);
  };
}

for (const name of ['writeFile', 'fsync', 'rename', 'link', 'symlink', 'unlink', 'mkdir', 'rmdir', 'chmod'])
  count(fs, `${name}Sync`);
for (const name of ['hash', 'createHash']) count(crypto, name);
syncBuiltinESMExports();
process.on('exit', () => writeSync(2, `took ${steps} steps\n`));
