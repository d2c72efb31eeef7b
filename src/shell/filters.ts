import { type Arguments, readArguments, wordSet } from './options.ts';

interface Filter {
  readonly flags: ReadonlySet<string>;
  readonly valued: ReadonlySet<string>;
  /** Tests whether none of the operands is a file. */
  readonly namesNoFile: (given: Arguments) => boolean;
}

const noOperands = ({ operands }: Arguments) => operands.length === 0;

function filter(flags: string, valued = '', namesNoFile = noOperands): Filter {
  return { flags: wordSet(flags), valued: wordSet(valued), namesNoFile };
}

// Older versions read `tail -c NAME` as a flag and a file.
function onlyCounts(given: Arguments): boolean {
  return (
    noOperands(given) && given.options.every(({ value }) => value === undefined || /^[+-]?\d+[kKMG]?$/.test(value))
  );
}

function onlyPattern({ options, operands }: Arguments): boolean {
  const patternIsOption = options.some(({ name }) => name === '-e' || name === '--regexp');
  return operands.length === (patternIsOption ? 0 : 1);
}

// A sed script can open files and run programs, so only printing a range of lines passes.
function onlyLineRange({ operands }: Arguments): boolean {
  return operands.length === 1 && /^\d+(,(\d+|\$))?p$/.test(operands[0] ?? '');
}

const ends = filter('-NUMBER -q', '-n -c --lines --bytes', onlyCounts);
const grep = filter(
  `-NUMBER -E -F -G -P -i -v -w -x -c -o -q -s -n -b -h -H -a -I -z --extended-regexp --fixed-strings --perl-regexp
   --ignore-case --invert-match --word-regexp --line-regexp --count --only-matching --quiet --line-number --text
   --line-buffered --color --colour`,
  '-e -m -A -B -C --regexp --max-count --after-context --before-context',
  onlyPattern,
);

/** Lists the filters and their harmless options. A missing one costs a rule; one too many could open a file. */
const FILTERS = new Map<string, Filter>([
  ['head', ends],
  ['tail', ends],
  ['grep', grep],
  ['egrep', grep],
  ['fgrep', grep],
  ['wc', filter('-l -w -c -m -L --lines --words --bytes --chars')],
  [
    'sort',
    filter(
      '-b -d -f -g -h -i -M -n -r -s -u -V -z --numeric-sort --reverse --unique --ignore-case --stable --version-sort',
      '-k -t --key --field-separator',
    ),
  ],
  ['uniq', filter('-c -d -u -i --count --repeated --unique --ignore-case', '-f -s -w')],
  ['cat', filter('-A -b -e -E -n -s -t -T -v --number')],
  ['cut', filter('-s --complement --only-delimited', '-b -c -d -f --bytes --characters --delimiter --fields')],
  ['tr', filter('-c -C -d -s --complement --delete --squeeze-repeats', '', () => true)],
  ['sed', filter('-n', '', onlyLineRange)],
  ['nl', filter('', '-b -w')],
  ['tac', filter('')],
  ['rev', filter('')],
]);

/** Tests whether these words can do nothing but read standard input and write standard output. */
export function isFilter(words: readonly string[]): boolean {
  const known = FILTERS.get(words[0] ?? '');
  if (!known) return false;
  // Where options end at the first operand, a later `-i` would be a file.
  const given = readArguments(words.slice(1), known.valued, 'options-first');
  const listed = given.options.every(({ name, value }) =>
    known.valued.has(name) ? value !== undefined : known.flags.has(name),
  );
  return listed && known.namesNoFile(given);
}
