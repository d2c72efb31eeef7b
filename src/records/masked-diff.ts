import type { Preview } from '../base/question.ts';
import { maskFile, maskSecrets } from '../base/secrets.ts';
import { listOf } from '../base/text.ts';
import { bytesOf, type Changeset, type Entry } from '../files/change.ts';
import { previewsOf } from '../files/diff.ts';
import { decodeText } from '../files/encoding.ts';
import { noteMasked } from '../messages/records.ts';

export interface Diff {
  readonly previews: readonly Preview[];
  /** Says that something in it is masked, which the person may ask to see. */
  readonly masked: boolean;
}

/** Gives the masked form of a file's line. The whole file is masked: the middle of a private key does not look like one. */
function lineMasker(path: string, entry: Entry | null | undefined) {
  const bytes = bytesOf(entry);
  const content = bytes ? (decodeText(bytes)?.text ?? bytes.toString()) : '';
  const [real, masked] = [content, maskFile(path, content)].map((text) => text.split(/\r?\n/));
  return (number: number, shown: string): string => {
    const line = shown.replace(/\r$/, '');
    if (real?.[number - 1] !== line) return maskSecrets(shown);
    return (masked?.[number - 1] ?? '') + shown.slice(line.length);
  };
}

type LineMasker = ReturnType<typeof lineMasker>;

function maskBody(body: string, maskOld: LineMasker, maskNew: LineMasker): string {
  let [oldLine, newLine] = [1, 1];
  const maskLine = (line: string) => {
    const [sign, text] = [line.charAt(0), line.slice(1)];
    if (sign === '-') return sign + maskOld(oldLine++, text);
    if (sign === '+') return sign + maskNew(newLine++, text);
    if (sign === ' ') {
      const [before, after] = [maskOld(oldLine++, text), maskNew(newLine++, text)];
      return sign + (before === text ? after : before);
    }
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [oldLine, newLine] = [Number(hunk[1]), Number(hunk[2])];
    return line;
  };
  return body.split('\n').map(maskLine).join('\n');
}

/** Compares the real files, and only then masks them, so a changed line always shows as changed. */
function maskedPreviews(changes: Changeset): { preview: Preview; masked: boolean }[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  return previewsOf(changes).map((preview) => {
    const { title, note } = preview;
    const { movedFrom: from = title, after } = byPath.get(title) ?? {};
    const body = maskBody(preview.body, lineMasker(from, byPath.get(from)?.before), lineMasker(title, after));
    const masked = body !== preview.body;
    return { preview: masked ? { ...preview, body, note: listOf([note, noteMasked]) } : preview, masked };
  });
}

/** Makes the diff that the person sees, with secrets masked. Only they may ask to `reveal`. */
export function diffOf(changesets: readonly Changeset[], reveal: boolean): Diff {
  if (reveal) return { previews: changesets.flatMap((changes) => previewsOf(changes)), masked: false };
  const files = changesets.flatMap(maskedPreviews);
  return { previews: files.map(({ preview }) => preview), masked: files.some(({ masked }) => masked) };
}
