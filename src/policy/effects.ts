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

/** A path, as `decide` needs it. */
export interface Place {
  /** Where it really leads, from the root; `null` if that is outside the project. */
  readonly real: string | null;
  /** The spelling that was asked for, from the root, where it differs. It must not be denied either. */
  readonly asked?: string;
  /** What a refusal calls it. It never tells the agent a name that it did not know. */
  readonly label: string;
  readonly isFolder?: boolean;
  /** The agent's commands made it, or changed something ignored there, so it needs no rule to be read. A denial still holds. */
  readonly own?: 'made' | 'changed';
}

/** `missing`: no sandbox works here, and `howToGet` says how to get one. */
export type Confinement =
  { readonly state: 'confined' | 'off' } | { readonly state: 'missing'; readonly howToGet: Text };

export interface CommandEffect {
  readonly kind: 'command';
  readonly line: CommandLine;
  /** The folder where it starts. */
  readonly cwd: Place;
  /** Where its `cd`s may lead. */
  readonly folders: readonly Place[];
  readonly redirections: readonly { access: 'read' | 'write'; place: Place }[];
  readonly confinement: Confinement;
  /** Its draft holds changes to unlisted paths, which could steer it. So it gets no extras unasked. */
  readonly isSteered?: boolean;
  /** It runs in a top task's draft, where what it does with git lasts. */
  readonly keepsCommits?: boolean;
}

export interface WriteEffect {
  /**
   * `output` is git-ignored build output, which is kept with no diff and no undo. `commit` puts a file into
   * a commit. The rules for writing can forbid these two, but have no say in whether they are asked about.
   */
  readonly kind: 'write' | 'output' | 'commit';
  readonly place: Place;
  /** The words of the command that wrote it, if its rule's own `write_paths` and `output_paths` apply. */
  readonly byCommand?: readonly string[];
  /** A command wrote it, or it goes into a draft. If the path is unlisted but could be requested, the person may take this one change. */
  readonly offered?: boolean;
  /** Who made the change, if not the role that acts: a planner's draft holds the work of others. */
  readonly role?: string;
  /** A command with extras is running, and would see the offered change at once. */
  readonly reachesExtras?: boolean;
}

/** What the budgets would stand at after the action. */
export interface SpendEffect {
  readonly kind: 'spend';
  /** Distinct files changed, for each of `budgetedTasks`. */
  readonly files: readonly number[];
  readonly lines: readonly { path: string; count: number }[];
}

/** What an action does to the world. `decide` sees nothing else of it, and no tool's name. */
export type Effect =
  | { readonly kind: 'read' | 'list'; readonly place: Place }
  | WriteEffect
  | SpendEffect
  | CommandEffect
  /** A connection that a running command makes through the proxy. */
  | {
      readonly kind: 'connect';
      /** Lower-case ASCII with no trailing dot, or an IP address with no brackets. */
      readonly host: string;
      readonly port: number;
      /** The command's words, if its rule's own `domains` apply. */
      readonly byCommand?: readonly string[];
      /** The domains in the command's plan. */
      readonly planned: readonly string[];
    }
  /** `local`: a command reaches the person's port. `publish`: the person reaches a job's. */
  | { readonly kind: 'port'; readonly direction: 'local' | 'publish'; readonly port: number }
  | {
      readonly kind: 'git';
      readonly operation: GitOperation;
      readonly branch?: string;
      readonly defaultBranch?: string;
      /** A switch or a merge that changes a file which `deny_paths` keeps from the role. */
      readonly bringsDenied?: boolean;
    }
  | { readonly kind: 'pull_request' }
  | {
      readonly kind: 'upstream';
      readonly server: string;
      readonly tool: string;
      /** Why the arguments do not fit an entry's `arguments` schema, or nothing if they do. */
      misfit(schema: Record<string, unknown>): string | undefined;
    }
  | { readonly kind: 'handoff'; readonly to: string }
  /** More than the policy gives, for the rest of the task. */
  | { readonly kind: 'access'; readonly access: Access }
  /** Touches only Duckgate's own records of tasks. */
  | { readonly kind: 'bookkeeping' };

/** How a task narrows what the policy allows. What is left out is not narrowed. */
export interface TaskLimits {
  readonly id: string;
  readonly paths?: PatternSet;
  readonly pathPatterns?: readonly string[];
  readonly commands?: readonly CommandPattern[];
  readonly commandPatterns?: readonly string[];
  readonly maxFiles?: number;
  /** The person gave this task a fresh budget, so the budgets of those above it no longer count. */
  readonly renewsBudget?: boolean;
}

/** All that `decide` knows of who acts: the role's policy, the mode and the task. */
export interface AuthContext {
  readonly policy: EffectivePolicy;
  readonly mode: Mode;
  /** The current task, then each one above it. */
  readonly tasks: readonly TaskLimits[];
  /** `none`: a handoff is required and there is none. `ended`: the task is reported or closed. */
  readonly work: 'open' | 'none' | 'ended';
  readonly protectedPlaces: ProtectedPlaces;
  /** If the person has something at `path` that git ignores: the outermost ignored path that it is or lies in. */
  ignoredAt?(path: string): string | undefined;
  /** In a landing: the same for another role. */
  forRole?(role: string): AuthContext;
}

/** The tasks whose budget is being spent. The last is the one that the policy's budget binds. */
export function budgetedTasks({ tasks }: Pick<AuthContext, 'tasks'>): readonly TaskLimits[] {
  const renewing = tasks.findIndex(({ renewsBudget }) => renewsBudget);
  return renewing < 0 ? tasks : tasks.slice(0, renewing + 1);
}

export interface Denial {
  readonly code: Code;
  readonly reason: Text;
  readonly rule?: Rule;
  /** What the policy would have to list. It only serves the advice that comes with the denial. */
  readonly lacks?: Access;
}

export interface Allowance {
  readonly risk: Risk;
  readonly ask?: Ask;
  readonly rule?: Rule;
  /** Only a person's own yes will do, for this reason. Where nobody is asked, it is denied. */
  readonly needsPerson?: Denial;
  readonly noGrant?: boolean;
}

/** What one rule says of one effect. */
export type Finding = Denial | Allowance;
export const isDenial = (finding: Finding): finding is Denial => 'code' in finding;

export interface Verdict {
  readonly verdict: 'allow' | 'ask' | 'deny';
  readonly risk: Risk;
  readonly reason: Text;
  readonly rule?: Rule;
  /** Set on a deny. */
  readonly code?: Code;
  /** Whether a grant may stand in for the question. */
  readonly grantable: boolean;
}
