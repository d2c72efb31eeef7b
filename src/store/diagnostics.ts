import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../base/problem.ts';
import { maskSecrets } from '../base/secrets.ts';
import { visibleLine } from '../base/visible.ts';

const LARGEST = 2 ** 20;

/** Names the file of errors. It is a plain one, as the store itself is what most often fails. */
export const diagnosticsFile = (stateFolder: string) => join(stateFolder, 'diagnostics.log');

/** Notes an error, and never throws. Where even this file cannot be written, the line goes to standard error. */
export function noteError(stateFolder: string, doing: string, error: unknown): void {
  const file = diagnosticsFile(stateFolder);
  const cause = visibleLine(maskSecrets(`${doing}: ${errorMessage(error)}`).slice(0, 2000));
  const line = `${new Date().toISOString()} ${cause}\n`;
  try {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LARGEST) renameSync(file, `${file}.old`);
    appendFileSync(file, line, { mode: 0o600 });
  } catch {
    process.stderr.write(`duckgate: ${line}`);
  }
}
