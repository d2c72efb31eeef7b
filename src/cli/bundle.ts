import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

/**
 * Compiled code fits one source, on one engine and one kind of machine. For any other the file is not found, and
 * the source is compiled. The engine itself compares only the source's length.
 */
function cacheFileOf(bundle: string, source: Buffer): string {
  const digest = createHash('sha256').update(source).digest('hex').slice(0, 32);
  return `${bundle}.${digest}-${process.versions.v8}-${process.platform}-${process.arch}.cache`;
}

function readCache(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

/** A bundle is one function, which takes `require` and its own file name. */
export function loadBundle(file: string, require: NodeJS.Require) {
  const source = readFileSync(file);
  const cacheFile = cacheFileOf(file, source);
  const script = new Script(source.toString(), { filename: file, cachedData: readCache(cacheFile) });
  return { script, cacheFile, run: (): void => script.runInThisContext()(require, file) };
}
