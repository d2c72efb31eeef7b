import type { Word, WordPart } from 'unbash';
import type { UnknownCause } from '../messages/shell.ts';

const ASSIGNMENT_START = /^[A-Za-z_]\w*\+?=/;

function partUnknown(part: WordPart): UnknownCause | undefined {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return undefined;
    case 'DoubleQuoted':
      return firstUnknown(part.parts);
    case 'AnsiCQuoted':
      return /\\[uUc]/.test(part.text) || part.value.includes('\ufffd') ? 'locale' : undefined;
    case 'LocaleString':
      return 'locale';
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return 'substitution';
    case 'Glob':
    case 'ExtendedGlob':
      return 'glob';
    case 'BraceExpansion':
      return 'braces';
    default:
      return 'variable';
  }
}

function firstUnknown(parts: readonly WordPart[]): UnknownCause | undefined {
  return parts.map(partUnknown).find(Boolean);
}

/** The word's unquoted characters, with a `"` standing in for whatever is quoted or escaped. */
function unquotedShape(word: Word): string {
  const bare = word.parts?.map((part) => (part.type === 'Literal' ? part.text : '"')).join('') ?? word.text;
  return bare.replace(/\\./gs, (escaped) => (escaped === '\\\n' ? '' : '"'));
}

function between(shape: string, open: string, close: string): string {
  const start = shape.indexOf(open);
  return start < 0 ? '' : shape.slice(start, Math.max(start, shape.lastIndexOf(close)));
}

/** Why the word's value cannot be known beforehand, if it cannot. `assigned` is for the value in `A=value`. */
export function wordUnknown(word: Word, assigned = false): UnknownCause | undefined {
  const cause = word.parts && firstUnknown(word.parts);
  if (cause) return cause;

  // The parser does not mark tildes, and what it leaves as literal is worth a second look.
  const shape = unquotedShape(word);
  if (shape.startsWith('~')) return 'tilde';
  if ((assigned || ASSIGNMENT_START.test(shape)) && /[=:]~/.test(shape)) return 'tilde';
  if (/[*?]/.test(shape) || between(shape, '[', ']')) return 'glob';
  if (/,|\.\./.test(between(shape, '{', '}'))) return 'braces';
  return /\$[\w@#$!{([-]/.test(shape) ? 'variable' : undefined;
}
