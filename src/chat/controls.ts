import type { Mode } from '../policy/names.ts';
import type { Invocation } from '../terminal/command.ts';
import type { Screen } from './screen.ts';
import type { Team } from './team.ts';

/** What a slash command works on. */
export interface Controls {
  readonly invocation: Invocation;
  readonly screen: Screen;
  readonly team: Team;
  /** From `--mode`. Every gate of the chat reads it from here. */
  readonly override: { mode?: Mode };
  /** What the model should hear with the next message. */
  readonly news: string[];
}
