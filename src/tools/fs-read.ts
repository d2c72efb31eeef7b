import * as z from 'zod';
import { valueKey } from '../approvals/refusals.ts';
import { LIMITS } from '../base/limits.ts';
import type { Language } from '../base/text.ts';
import { decodeText } from '../files/encoding.ts';
import { askRead } from '../messages/changes.ts';
import * as say from '../messages/files.ts';
import { defineTool } from './define.ts';
import { canRead, lookAt, readLimits } from './reading.ts';

const IMAGE_SIGNATURES: readonly [mimeType: string, start: RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];

interface Window {
  readonly offset?: number;
  readonly limit?: number;
  readonly column?: number;
}

function excerpt(
  text: string,
  { offset = 1, limit = Number.POSITIVE_INFINITY, column = 1 }: Window,
  language: Language,
): string {
  const whole = offset === 1 && column === 1 && limit === Number.POSITIVE_INFINITY;
  if (whole && Buffer.byteLength(text) <= LIMITS.replyBytes) return text;
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [first, ...rest] = lines.slice(offset - 1, offset - 1 + limit);
  if (first === undefined) return say.pastTheEnd(lines.length)[language];

  let shown = first.slice(column - 1);
  let bytes = Buffer.byteLength(shown);
  if (bytes > LIMITS.replyBytes) {
    const fits = new TextEncoder().encodeInto(shown, new Uint8Array(LIMITS.replyBytes)).read;
    return `${shown.slice(0, fits)}\n${say.longLine(offset, column + fits)[language]}`;
  }
  let last = offset;
  for (const line of rest) {
    bytes += Buffer.byteLength(line);
    if (bytes > LIMITS.replyBytes) break;
    shown += line;
    last++;
  }
  return last < lines.length ? shown + say.moreLines(offset, last, lines.length)[language] : shown;
}

export const fsRead = defineTool({
  name: 'fs_read',
  readOnly: true,
  offeredTo: canRead,
  description: (permissions) =>
    `Reads a text file or an image. Paths start at the project root.${readLimits(permissions)}`,
  schema: {
    path: z.string().min(1),
    offset: z.int().min(1).optional().describe('The first line, from 1.'),
    limit: z.int().min(1).optional().describe('How many lines.'),
    column: z.int().min(1).optional().describe('Where to go on in a first line that was cut.'),
  },

  prepare({ path, ...window }, context) {
    const action = lookAt(context, { kind: 'read', path, ask: askRead }, window);
    // A no to reading a file holds for any part of it, under any spelling.
    return { ...action, denialKeys: [valueKey(['read', action.plan.path], action.subject)] };
  },

  perform({ plan }, { workspace, language }) {
    const entry = workspace.read(plan.path, plan.label);
    if (!entry) throw say.notFound(plan.label);
    if (entry.type !== 'file') throw entry.type === 'folder' ? say.isFolder(plan.label) : say.stale(plan.label);

    const start = entry.bytes.toString('hex', 0, 12);
    const [mimeType] = IMAGE_SIGNATURES.find(([, signature]) => signature.test(start)) ?? [];
    if (mimeType)
      return {
        text: `[${mimeType}: ${plan.label}]`,
        content: [{ type: 'image', mimeType, data: entry.bytes.toString('base64') }],
      };

    const decoded = decodeText(entry.bytes);
    if (!decoded) throw say.notText(plan.label);
    return { text: excerpt(decoded.text, plan, language) };
  },
});
