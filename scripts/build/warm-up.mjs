// Runs a bundle as `duckgate` would, then saves the code that the engine compiled for it.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const [loader, file] = process.argv.splice(2, 2);
const { loadBundle } = await import(pathToFileURL(loader));
const { script, cacheFile, run } = loadBundle(file, createRequire(file));
process.on('exit', () => writeFileSync(cacheFile, script.createCachedData()));
run();
