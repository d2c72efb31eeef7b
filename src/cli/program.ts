import { Argument, Command, Option } from 'commander';
import { localeLanguage } from '../base/locale.ts';
import type { Language } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { HELP, HELP_TITLES, usageMistake } from '../messages/cli.ts';
import { version } from '../project/installation.ts';
import { type CommandSpec, type Commands, type OptionSpecs, parseUsage } from '../terminal/command.ts';
import { GLOBAL_OPTIONS } from './options.ts';

function helpLanguage(argv: readonly string[]): Language {
  const asked = /--lang[= ](en|ja)\b/.exec(argv.join(' '))?.[1];
  return (asked as Language | undefined) ?? localeLanguage();
}

function addOptions(command: Command, specs: OptionSpecs, language: Language): void {
  for (const [flags, { choices, repeats, ...help }] of Object.entries(specs)) {
    const option = new Option(flags, help[language]);
    if (choices) option.choices(choices);
    const check = option.parseArg;
    if (repeats)
      option.argParser((value, earlier: unknown[] = []) => [
        ...earlier,
        check?.call(option, value, undefined) ?? value,
      ]);
    command.addOption(option);
  }
}

function define(command: Command, args: readonly string[], spec: CommandSpec, language: Language): void {
  command.description(spec.help[language]);
  for (const [index, usage] of args.entries()) {
    const argument = new Argument(usage);
    command.addArgument(index === 0 && spec.choices ? argument.choices(spec.choices) : argument);
  }
  addOptions(command, spec.options ?? {}, language);
  if (spec.examples)
    command.addHelpText('after', `\n${spec.examples.map((example) => `  $ duckgate ${example}`).join('\n')}`);

  const { load } = spec;
  if (!load) return;
  command.action(async () => {
    const [{ invoke }, handler] = await Promise.all([import('./invoke.ts'), load()]);
    await invoke(handler, command.processedArgs.flat(), command.optsWithGlobals(), spec.hub);
  });
}

/** Puts `--` before the program that a command passes its arguments on to, so that they are not read as ours. */
function withOwnOptionsEnded(argv: readonly string[], commands: Commands): readonly string[] {
  const [usage, passing] = Object.entries(commands).find(([, { passesOn }]) => passesOn) ?? [];
  const flags = Object.keys({ ...GLOBAL_OPTIONS, ...passing?.options });
  const isValue = (index: number) => flags.some((each) => each.startsWith(`${argv[index - 1]} <`));
  const [command = 0, program] = [...argv.keys()].filter((at) => at > 1 && !/^-./.test(argv[at] ?? '') && !isValue(at));
  const isPassedOn = program && usage?.startsWith(`${argv[command]} `) && !argv.slice(0, program).includes('--');
  return isPassedOn ? [...argv.slice(0, program), '--', ...argv.slice(program)] : argv;
}

const withArguments = (command: Command) =>
  [
    command.name(),
    ...command.registeredArguments.map((each) => (each.required ? `<${each.name()}>` : `[${each.name()}]`)),
  ].join(' ');

function explain(mistake: string, language: Language): string {
  const detail = mistake.replace(/^error: /, '').replace(/\s+/g, ' ');
  return `${usageMistake(visibleLine(detail.trim()))[language]}\n`;
}

export async function runProgram(argv: readonly string[], commands: Commands): Promise<void> {
  const language = helpLanguage(argv);
  const program = new Command('duckgate')
    .description(HELP.program[language])
    .version(version(), '--version', HELP.version[language])
    .helpOption('-h, --help', HELP.help[language])
    .helpCommand(false)
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: withArguments,
      styleTitle: (title) => (language === 'ja' ? (HELP_TITLES[title] ?? title) : title),
    })
    .configureOutput({ outputError: (mistake, write) => write(explain(mistake, language)) });
  addOptions(program, GLOBAL_OPTIONS, language);
  const byPath = new Map<string, Command>();
  for (const [usage, spec] of Object.entries(commands)) {
    const { path, parent, name, args } = parseUsage(usage);
    const command = (byPath.get(parent) ?? program).command(name);
    byPath.set(path, command);
    define(command, args, spec, language);
  }
  await program.parseAsync(withOwnOptionsEnded(argv, commands));
}
