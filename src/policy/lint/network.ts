import * as say from '../../messages/lint.ts';
import { wordSet } from '../../shell/options.ts';
import { allEntries } from '../schema.ts';
import type { LintRule } from './rule.ts';

/** Lists domains below which anyone can have a name. It only feeds a warning, so it names the common ones. */
const SHARED_DOMAINS = wordSet(`
  amazonaws.com s3.amazonaws.com cloudfront.net googleapis.com appspot.com run.app web.app azurewebsites.net
  blob.core.windows.net github.io githubusercontent.com herokuapp.com netlify.app vercel.app pages.dev workers.dev
  ngrok.io ngrok-free.app trycloudflare.com`);
const COUNTRY_SUFFIX = /^(ac|co|com|ne|net|or|org)\.[a-z]{2}$/;

/** Names the services through which one can run programs outside the sandbox, or reach any host. */
const WAYS_OUT = new Map([
  [22, 'SSH'],
  [1080, 'SOCKS'],
  [2375, 'Docker'],
  [2376, 'Docker'],
  [3128, 'Squid'],
  [9222, 'Chrome DevTools'],
  [9229, 'Node.js inspector'],
]);

/** Flags a domain that strangers share, and a port that leads out of the sandbox. */
export const riskyReach: LintRule = function* ({ policy }) {
  for (const { at, entry } of allEntries(policy.data)) {
    if (entry.name !== 'shell_exec') continue;
    const lineOf = (...keys: PropertyKey[]) => policy.ruleAt([...at, ...keys]).line;
    const rules = (entry.allowed_commands ?? []).map((owner, index) => ({ owner, keys: ['allowed_commands', index] }));
    for (const { owner, keys } of [{ owner: entry, keys: [] }, ...rules]) {
      for (const [index, domain] of (owner.domains ?? []).entries()) {
        const parent = /^\*\.([^:]+)/.exec(domain)?.[1] ?? '';
        if (SHARED_DOMAINS.has(parent) || COUNTRY_SUFFIX.test(parent))
          yield { code: 'shared_domain', line: lineOf(...keys, 'domains', index), text: say.sharedDomain(domain) };
      }
    }
    for (const [index, port] of (entry.local_ports ?? []).entries()) {
      const service = WAYS_OUT.get(port);
      if (service) yield { code: 'risky_port', line: lineOf('local_ports', index), text: say.riskyPort(port, service) };
    }
  }
};
