import type { Word, WordPart } from 'unbash';
import type { UnknownCause } from '../messages/shell.ts';

const ASSIGNMENT_START = /^[A-Za-z_]\w*\+?=/;

/** Joins continued lines, and puts a `"` for each escaped character. */
function withoutEscapes(source: string): string {
  return source.replace(/\\./gs, (escaped) => (escaped === '\\\n' ? '' : '"'));
}

function partUnknown(part: WordPart): UnknownCause | undefined {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return undefined;
    case 'DoubleQuoted':
      // The parser takes an unfinished `$[` for text.
      return firstUnknown(part.parts) ?? (withoutEscapes(part.text).includes('$[') ? 'variable' : undefined);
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

/** Returns the word's unquoted characters, with a `"` standing in for whatever is quoted or escaped. */
function unquotedShape(word: Word): string {
  const bare = word.parts?.map((part) => (part.type === 'Literal' ? part.text : '"')).join('') ?? word.text;
  return withoutEscapes(bare);
}

function between(shape: string, open: string, close: string): string {
  const start = shape.indexOf(open);
  return start < 0 ? '' : shape.slice(start, Math.max(start, shape.lastIndexOf(close)));
}

/** Says why the word's value cannot be known beforehand, if it cannot. `assigned` is for the value in `A=value`. */
export function wordUnknown(word: Word, assigned = false): UnknownCause | undefined {
  const cause = word.parts && firstUnknown(word.parts);
  if (cause) return cause;

  // Bash joins continued lines first, so the `$` belongs with whatever starts the next one.
  if (word.parts?.some((part) => part.type !== 'SingleQuoted' && part.text.includes('$\\\n'))) return 'variable';

  // The parser does not mark tildes, and what it leaves as literal is worth a second look.
  const shape = unquotedShape(word);
  // Bash keeps a backslash that ends the line, or drops it, depending on what came before.
  if (shape.endsWith('\\')) return 'backslash';
  if (shape.startsWith('~')) return 'tilde';
  if ((assigned || ASSIGNMENT_START.test(shape)) && /[=:]~/.test(shape)) return 'tilde';
  if (/[*?]/.test(shape) || between(shape, '[', ']')) return 'glob';
  if (/,|\.\./.test(between(shape, '{', '}'))) return 'braces';
  return /\$[\w@#$!{([-]/.test(shape) ? 'variable' : undefined;
}
