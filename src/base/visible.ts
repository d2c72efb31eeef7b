// Control characters, direction marks, invisible tags and line separators can all disguise what is shown.
const DISGUISING = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const NAMES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\x1b': '\\e' };

function spellOut(character: string): string {
  return NAMES[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** Turns untrusted text into one line that shows everything it holds. */
export function visibleLine(untrusted: string): string {
  return /[^ -~]/.test(untrusted) ? untrusted.replace(DISGUISING, spellOut) : untrusted;
}

/** Does the same for text whose line breaks and tabs are its layout. */
export function visibleBlock(untrusted: string): string {
  return untrusted.replace(DISGUISING, (character) => ('\n\t'.includes(character) ? character : spellOut(character)));
}
