import { delimiter } from 'node:path';
import { CERTIFICATE_VARIABLES, INHERITED_VARIABLES, PROXY_VARIABLES } from '../base/variables.ts';
import { searchPath } from '../files/programs.ts';

const UNATTENDED = {
  TERM: 'dumb',
  PAGER: 'cat',
  npm_config_update_notifier: 'false',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
};

// Package managers retry a missing network for over a minute unless they are told.
const OFFLINE = {
  npm_config_offline: 'true',
  npm_config_fetch_retries: '0',
  COREPACK_ENABLE_NETWORK: '0',
  PIP_RETRIES: '0',
  UV_OFFLINE: '1',
  CARGO_NET_OFFLINE: 'true',
  GOPROXY: 'off',
};

/** How far a command reaches: nowhere, to some hosts through the gate's proxy, or wherever the person can. */
export type Reach = 'offline' | 'proxy' | 'network';

/** A command's variables are built up from nothing, so a token in ours never reaches it by default. */
export function environmentFor(passed: readonly string[], reach: Reach): Record<string, string> {
  const environment: Record<string, string> = {
    PATH: searchPath().join(delimiter),
    ...UNATTENDED,
    ...(reach === 'offline' ? OFFLINE : {}),
  };
  for (const [name, value] of Object.entries(process.env)) {
    const forNetwork = PROXY_VARIABLES.includes(name)
      ? reach === 'network'
      : reach !== 'offline' && CERTIFICATE_VARIABLES.includes(name);
    const isInherited = INHERITED_VARIABLES.includes(name) || /^LC_[A-Z]+$/.test(name);
    if (value !== undefined && (isInherited || forNetwork || passed.includes(name))) environment[name] = value;
  }
  return environment;
}

/** The files that the certificate variables name. */
export function certificatePaths(): string[] {
  return CERTIFICATE_VARIABLES.flatMap((name) => process.env[name] || []);
}
