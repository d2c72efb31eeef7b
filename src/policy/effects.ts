import type { Code } from '../base/codes.ts';
import type { Text } from '../base/text.ts';
import type { CommandLine } from '../shell/line.ts';
import type { CommandPattern } from '../shell/rules.ts';
import type { Access } from './access.ts';
import type { EffectivePolicy } from './effective.ts';
import type { GitOperation, Mode, Risk } from './names.ts';
import type { Rule } from './parse.ts';
import type { PatternSet } from './patterns.ts';
import type { Ask } from './permissions.ts';
import type { ProtectedPlaces } from './protected.ts';

/** Describes a path, as `decide` needs it. */
export interface Place {
  /** Says where it really leads, from the root. It is `null` if that is outside the project. */
  readonly real: string | null;
  /** Holds the spelling that was asked for, from the root, where it differs. It must not be denied either. */
  readonly asked?: string;
  /** Names it in a refusal. It never tells the agent a name that it did not know. */
  readonly label: string;
  readonly isFolder?: boolean;
  /** Says that the agent's commands made it, or changed something ignored there. Only a denial then stops a read. */
  readonly own?: 'made' | 'changed';
}

/** Says how a command is confined. With `missing`, no sandbox works here, and `howToGet` says how to get one. */
export type Confinement =
  { readonly state: 'confined' | 'off' } | { readonly state: 'missing'; readonly howToGet: Text };

export interface CommandEffect {
  readonly kind: 'command';
  readonly line: CommandLine;
  /** Names the folder where it starts. */
  readonly cwd: Place;
  /** Lists where its `cd`s may lead. */
  readonly folders: readonly Place[];
  readonly redirections: readonly { access: 'read' | 'write'; place: Place }[];
  readonly confinement: Confinement;
  /** Says that its draft holds changes to unlisted paths, which could steer it. So it gets no extras unasked. */
  readonly isSteered?: boolean;
  /** Says that it runs in a top task's draft, where what it does with git lasts. */
  readonly keepsCommits?: boolean;
}

export interface WriteEffect {
  /**
   * Says how it writes. `output` is git-ignored build output, kept with no diff and no undo. `commit` puts a file into
   * a commit. The rules for writing can forbid these two, but have no say in whether they are asked about.
   */
  readonly kind: 'write' | 'output' | 'commit';
  readonly place: Place;
  /** Holds the words of the command that wrote it, if its rule's own `write_paths` and `output_paths` apply. */
  readonly byCommand?: readonly string[];
  /** Says that a command wrote it, or it goes into a draft. The person may then take an unlisted, requestable path. */
  readonly offered?: boolean;
  /** Names who made the change, if not the role that acts: a planner's draft holds the work of others. */
  readonly role?: string;
  /** Says that a command with extras is running, and would see the offered change at once. */
  readonly reachesExtras?: boolean;
}

/** Says what the budgets would stand at after the action. */
export interface SpendEffect {
  readonly kind: 'spend';
  /** Counts the distinct files changed, for each of `budgetedTasks`. */
  readonly files: readonly number[];
  readonly lines: readonly { path: string; count: number }[];
}

/** With `local` a command reaches a port of the person's, and with `publish` the person reaches a job's. */
export type PortDirection = 'local' | 'publish';

/** Describes what an action does to the world. `decide` sees nothing else of it, and no tool's name. */
export type Effect =
  | { readonly kind: 'read' | 'list'; readonly place: Place }
  | WriteEffect
  | SpendEffect
  | CommandEffect
  /** Describes a connection that a running command makes through the proxy. */
  | {
      readonly kind: 'connect';
      /** Names the host in lower-case ASCII with no trailing dot, or as an IP address with no brackets. */
      readonly host: string;
      readonly port: number;
      /** Holds the command's words, if its rule's own `domains` apply. */
      readonly byCommand?: readonly string[];
      /** Lists the domains in the command's plan. */
      readonly planned: readonly string[];
    }
  | { readonly kind: 'port'; readonly direction: PortDirection; readonly port: number }
  | {
      readonly kind: 'git';
      readonly operation: GitOperation;
      readonly branch?: string;
      readonly defaultBranch?: string;
      /** Marks a switch or a merge that changes a file which `deny_paths` keeps from the role. */
      readonly bringsDenied?: boolean;
    }
  | { readonly kind: 'pull_request' }
  | {
      readonly kind: 'upstream';
      readonly server: string;
      readonly tool: string;
      /** Says why the arguments do not fit an entry's `arguments` schema, or nothing if they do. */
      misfit(schema: Record<string, unknown>): string | undefined;
    }
  | { readonly kind: 'handoff'; readonly to: string }
  /** Asks for more than the policy gives, for the rest of the task. */
  | { readonly kind: 'access'; readonly access: Access }
  /** Touches only Duckgate's own records of tasks. */
  | { readonly kind: 'bookkeeping' };

export type EffectOf<Kind> = Extract<Effect, { kind: Kind }>;

/** Says how a task narrows what the policy allows. What is left out is not narrowed. */
export interface TaskLimits {
  readonly id: string;
  readonly paths?: PatternSet;
  readonly pathPatterns?: readonly string[];
  readonly commands?: readonly CommandPattern[];
  readonly commandPatterns?: readonly string[];
  readonly maxFiles?: number;
  /** Says that the person gave this task a fresh budget, so the budgets of those above it no longer count. */
  readonly renewsBudget?: boolean;
}

/** Holds all that `decide` knows of who acts: the role's policy, the mode and the task. */
export interface AuthContext {
  readonly policy: EffectivePolicy;
  readonly mode: Mode;
  /** Lists the current task, then each one above it. */
  readonly tasks: readonly TaskLimits[];
  /** Is `none` when a required handoff is missing, and `ended` when the task is reported or closed. */
  readonly work: 'open' | 'none' | 'ended';
  readonly protectedPlaces: ProtectedPlaces;
  /** Returns the outermost ignored path that `path` is or lies in, if the person has something there. */
  ignoredAt?(path: string): string | undefined;
  /** Returns the context of another role, in a landing. */
  forRole?(role: string): AuthContext;
}

/** Lists the tasks whose budget is being spent. The last is the one that the policy's budget binds. */
export function budgetedTasks({ tasks }: Pick<AuthContext, 'tasks'>): readonly TaskLimits[] {
  const renewing = tasks.findIndex(({ renewsBudget }) => renewsBudget);
  return renewing < 0 ? tasks : tasks.slice(0, renewing + 1);
}

export interface Denial {
  readonly code: Code;
  readonly reason: Text;
  readonly rule?: Rule;
  /** Says what the policy would have to list. It only serves the advice that comes with the denial. */
  readonly lacks?: Access;
}

export interface Allowance {
  readonly risk: Risk;
  readonly ask?: Ask;
  readonly rule?: Rule;
  /** Explains why only a person's own yes will do. Where nobody is asked, it is denied. */
  readonly needsPerson?: Denial;
  readonly noGrant?: boolean;
}

/** Holds what one rule says of one effect. */
export type Finding = Denial | Allowance;
export const isDenial = (finding: Finding): finding is Denial => 'code' in finding;

export interface Verdict {
  readonly verdict: 'allow' | 'ask' | 'deny';
  readonly risk: Risk;
  readonly reason: Text;
  readonly rule?: Rule;
  /** Names the cause of a deny. */
  readonly code?: Code;
  /** Says whether a grant may stand in for the question. */
  readonly grantable: boolean;
}
