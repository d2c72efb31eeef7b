import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(name) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** For `describe.skipIf(...)`: skips loudly on a developer's machine, and fails in CI. */
export function unavailable(present, what, installCommand) {
  if (present) return false;
  const message = `These tests need ${what}. Install it with: ${installCommand}`;
  if (process.env.CI === 'true') throw new Error(message);
  process.stderr.write(`\nSKIPPED: ${message}\n`);
  return true;
}

export function missing(program, installCommand = `sudo apt-get install ${program}`) {
  return unavailable(findProgram(program), program, installCommand);
}
