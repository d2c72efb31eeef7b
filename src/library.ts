import type { Answer, Preview, ReviewCheck, ReviewFile } from './base/question.ts';
import type { Language } from './base/text.ts';
import type { Check, Outcome, Progress, ToolDescription } from './gate/outcome.ts';
import type { Mode } from './policy/names.ts';

// These are the library's own types. They name nothing that a program would have to install.

export type ShownPreview = Omit<Preview, 'note' | 'folded'> & {
  readonly note?: string;
  /** Holds what can stand for the diff of a lock file or a generated file. */
  readonly folded?: readonly string[];
};

/** Holds what the review of a draft has besides a question's usual parts. */
export interface Review {
  readonly draft: string;
  /** Lists the files. `parts` and `lineComments` name the raw `path`; the escaped `title` is that of its preview. */
  readonly files: readonly (Omit<ReviewFile, 'flags'> & {
    readonly title: string;
    readonly flags: readonly string[];
  })[];
  readonly checks: readonly ReviewCheck[];
  /** Lists the other commands that ran, with the exit code of those that failed. */
  readonly commands: readonly Pick<ReviewCheck, 'command' | 'exitCode'>[];
  readonly sinceLastLook?: readonly ShownPreview[];
}

/** Shows a request, in the gate's language, with the agent's text escaped for a terminal. */
export interface Question {
  readonly id: string;
  readonly tool: string;
  readonly role: string;
  /** Says who asks: `client`, and a short id. */
  readonly agent?: string;
  readonly risk: 'low' | 'high';
  readonly summary: string;
  /** Holds the agent's own words. */
  readonly purpose: string;
  readonly risks: readonly string[];
  readonly scope: string;
  readonly previews: readonly ShownPreview[];
  readonly review?: Review;
  /** Says what answering `grant` would allow, if that is on offer. */
  readonly grant?: string;
  /** Says what answering `save` would write into the policy file, if that is on offer. */
  readonly save?: string;
}

export interface GateOptions {
  /** Names the project. The default is the nearest folder upward that holds `duckgate.yaml`. */
  readonly root?: string;
  readonly policy?: string;
  /** Names the role. The default is `worker`. */
  readonly role?: string;
  /** Names your program in questions and the log. The default is `library`. */
  readonly client?: string;
  readonly mode?: Mode;
  readonly lang?: Language;
  /** Accepts the policy file as it is now, for this gate only. */
  readonly trustPolicy?: boolean;
  /**
   * Puts a question to the person. Return nothing to leave it to the inbox; if it throws, the action is denied.
   * `settled` fires when the question is answered elsewhere, or expires.
   */
  ask?(question: Question, settled: AbortSignal): Answer | undefined | Promise<Answer | undefined>;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Sets the milliseconds until `pending`. With `ask` the default is never; without, it is the policy's. */
  readonly wait?: number;
}

export interface Gate {
  /** Returns text for the model's system prompt. */
  instructions(): string;
  /** Lists the role's tools, each with its JSON Schema. */
  tools(): Promise<ToolDescription[]>;
  /** Runs one call of a tool. It never throws: whatever happens is an outcome. */
  call(tool: string, args?: Record<string, unknown>, options?: CallOptions): Promise<Outcome>;
  /** Gives the verdict of the policy file as written. It runs nothing. */
  check(tool: string, args?: Record<string, unknown>): Promise<Check>;
  /** Withdraws open questions, and stops running commands. A draft and its review stay. */
  close(): Promise<void>;
}
