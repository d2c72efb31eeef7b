import { remembered } from '../base/remembered.ts';
import { programName, readArguments, wordSet } from './options.ts';
import { commandsIn } from './parse.ts';
import { tooDeep } from './syntax.ts';

type Words = readonly string[];
/** Maps a wrapper's arguments to the commands that it runs. */
type Unwrap = (args: Words) => readonly Words[];

const MAX_WRAPPERS = 16;

function script(source = ''): Words[] {
  // A word with a variable in it keeps its source spelling, quotes included.
  const spelled = source.startsWith('"') && source.endsWith('"') && /[$`]/.test(source);
  const inner = source.slice(1, -1);
  const isOneString = spelled && !inner.replace(/\\./gs, '').includes('"');
  return commandsIn(isOneString ? inner.replace(/\\(["$`\\])/g, '$1') : source).map(({ words }) => words);
}

interface Shape {
  /** Lists the options that take a value. */
  readonly valued?: string;
  /** Lists the options whose value is a command line. */
  readonly scripts?: string;
  /** Counts the operands that come before the command, such as the duration of `timeout`. */
  readonly skip?: number;
}

/** Unwraps a program that takes its own options, and then a command. */
function runner({ valued = '', scripts = '', skip = 0 }: Shape = {}): Unwrap {
  const takesValue = wordSet(`${valued} ${scripts}`);
  const takesScript = wordSet(scripts);
  return (args) => {
    const { options, operands } = readArguments(args, takesValue, 'options-first');
    const rest = operands.slice(skip);
    const start = rest.findIndex((word) => word !== '-' && word !== '--' && !/^\w+=/.test(word));
    const command = start < 0 ? [] : rest.slice(start);
    const line = options.findLast(({ name }) => takesScript.has(name));
    if (!line) return [command];
    // `env -S` adds all that follows its string to the command, options too.
    const after = args.slice(args.findIndex((word) => word.endsWith(line.value ?? '')) + 1);
    return script(line.value).map((words, index, all) => (index === all.length - 1 ? [...words, ...after] : words));
  };
}

/** Unwraps a program that runs a command only under some subcommands, as `npm exec` does. */
function under(subcommands: string, unwrap: Unwrap): Unwrap {
  const names = wordSet(subcommands);
  const valued = wordSet('-C -F --dir --cwd --prefix --filter --workspace --directory --project');
  return (args) => {
    const [subcommand = '', ...rest] = readArguments(args, valued, 'options-first').operands;
    return names.has(subcommand) ? unwrap(rest) : [];
  };
}

const SHELL_VALUED = wordSet('-o -O --rcfile --init-file');
const shell: Unwrap = (args) => {
  // `+e` turns off what `-e` turns on.
  const dashed = args.map((word) => word.replace(/^\+(?=[A-Za-z]+$)/, '-'));
  const { options, operands } = readArguments(dashed, SHELL_VALUED, 'options-first');
  return options.some(({ name }) => name === '-c') ? script(operands[0]) : [];
};

const FIND_ACTIONS = wordSet('-exec -execdir -ok -okdir');
const find: Unwrap = (args) => {
  const commands: string[][] = [];
  let open: string[] | undefined;
  for (const word of args) {
    if (word === ';' || (word === '+' && open?.at(-1) === '{}')) open = undefined;
    else if (open) open.push(word);
    else if (FIND_ACTIONS.has(word)) {
      open = [];
      commands.push(open);
    }
  }
  return commands;
};

const plain = runner();
const joined = (unwrap: Unwrap): Unwrap => {
  return (args) => unwrap(args).flatMap((words) => script(words.join(' ')));
};
const packageRunner = runner({ valued: '-p -w --package --workspace --prefix --registry', scripts: '-c --call' });
const npx: Unwrap = (args) =>
  packageRunner(args).map((words) => words.map((word, index) => (index ? word : word.replace(/(?<=.)@[^@/]*$/, ''))));
const sudo = runner({ valued: '-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot' });
const pythonRunner = runner({ valued: '-p --python --with --from --extra --group --package --project --env-file' });

const WRAPPERS = new Map<string, Unwrap>([
  ...[...wordSet('sh bash dash ash ksh zsh')].map((name) => [name, shell] as const),
  ...[...wordSet('builtin busybox corepack cross-env nohup setsid')].map((name) => [name, plain] as const),
  ...[...wordSet('npx pnpx bunx')].map((name) => [name, npx] as const),
  ...[...wordSet('npm pnpm yarn bun')].map((name) => [name, under('exec x dlx', npx)] as const),
  ...[...wordSet('uv poetry pipenv pipx')].map((name) => [name, under('run', pythonRunner)] as const),
  ['uvx', pythonRunner],
  ['bundle', under('exec', plain)],
  ['command', (args) => (/^-p?[vV]/.test(args[0] ?? '') ? [] : plain(args))],
  ['env', runner({ valued: '-u -C -a -P --unset --chdir --argv0', scripts: '-S --split-string' })],
  ['sudo', sudo],
  ['doas', sudo],
  ['exec', runner({ valued: '-a' })],
  ['nice', runner({ valued: '-n --adjustment' })],
  ['ionice', runner({ valued: '-c -n --class --classdata' })],
  ['stdbuf', runner({ valued: '-i -o -e --input --output --error' })],
  ['time', runner({ valued: '-f -o --format --output' })],
  ['timeout', runner({ valued: '-k -s --kill-after --signal', skip: 1 })],
  ['taskset', runner({ skip: 1 })],
  ['xargs', runner({ valued: '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars' })],
  ['watch', joined(runner({ valued: '-n --interval' }))],
  ['eval', joined(plain)],
  ['trap', (args) => script(args[args[0] === '--' ? 1 : 0])],
  ['find', find],
]);

function unwrapped(words: Words, depth: number): Words[] {
  if (words.length === 0) return [];
  const unwrap = WRAPPERS.get(programName(words[0]));
  if (!unwrap) return [words];
  // Stopping quietly would hide the innermost command from deny rules.
  if (depth >= MAX_WRAPPERS) throw tooDeep();
  return [words, ...unwrap(words.slice(1)).flatMap((inner) => unwrapped(inner, depth + 1))];
}

/** Lists the command and each that it wraps: `sudo env rm x` gives three. It throws `too_large` past 16 layers. */
export const invocations = remembered((words: Words): readonly Words[] => unwrapped(words, 0));
