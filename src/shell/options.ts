interface Option {
  /** Names it, as `-n` or `--lines`. A count such as `-20` is named `-NUMBER`. */
  readonly name: string;
  readonly value?: string | undefined;
}

export interface Arguments {
  readonly options: readonly Option[];
  readonly operands: readonly string[];
  /** Counts the operands that came before `--`, if there was one. */
  readonly dashesAt?: number;
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.match(/\S+/g));
}

/** Returns a program's bare name. `/bin/RM` gives `rm`: some file systems ignore letter case. */
export function programName(word = ''): string {
  return word.slice(word.lastIndexOf('/') + 1).toLowerCase();
}

function optionsIn(word: string, valued: ReadonlySet<string>): Option[] {
  if (/^-\d+$/.test(word)) return [{ name: '-NUMBER' }];
  if (word.startsWith('--')) {
    const equals = word.indexOf('=');
    return [equals < 0 ? { name: word } : { name: word.slice(0, equals), value: word.slice(equals + 1) }];
  }
  const options: Option[] = [];
  for (let index = 1; index < word.length; index++) {
    const name = `-${word[index]}`;
    if (valued.has(name)) return [...options, { name, value: word.slice(index + 1) || undefined }];
    options.push({ name });
  }
  return options;
}

/**
 * Reads arguments as getopt does. `valued` names the options that take a value.
 * With `options-first`, all from the first operand on is an operand.
 */
export function readArguments(
  words: readonly string[],
  valued: ReadonlySet<string>,
  order: 'options-first' | 'mixed',
): Arguments {
  const options: Option[] = [];
  const operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    if (word === '--') return { options, operands: operands.concat(words.slice(index + 1)), dashesAt: operands.length };
    if (word.length < 2 || !word.startsWith('-')) {
      if (order === 'options-first') return { options, operands: words.slice(index) };
      operands.push(word);
      continue;
    }
    for (const option of optionsIn(word, valued)) {
      const takesNextWord = valued.has(option.name) && option.value === undefined;
      options.push(takesNextWord ? { name: option.name, value: words[++index] } : option);
    }
  }
  return { options, operands };
}
