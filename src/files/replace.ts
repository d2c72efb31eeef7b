import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { newId } from '../base/ids.ts';
import { attempt } from '../base/problem.ts';

/** Writes a file in one step, so that no reader ever finds half of it. */
export function replaceFile(path: string, content: string | Buffer, mode?: number): void {
  const temporary = `${path}.${newId()}.tmp`;
  try {
    writeFileSync(temporary, content, { flag: 'wx', mode, flush: true });
    renameSync(temporary, path);
  } catch (error) {
    attempt(() => rmSync(temporary));
    throw error;
  }
}
