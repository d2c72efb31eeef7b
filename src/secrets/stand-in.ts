import { sha256 } from '../base/ids.ts';

// A stand-in is made from a key's name and its value's shape alone, so it is the same in every process, and no guess
// at the value can be checked against it.

const HEX_MARK = '57a2d1a0d0';
const STAND_IN = new RegExp(String.raw`standin[\da-f]{12}|${HEX_MARK}`);
const SHORTEST = 24;
/** Matches the prefixes that a stand-in keeps: libraries check them, and they give nothing away. */
const PREFIX = /^([prs]k_(live|test)_|whsec_|sk-(ant-|proj-)?|gh[pousr]_|github_pat_|glpat-|hf_|xox[abp]-|AKIA|SG\.)/;

export const holdsStandIn = (text: string) => STAND_IN.test(text);

/** Makes something of the same shape as `value`. All but a short number can be told from any other text. */
export function standInFor(name: string, value: string, { mustBeUnique = false } = {}): string {
  const hash = sha256(name);
  const filled = (start: string, length: number) => start.padEnd(Math.max(length, start.length + 12), hash);
  const word = filled('standin', 0);
  const scheme = /^(jdbc:)?[a-z][a-z\d+]{1,15}:\/\//.exec(value)?.[0];
  if (scheme) return `${scheme}${value.includes('@') ? `standin:${word}@` : ''}${word}.invalid/standin`;
  if (/^[\w.+-]+@[\w-]+\.[a-z.]+$/i.test(value)) return `${word}@example.invalid`;
  if (/^\d{1,15}$/.test(value) && !mustBeUnique) return '1'.repeat(value.length);
  if (/^[\da-f]{16,}$/i.test(value)) return filled(HEX_MARK, value.length);
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value))
    return `${hash.slice(0, 8)}-0000-4000-8000-00${HEX_MARK}`;
  const padding = /={0,2}$/.exec(value)?.[0] ?? '';
  return filled(`${PREFIX.exec(value)?.[0] ?? ''}standin`, Math.max(value.length, SHORTEST) - padding.length) + padding;
}
