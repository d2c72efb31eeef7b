import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PolicyData } from '../policy/schema.ts';
import { upstreamToolName } from '../policy/upstream-names.ts';
import { type Location, locate } from '../project/location.ts';
import { acceptedRecord } from '../store/policies.ts';
import { STORE_FILE, Store } from '../store/store.ts';
import { type Extras, NO_EXTRAS } from './judge-call.ts';

function accepted({ stateFolder, policyFile }: Location): { source: string; data: PolicyData } | undefined {
  // Opening the store would make one, and the hook leaves nothing behind.
  if (!existsSync(join(stateFolder, STORE_FILE))) return undefined;
  const store = new Store(stateFolder);
  try {
    const record = acceptedRecord(store, policyFile);
    return record && { source: record.source, data: JSON.parse(record.data) };
  } finally {
    store.close();
  }
}

/** An edit narrows at once, as it does at the gate. Only an edited file is worth loading the parser for. */
async function stillListed(
  tools: readonly string[],
  { policyFile, root }: Location,
  source: string,
): Promise<readonly string[]> {
  if (tools.length === 0 || (existsSync(policyFile) && readFileSync(policyFile, 'utf8') === source)) return tools;
  const { PolicyFile } = await import('../project/policy-file.ts');
  const written = new PolicyFile(policyFile, root).valid().data.client_tools ?? [];
  return tools.filter((tool) => written.includes(tool));
}

/** Of any role and stage: the gate itself decides who may call them. */
function proxiedTools(data: PolicyData): string[] {
  return [data, ...Object.values(data.roles ?? {}), ...(data.stages ?? [])]
    .flatMap((owner) => owner.allowed_tools ?? [])
    .flatMap((entry) => (entry.name === 'mcp' ? entry.tools.map((tool) => upstreamToolName(entry.server, tool)) : []));
}

export async function readExtras(options: { root?: string; policy?: string }): Promise<Extras> {
  const location = locate(options);
  const policy = accepted(location);
  if (!policy) return NO_EXTRAS;
  const { data, source } = policy;
  const clientTools = await stillListed(data.client_tools ?? [], location, source);
  return { proxied: proxiedTools(data), clientTools };
}
