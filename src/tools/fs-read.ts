import * as z from 'zod';
import { valueKey } from '../approvals/refusals.ts';
import { LIMITS } from '../base/limits.ts';
import type { Language } from '../base/text.ts';
import { textOf } from '../files/encoding.ts';
import { imageFault, imageTypeOf } from '../files/image.ts';
import { defineTool } from '../gate/define-tool.ts';
import { askRead } from '../messages/changes.ts';
import * as say from '../messages/files.ts';
import { encoding, knownEncoding } from '../steps/encoding-argument.ts';
import { canRead, lookAt, readLimits } from '../steps/reading.ts';

interface Window {
  readonly offset?: number;
  readonly limit?: number;
  readonly column?: number;
  readonly line_numbers?: boolean;
}

function excerpt(
  text: string,
  { offset = 1, limit = Number.POSITIVE_INFINITY, column = 1, line_numbers }: Window,
  language: Language,
): string {
  const whole = offset === 1 && column === 1 && limit === Number.POSITIVE_INFINITY && !line_numbers;
  if (whole && Buffer.byteLength(text) <= LIMITS.replyBytes) return text;
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [first, ...rest] = lines.slice(offset - 1, offset - 1 + limit);
  if (first === undefined) return say.pastTheEnd(lines.length)[language];

  const label = (line: number) => (line_numbers ? `${line}\t` : '');
  let shown = label(offset) + first.slice(column - 1);
  let bytes = Buffer.byteLength(shown);
  if (bytes > LIMITS.replyBytes) {
    const fits = new TextEncoder().encodeInto(shown, new Uint8Array(LIMITS.replyBytes)).read;
    return `${shown.slice(0, fits)}\n${say.longLine(offset, column + fits - label(offset).length)[language]}`;
  }
  let last = offset;
  for (const line of rest) {
    const next = label(last + 1) + line;
    bytes += Buffer.byteLength(next);
    if (bytes > LIMITS.replyBytes) break;
    shown += next;
    last++;
  }
  return last < lines.length ? shown + say.moreLines(offset, last, lines.length)[language] : shown;
}

/** Reads a text file or an image. */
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
    line_numbers: z.boolean().optional().describe('Start each line with its number and a tab.'),
    encoding,
  },

  prepare({ path, ...window }, context) {
    const action = lookAt(
      context,
      { kind: 'read', path, ask: askRead },
      { ...window, encoding: knownEncoding(window.encoding) },
    );
    // A no to reading a file holds for any part of it, under any spelling.
    return { ...action, denialKeys: [valueKey(['read', action.plan.path], action.subject)] };
  },

  perform({ plan }, { workspace, session, language }) {
    // A hidden file of the person's may lie behind it.
    if (plan.own && plan.own !== workspace.ownership(plan.path)) throw say.stale(plan.label);
    const entry = workspace.read(plan.path, plan.label);
    if (!entry) throw say.notFound(plan.label);
    if (entry.type !== 'file') throw entry.type === 'folder' ? say.isFolder(plan.label) : say.stale(plan.label);
    session.seen.note(plan.path, entry.bytes);

    const mimeType = imageTypeOf(entry.bytes);
    if (mimeType) {
      const fault = imageFault(entry.bytes);
      if (fault) throw say.imageRefused(plan.label, fault);
      return {
        text: `[${mimeType}: ${plan.label}]`,
        content: [{ type: 'image', mimeType, data: entry.bytes.toString('base64') }],
      };
    }

    const decoded = textOf(plan.label, entry.bytes, plan.encoding);
    const text = excerpt(decoded.text, plan, language);
    if (!decoded.guessed) return { text };
    // The note gets a block of its own, so that it is not taken for the file's last line.
    const note = say.encodingsGuessed([[plan.label, decoded.encoding]])[language];
    return { text: `${text}\n${note}`, content: [text, note].map((text) => ({ type: 'text', text })) };
  },
});
