import { join } from 'node:path';
import { z } from 'zod';
import { Problem } from '../base/problem.ts';
import * as say from '../messages/clients.ts';
import type { ClientName } from './names.ts';
import { readSettings } from './settings/file.ts';
import type { SettingEdit } from './settings/merge.ts';

const path = z.array(z.string());
const step = z.discriminatedUnion('did', [
  z.object({ did: z.enum(['set', 'expand']), path, value: z.unknown(), before: z.string().optional() }),
  z.object({ did: z.literal('add'), path, item: z.unknown() }),
  z.object({ did: z.literal('create'), path }),
]);
const schema = z.object({ changes: z.record(z.string(), z.array(step)) });

/**
 * What connecting changed in each file, so that disconnecting takes back that and nothing else.
 * It lies in the client's own folder: the agent cannot write there, and it travels with the settings.
 */
export type Receipt = Record<string, SettingEdit[]>;

export const receiptFile = (client: ClientName): string => `.${client}/duckgate.json`;

export function readReceipt(root: string, client: ClientName): { raw?: string; receipt: Receipt } {
  const file = receiptFile(client);
  const { raw, data } = readSettings(join(root, file), file);
  if (raw === undefined) return { receipt: {} };
  const parsed = schema.safeParse(data);
  if (!parsed.success) throw new Problem('settings_invalid', say.receiptDamaged(file));
  return { raw, receipt: parsed.data.changes };
}

export function receiptText(client: ClientName, changes: Receipt): string {
  const about = `What Duckgate changed in this client's settings, for \`duckgate disconnect ${client}\` to take back.`;
  return `${JSON.stringify({ about, changes }, null, 2)}\n`;
}
