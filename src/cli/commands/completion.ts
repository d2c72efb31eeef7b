import type { Language } from '../../base/text.ts';
import type { CommandSpec, Handler, OptionSpec } from '../../terminal/command.ts';
import { GLOBAL_OPTIONS } from '../options.ts';

interface Place {
  /** The command's words so far: '' at the top, or 'policy accept'. */
  readonly path: string;
  readonly words: readonly string[];
  readonly options: readonly OptionSpec[];
}

const nameOf = ({ usage }: CommandSpec) => usage.split(' ')[0] ?? '';
const flagsOf = ({ flags }: OptionSpec) => flags.match(/(?<![\w-])--?[a-z][\w-]*/g) ?? [];

function placesOf(path: string, spec: Pick<CommandSpec, 'subcommands' | 'choices' | 'options'>): Place[] {
  const subcommands = spec.subcommands ?? [];
  return [
    {
      path,
      words: [...subcommands.map(nameOf), ...(spec.choices ?? [])],
      options: [...(spec.options ?? []), ...GLOBAL_OPTIONS],
    },
    ...subcommands.flatMap((subcommand) => placesOf(`${path} ${nameOf(subcommand)}`.trim(), subcommand)),
  ];
}

function bash(places: readonly Place[]): string {
  const values = new Map(
    places
      .flatMap(({ options }) => options.filter(({ flags }) => flags.includes('<')))
      .map((option) => [flagsOf(option).join('|'), option.choices ?? []]),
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
${places.map(({ path, words, options }) => `    "${path}") offered="${[...words, ...options.flatMap(flagsOf), '--help'].join(' ')}" ;;`).join('\n')}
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
      ...options.map((option) => {
        const names = flagsOf(option).map((flag) =>
          flag.startsWith('--') ? `-l ${flag.slice(2)}` : `-s ${flag.slice(1)}`,
        );
        const value = option.choices
          ? ` -x -a ${quoted(option.choices.join(' '))}`
          : option.flags.includes('<')
            ? ' -r -F'
            : '';
        return `${here} ${names.join(' ')}${value} -d ${quoted(option.help[language])}`;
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
  (commands: readonly CommandSpec[]): Handler =>
  ({ args: [shell], language }) => {
    const places = placesOf('', { subcommands: commands });
    const forZsh = shell === 'zsh' ? ZSH_AS_BASH : '';
    process.stdout.write(shell === 'fish' ? fish(places, language) : forZsh + bash(places));
  };
