import { delimiter } from 'node:path';
import { CERTIFICATE_VARIABLES, INHERITED_VARIABLES, PROXY_VARIABLES } from '../base/variables.ts';
import { searchPath } from '../files/programs.ts';

/** Says how far a command reaches: nowhere, to some hosts through the gate's proxy, or wherever the person can. */
export type Reach = 'offline' | 'proxy' | 'network';

/** Builds a command's variables up from nothing, so a token in ours never reaches it by default. */
export function environmentFor(passed: readonly string[], reach: Reach): Record<string, string> {
  const environment: Record<string, string> = { PATH: searchPath().join(delimiter), TERM: 'dumb', PAGER: 'cat' };
  for (const [name, value] of Object.entries(process.env)) {
    const forNetwork = PROXY_VARIABLES.includes(name)
      ? reach === 'network'
      : reach !== 'offline' && CERTIFICATE_VARIABLES.includes(name);
    const isInherited = INHERITED_VARIABLES.includes(name) || /^LC_[A-Z]+$/.test(name);
    if (value !== undefined && (isInherited || forNetwork || passed.includes(name))) environment[name] = value;
  }
  return environment;
}

/** Lists the files that the certificate variables name. */
export function certificatePaths(): string[] {
  return CERTIFICATE_VARIABLES.flatMap((name) => process.env[name] || []);
}
