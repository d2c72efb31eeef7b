import type { Language, Text } from '../base/text.ts';
import type { Mode } from '../policy/names.ts';
import type { Project } from '../project/project.ts';

/** The options that many commands share. A command's own come in the same object. */
export interface CommonOptions {
  readonly root?: string;
  readonly policy?: string;
  readonly lang?: Language;
  readonly yes?: boolean;
  readonly json?: boolean;
  readonly role?: string;
  readonly mode?: Mode;
  readonly trustPolicy?: boolean;
}

/** What a command runs with. */
export interface Invocation<Options = unknown> {
  /** The words after the command's name. One that was left out is `undefined`. */
  readonly args: readonly (string | undefined)[];
  readonly options: CommonOptions & Options;
  readonly project: Project;
  readonly language: Language;
  /** Prints a message, escaping whatever could disguise it. Under `--json` it goes to standard error. */
  say(message: Text): void;
  /** Prints one line of JSON. */
  json(value: unknown): void;
}

/** Returns the exit status; nothing means 0. A `Problem` that it throws is printed, and gives 1. */
// biome-ignore lint/suspicious/noConfusingVoidType: most commands return nothing
export type Handler<Options = unknown> = (invocation: Invocation<Options>) => number | void | Promise<number | void>;

/** An option's help, and what it takes. */
export interface OptionSpec extends Text {
  readonly choices?: readonly string[];
  /** Its value is then a list. */
  readonly repeats?: boolean;
}

/** By their flags, as commander spells them: `-m, --message <text>`. */
export type OptionSpecs = Readonly<Record<string, OptionSpec>>;

/** Commands are data, so that the help, the reference and shell completion are made from one source. */
export interface CommandSpec {
  readonly help: Text;
  readonly options?: OptionSpecs;
  /** What the first argument can be. */
  readonly choices?: readonly string[];
  readonly examples?: readonly string[];
  /** For a project that takes part in a hub: whether it is in touch with it `before` the command, or `during` it. */
  readonly hub?: 'before' | 'during';
  /** Its first argument is a program, and all that follows is that program's, options too. */
  readonly passesOn?: boolean;
  /** Loads the code only when the command runs. */
  readonly load?: () => Promise<Handler<never>>;
}

/** By their words and arguments: `draft show <id>`. A command comes before those below it. */
export type Commands = Readonly<Record<string, CommandSpec>>;

/** Takes `draft show <id>` apart: its path is `draft show`, and its parent `draft`. */
export function parseUsage(usage: string) {
  const [path = '', ...args] = usage.split(/ (?=[<[])/);
  const words = path.split(' ');
  return { path, parent: words.slice(0, -1).join(' '), name: words.at(-1) ?? '', args };
}
