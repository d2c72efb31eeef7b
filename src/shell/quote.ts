const PLAIN = /^[\p{L}\p{M}\p{N}_@%+=:,./-]+$/u;
const KEYWORDS = new Set(
  'case coproc do done elif else esac fi for function if in select then time until while'.split(' '),
);

function singleQuoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

export function quoteWord(word: string): string {
  return PLAIN.test(word) ? word : singleQuoted(word);
}

/** Writes bash source for a simple command with exactly these words. */
export function quoteWords(words: readonly string[]): string {
  // Unquoted in first place, these would be syntax rather than a program's name.
  const isSyntax = (word: string) => KEYWORDS.has(word) || word.includes('=');
  return words.map((word, index) => (index === 0 && isSyntax(word) ? singleQuoted(word) : quoteWord(word))).join(' ');
}
