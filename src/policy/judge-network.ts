import * as say from '../messages/verdicts.ts';
import { domainFor, matchDomain } from './domains.ts';
import type { EffectOf, Finding } from './effects.ts';
import { rulesOf } from './judge-paths.ts';
import { domainsOf, type Permissions } from './permissions.ts';

const entryRule = (permissions: Permissions) => permissions.entries('shell_exec')[0]?.rule;

/** Judges a running command's connection. Both the policy and the command's plan must list the host. */
export function judgeConnect(
  permissions: Permissions,
  { host, port, byCommand, planned }: EffectOf<'connect'>,
): Finding {
  const entries = permissions.entries('shell_exec').map((entry) => ({ domains: domainsOf(entry), rule: entry.rule }));
  const listing = [...entries, ...rulesOf(permissions, byCommand)].find(({ domains }) =>
    matchDomain(domains, host, port),
  );
  const domain = domainFor(host, port);
  if (!listing) return { code: 'not_allowed', reason: say.unlistedDomain(domain), rule: entryRule(permissions) };
  // The person said yes to the plan, so a domain that the policy has gained since is not part of it.
  if (!matchDomain(planned, host, port))
    return { code: 'not_allowed', reason: say.unplannedDomain(domain), rule: listing.rule };
  return { risk: 'high', rule: listing.rule };
}

export function judgePort(permissions: Permissions, { direction, port }: EffectOf<'port'>): Finding {
  const key = `${direction}_ports` as const;
  const listing = permissions.entries('shell_exec').find((entry) => entry[key]?.includes(port));
  if (listing) return { risk: 'high', rule: listing.rule };
  return { code: 'not_allowed', reason: say.unlistedPort(port, key), rule: entryRule(permissions) };
}
