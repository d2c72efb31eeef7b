// `npm run bench` runs every benchmark; `npm run bench -- tools hook` runs those that are named.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { installPackages, repository, run } from './setup.mjs';

const all = readdirSync(join(repository, 'bench')).flatMap((file) => /^(.+)\.mjs$/.exec(file)?.[1] ?? []);
const named = process.argv.slice(2);
const unknown = named.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${all.join(', ')}`);
  process.exit(1);
}

installPackages();
installPackages(join(repository, 'bench', 'peers'));
run(process.execPath, ['scripts/build.mjs']);
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of named.length > 0 ? named : all) {
  console.log(`\n## ${name}\n`);
  run(process.execPath, [`bench/${name}.mjs`]);
}
