// This file reads a .gitignore pattern as git does: byte by byte, minding case, with braces as plain characters.

/** Spells a string with one character for each UTF-8 byte. */
export const asBytes = (value: string) => Buffer.from(value).toString('latin1');

const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: 'a-zA-Z0-9',
    alpha: 'a-zA-Z',
    blank: ' \\t',
    cntrl: '\\x00-\\x1f\\x7f',
    digit: '0-9',
    graph: '!-~',
    lower: 'a-z',
    print: ' -~',
    punct: '!-/:-@\\[-`{-~',
    space: ' \\t\\n\\r',
    upper: 'A-Z',
    xdigit: '0-9a-fA-F',
  }),
);
const BRACKET_ITEM = /^(?:\[:([^\]]*):\]|(.)(?:-([^\]]))?)/s;

const literal = (byte: string) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;

/** Turns the `[…]` that `glob` starts with into a regular expression, unless git would not take it. */
function bracketAtStart(glob: string): { length: number; regex: string } | undefined {
  const isNegated = /^\[[!^]/.test(glob);
  let length = isNegated ? 2 : 1;
  let members = '';
  // A `]` in first place is a member.
  do {
    const [item, className, from = '', to = from] = BRACKET_ITEM.exec(glob.slice(length)) ?? [];
    // A range that runs backward still holds its first character.
    const range = () => (from < to ? `${literal(from)}-${literal(to)}` : literal(from));
    const member = className === undefined ? range() : POSIX_CLASSES.get(className);
    if (!item || !member) return undefined;
    members += member;
    length += item.length;
  } while (glob[length] !== ']');
  return { length: length + 1, regex: `[${isNegated ? '^' : ''}${members}]` };
}

/** Cuts `glob` at each `separator` that is not in brackets. Each piece comes with a regular expression for it. */
function cutAt(separator: '/' | '*', glob: string): { glob: string; regex: string }[] {
  let piece = { glob: '', regex: '' };
  const pieces = [piece];
  for (let at = 0; at < glob.length; ) {
    const byte = glob.charAt(at);
    const bracket = byte === '[' ? bracketAtStart(glob.slice(at)) : undefined;
    const { length, regex } = bracket ?? { length: 1, regex: byte === '?' ? '.' : literal(byte) };
    if (byte === separator) {
      piece = { glob: '', regex: '' };
      pieces.push(piece);
    } else {
      piece.glob += glob.slice(at, at + length);
      piece.regex += regex;
    }
    at += length;
  }
  return pieces;
}

/** Lists the names between a pattern's slashes. */
export const gitNames = (pattern: string) => cutAt('/', pattern).map(({ glob }) => glob.replace(/^\*{3,}$/, '**'));

/** Lists git's readings of a pattern: some versions let a first `**` cross folders even when it is joined to a name. */
export function gitReadings(pattern: string): string[] {
  const [, start, rest] = /^([^*?[]*[^*?[/])\*{2,}\/(.+)$/s.exec(pattern) ?? [];
  if (start === undefined || rest === undefined) return [pattern];
  const afterFolders = rest.replace(/^(\*{2,}\/)+/, '');
  return [`/${start}*/**/${rest}`, `/${start}${afterFolders.replace(/^\*+/, '*')}`];
}

/** Makes a test of one file name against a glob, as git would match it. */
export function gitNameMatcher(glob: string): (name: string) => boolean {
  const [first, ...others] = cutAt('*', glob).map(({ regex }) => regex);
  const last = others.pop();
  // Each piece between two stars takes the first place where it fits, and is not tried again: that bounds the work.
  const middle = others.map((piece, index) => `(?=(.*?${piece}))\\${index + 1}`).join('');
  const regex = new RegExp(`^${first}${middle}${last === undefined ? '' : `.*${last}`}$`, 's');
  return (name) => regex.test(name);
}
