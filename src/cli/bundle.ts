import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

/** Compiled code fits one engine on one kind of machine. Elsewhere the file is not found, and the source is compiled. */
const cacheFileOf = (bundle: string) => `${bundle}.${process.versions.v8}-${process.platform}-${process.arch}.cache`;

function readCache(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

/** A bundle is one function, which takes `require` and its own file name. */
export function loadBundle(file: string, require: NodeJS.Require) {
  const cacheFile = cacheFileOf(file);
  const script = new Script(readFileSync(file, 'utf8'), { filename: file, cachedData: readCache(cacheFile) });
  return { script, cacheFile, run: (): void => script.runInThisContext()(require, file) };
}
