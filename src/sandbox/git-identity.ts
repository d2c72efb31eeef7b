import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bind } from './launch.ts';

export const GIT_IDENTITY = '[user]\n\tname = Duckgate sandbox\n\temail = sandbox@duckgate.invalid\n';

/**
 * Makes up an identity, for tests that commit in a repository of their own. The person's stays private. It stands in
 * for the system's settings, so any identity that a test sets wins.
 */
export function gitIdentity(folder: string, mounts: boolean): { bind: Bind; environment: Record<string, string> } {
  const source = join(folder, 'git-identity');
  if (!existsSync(source)) {
    mkdirSync(source);
    writeFileSync(join(source, 'config'), GIT_IDENTITY);
  }
  const target = mounts ? '/run/duckgate/git-identity' : source;
  return { bind: { source, target, writable: false }, environment: { GIT_CONFIG_SYSTEM: join(target, 'config') } };
}
