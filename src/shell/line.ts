import type { Text } from '../base/text.ts';

export interface SimpleCommand {
  /** The words that the program gets. A word that cannot be known beforehand keeps its source spelling. */
  readonly words: readonly string[];
  /** The names of the variables set in front of it. A bare `A=b` is a command with no words. */
  readonly assignments: readonly string[];
  /**
   * `cd` moves the shell. A `filter` only reads its standard input. An `inert` one, such as `true` or `echo`, touches
   * nothing. Beside a `program`, none of these needs a rule.
   */
  readonly kind: 'program' | 'cd' | 'filter' | 'inert';
}

export interface Redirection {
  readonly access: 'read' | 'write';
  /** Absolute, or from the folder where the line starts. Not normalised: `..` after a symlink matters. */
  readonly path: string;
}

export interface CommandLine {
  /** As the agent wrote it. */
  readonly source: string;
  /** What bash is given. Rebuilt from the checked words when all is known beforehand, else the source. */
  readonly script: string;
  /** Every simple command, those inside substitutions, loops and functions included. */
  readonly commands: readonly SimpleCommand[];
  /** Every file that a known redirection may open. One after `cd a;` is listed for both folders, as `cd` can fail. */
  readonly redirections: readonly Redirection[];
  /** Every folder that a known `cd` may enter, spelled like a redirection's path. */
  readonly folders: readonly string[];
  /** Why the line cannot be known beforehand, if it cannot: a substitution, a variable, a glob, `eval`… */
  readonly unknown?: Text;
  /** Exactly one simple command, with no operator, redirection, assignment or `&`. */
  readonly single: boolean;
  /** Set if the line is one command with only assignments and filters around it: what runs if its rule has extras. */
  readonly soleScript?: string;
  /** It starts something with `&`, and no `wait` follows. */
  readonly leavesBackground: boolean;
}
