import { Argument, Command, Option } from 'commander';
import { localeLanguage } from '../base/locale.ts';
import type { Language } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { HELP, HELP_TITLES, usageMistake } from '../messages/cli.ts';
import { version } from '../project/installation.ts';
import type { CommandSpec, OptionSpec } from '../terminal/command.ts';
import { GLOBAL_OPTIONS } from './options.ts';

function helpLanguage(argv: readonly string[]): Language {
  const asked = /--lang[= ](en|ja)\b/.exec(argv.join(' '))?.[1];
  return (asked as Language | undefined) ?? localeLanguage();
}

function toOption({ flags, help, choices, repeats }: OptionSpec, language: Language): Option {
  const option = new Option(flags, help[language]);
  if (choices) option.choices(choices);
  const check = option.parseArg;
  if (repeats)
    option.argParser(
      (value, earlier: string[] = []) => [...earlier, check?.call(option, value, undefined) ?? value] as string[],
    );
  return option;
}

function addCommand(parent: Command, spec: CommandSpec, language: Language): void {
  const [name = '', ...args] = spec.usage.split(' ');
  const command = parent.command(name).description(spec.help[language]);
  for (const [index, usage] of args.entries()) {
    const argument = new Argument(usage);
    command.addArgument(index === 0 && spec.choices ? argument.choices(spec.choices) : argument);
  }
  for (const option of spec.options ?? []) command.addOption(toOption(option, language));
  for (const subcommand of spec.subcommands ?? []) addCommand(command, subcommand, language);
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
function withOwnOptionsEnded(argv: readonly string[], commands: readonly CommandSpec[]): readonly string[] {
  const passing = commands.find(({ passesOn }) => passesOn);
  const flags = [...GLOBAL_OPTIONS, ...(passing?.options ?? [])].map((option) => option.flags);
  const isValue = (index: number) => flags.some((each) => each.startsWith(`${argv[index - 1]} <`));
  const [command = 0, program] = [...argv.keys()].filter((at) => at > 1 && !/^-./.test(argv[at] ?? '') && !isValue(at));
  const isPassedOn =
    program && passing?.usage.startsWith(`${argv[command]} `) && !argv.slice(0, program).includes('--');
  return isPassedOn ? [...argv.slice(0, program), '--', ...argv.slice(program)] : argv;
}

export async function runProgram(argv: readonly string[], commands: readonly CommandSpec[]): Promise<void> {
  const language = helpLanguage(argv);
  const program = new Command('duckgate')
    .description(HELP.program[language])
    .version(version(), '--version', HELP.version[language])
    .helpOption('-h, --help', HELP.help[language])
    .helpCommand(false)
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) =>
        [
          command.name(),
          ...command.registeredArguments.map((argument) =>
            argument.required ? `<${argument.name()}>` : `[${argument.name()}]`,
          ),
        ].join(' '),
      styleTitle: (title) => (language === 'ja' ? (HELP_TITLES[title] ?? title) : title),
    })
    .configureOutput({
      outputError: (detail, write) =>
        write(
          `${
            usageMistake(
              visibleLine(
                detail
                  .replace(/^error: /, '')
                  .replace(/\s+/g, ' ')
                  .trim(),
              ),
            )[language]
          }\n`,
        ),
    });
  for (const option of GLOBAL_OPTIONS) program.addOption(toOption(option, language));
  for (const spec of commands) addCommand(program, spec, language);
  await program.parseAsync(withOwnOptionsEnded(argv, commands));
}
