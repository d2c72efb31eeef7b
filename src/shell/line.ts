import type { Text } from '../base/text.ts';

export interface SimpleCommand {
  /** Holds the words that the program gets. A word that cannot be known beforehand keeps its source spelling. */
  readonly words: readonly string[];
  /** Names the variables set in front of it. A bare `A=b` is a command with no words. */
  readonly assignments: readonly string[];
  /**
   * `cd` moves the shell. A `filter` only reads its standard input. An `inert` one, such as `true` or `echo`, touches
   * nothing. Beside a `program`, none of these needs a rule.
   */
  readonly kind: 'program' | 'cd' | 'filter' | 'inert';
}

export interface Redirection {
  readonly access: 'read' | 'write';
  /** Names the file, absolutely or from the line's start. It is not normalised: `..` after a symlink matters. */
  readonly path: string;
}

/** Says what a bash line would do, as far as its text can tell. */
export interface CommandLine {
  /** Holds the line as the agent wrote it. */
  readonly source: string;
  /** Holds what bash is given: the checked words, rebuilt, when all is known beforehand, or else the source. */
  readonly script: string;
  /** Lists every simple command, those inside substitutions, loops and functions included. */
  readonly commands: readonly SimpleCommand[];
  /** Lists every file that a known redirection may open. After `cd a;` it has both folders, as `cd` can fail. */
  readonly redirections: readonly Redirection[];
  /** Lists every folder that a known `cd` may enter, spelled like a redirection's path. */
  readonly folders: readonly string[];
  /** Says why the line cannot be known beforehand, if it cannot: a substitution, a variable, a glob, `eval`… */
  readonly unknown?: Text;
  /** Says that it is exactly one simple command, with no operator, redirection, assignment or `&`. */
  readonly single: boolean;
  /** Holds what runs under a rule's extras, if the line is one command with only assignments and filters around it. */
  readonly soleScript?: string;
  /** Says that it starts something with `&`, and no `wait` follows. */
  readonly leavesBackground: boolean;
}
