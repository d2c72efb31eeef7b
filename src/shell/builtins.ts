import { wordSet } from './options.ts';

const ALWAYS = wordSet(`
  . alias bind builtin compgen complete compopt declare enable eval exec export fc getopts hash history jobs let local
  mapfile popd pushd read readarray readonly set shopt source trap typeset ulimit umask unalias unset
`);

/** Tests whether this is a builtin that can run text as code, or change what the rest of the line means. */
export function changesShell([name = '', ...rest]: readonly string[]): boolean {
  switch (name) {
    case 'command':
      return rest[0] !== '-v' && rest[0] !== '-V';
    // `-v`, `%n` and `wait -p` assign to a variable.
    case 'printf':
      return /^-[^-]/.test(rest[0] ?? '') || /%[^A-Za-z%]*[hjlLtz]*n/.test(rest[rest[0] === '--' ? 1 : 0] ?? '');
    case 'wait':
      return rest.some((word) => word.startsWith('-') && word.includes('p'));
    // The subscript in `test -v 'a[…]'` is expanded, substitutions included.
    case 'test':
    case '[':
      return rest.includes('-v');
    default:
      return ALWAYS.has(name);
  }
}

/** Returns the one folder that `cd` is told to enter, if its words say. */
export function cdTarget(words: readonly string[]): string | undefined {
  const rest = words.slice(words[1] === '-P' ? 2 : 1);
  const afterDashes = rest[0] === '--';
  const [target, extra] = afterDashes ? rest.slice(1) : rest;
  if (!target || target === '-' || extra !== undefined) return undefined;
  return afterDashes || !target.startsWith('-') ? target : undefined;
}
