import type { Language } from '../../base/text.ts';
import { type CommandSpec, type Commands, type Handler, type OptionSpec, parseUsage } from '../../terminal/command.ts';
import { GLOBAL_OPTIONS } from '../options.ts';

interface Place {
  /** The command's words so far: '' at the top, or 'policy accept'. */
  readonly path: string;
  readonly words: readonly string[];
  readonly options: readonly [flags: string, OptionSpec][];
}

const flagsIn = (flags: string) => flags.match(/(?<![\w-])--?[a-z][\w-]*/g) ?? [];

function placesOf(commands: Commands): Place[] {
  const all = Object.entries(commands).map(([usage, spec]) => ({ ...parseUsage(usage), spec }));
  const place = (path: string, { choices = [], options }: Partial<CommandSpec>): Place => ({
    path,
    words: [...all.filter(({ parent }) => parent === path).map(({ name }) => name), ...choices],
    options: Object.entries({ ...options, ...GLOBAL_OPTIONS }),
  });
  return [place('', {}), ...all.map(({ path, spec }) => place(path, spec))];
}

function bash(places: readonly Place[]): string {
  const values = new Map(
    places
      .flatMap(({ options }) => options.filter(([flags]) => flags.includes('<')))
      .map(([flags, { choices = [] }]) => [flagsIn(flags).join('|'), choices]),
  );
  return `_duckgate() {
  local place="" at word offered=""
  for ((at = 1; at < COMP_CWORD; at++)); do
    word="\${COMP_WORDS[at]}"
    case "\${place:+$place }$word" in
      ${places.flatMap(({ path }) => (path ? `"${path}"` : [])).join('|')}) place="\${place:+$place }$word" ;;
    esac
  done
  case "$place" in
${places.map(({ path, words, options }) => `    "${path}") offered="${[...words, ...options.flatMap(([flags]) => flagsIn(flags)), '--help'].join(' ')}" ;;`).join('\n')}
  esac
  case "\${COMP_WORDS[COMP_CWORD-1]}" in
${[...values].map(([flags, choices]) => `    ${flags}) offered="${choices.join(' ')}" ;;`).join('\n')}
  esac
  COMPREPLY=($(compgen -W "$offered" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _duckgate duckgate
`;
}

const ZSH_AS_BASH = `(( $+functions[compdef] )) || { autoload -U compinit && compinit }
autoload -U +X bashcompinit && bashcompinit
`;

function fish(places: readonly Place[], language: Language): string {
  const quoted = (value: string) => `'${value.replace(/[\\']/g, '\\$&')}'`;
  const lines = places.flatMap(({ path, words, options }) => {
    const here = `complete -c duckgate -n ${quoted(`test (__duckgate_place) = "/${path}"`)}`;
    return [
      `${here} -f -a ${quoted(words.join(' '))}`,
      ...options.map(([flags, { choices, ...help }]) => {
        const names = flagsIn(flags).map((flag) => flag.replace(/^--?/, (dashes) => (dashes === '--' ? '-l ' : '-s ')));
        const anyValue = flags.includes('<') ? ' -r -F' : '';
        const value = choices ? ` -x -a ${quoted(choices.join(' '))}` : anyValue;
        return `${here} ${names.join(' ')}${value} -d ${quoted(help[language])}`;
      }),
    ];
  });
  return `function __duckgate_place
  set -l place
  for word in (commandline -opc)[2..-1]
    contains -- (string join ' ' -- $place $word) ${places.flatMap(({ path }) => (path ? quoted(path) : [])).join(' ')}; and set -a place $word
  end
  echo "/$place"
end
${lines.join('\n')}
`;
}

export const completion =
  (commands: Commands): Handler =>
  ({ args: [shell], language }) => {
    const places = placesOf(commands);
    const forZsh = shell === 'zsh' ? ZSH_AS_BASH : '';
    process.stdout.write(shell === 'fish' ? fish(places, language) : forZsh + bash(places));
  };
