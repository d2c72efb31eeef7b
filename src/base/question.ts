import type { Language, Text } from './text.ts';
import { visibleLine } from './visible.ts';

export type ChangeKind = 'added' | 'deleted' | 'moved' | 'modified';

/** Holds what is shown of a lock file or a generated file until the person asks for its diff. */
export interface Folded {
  readonly warnings: readonly Text[];
  readonly lines: readonly Text[];
}

/** Holds the exact thing that the person decides on. `title` and `body` are raw: whoever shows them escapes them. */
export interface Preview {
  /** The body of a `diff` is unified hunks: each line starts with `@`, `+`, `-`, `\` or a space. */
  readonly kind: 'diff' | 'command' | 'text';
  readonly title: string;
  /** Says what becomes of the file, for a `diff`. */
  readonly change?: ChangeKind;
  /** Says what the body cannot show: "new file", "mode 644 → 755". */
  readonly note?: Text;
  readonly body: string;
  readonly added?: number;
  readonly removed?: number;
  readonly folded?: Folded;
}

/** Puts an action in words. The texts may quote the agent, so they are escaped where they are shown, too. */
export interface Description {
  /** Holds the question itself, as a partner would put it. */
  readonly summary: Text;
  /** Stands in place of the call's `purpose` argument, for a call that has none. */
  readonly purpose?: string;
  readonly risks: readonly Text[];
  readonly scope: Text;
  readonly previews: readonly Preview[];
}

export interface ReviewFile {
  /** Names the file, as the title of its preview does. */
  readonly path: string;
  readonly kind: ChangeKind;
  /** Says why it deserves a closer look, if it does. */
  readonly flags: readonly Text[];
  /** Counts the hunks of its preview that can be answered one by one. With 0, it is answered whole. */
  readonly hunks: number;
}

export interface ReviewCheck {
  readonly command: string;
  /** Is missing if it did not run to its end. */
  readonly exitCode?: number;
  /** Says that it ran on the draft just as it is shown, and on the person's files as they were then. */
  readonly current: boolean;
  /** Holds the end of what it printed, if it failed. */
  readonly output?: string;
}

/** Holds what the review of a draft has besides a question's usual parts. Its `previews` hold the diff. */
export interface Review {
  readonly draft: string;
  /** Changes with each answer to the draft, and stays while it is only revised. */
  readonly round?: number;
  /** Lists the files in the order of reading. */
  readonly files: readonly ReviewFile[];
  /** Lists the latest run of each check, oldest first. */
  readonly checks: readonly ReviewCheck[];
  /** Lists the other commands that ran, with the exit code of those that failed. */
  readonly commands?: readonly Pick<ReviewCheck, 'command' | 'exitCode'>[];
  readonly hosts: readonly string[];
  /** Shows what has changed in the draft since the last answer. A first review has none. */
  readonly sinceLastLook?: readonly Preview[];
}

/** Holds all that the person is shown when an action needs their answer. */
export interface Question extends Description {
  readonly review?: Review;
  readonly risk: 'low' | 'high';
  /** Holds the agent's own words. */
  readonly purpose: string;
  /** Names the policy's file and line that make this possible. */
  readonly rule?: string;
  /** Says what answering `a` would grant, if that is on offer. */
  readonly grant?: Text;
  /** Says what answering `p` would write into the policy, if that is on offer. Never offer it in a dialog or a hub. */
  readonly save?: Text;
}

/** Gives a question's lines in one language, escaped, for a program to show. */
export const plainLines = ({ risk, summary, purpose, risks, scope, grant, save }: Question, language: Language) => ({
  risk,
  summary: visibleLine(summary[language]),
  purpose: visibleLine(purpose),
  risks: risks.map((each) => visibleLine(each[language])),
  scope: visibleLine(scope[language]),
  grant: grant && visibleLine(grant[language]),
  save: save && visibleLine(save[language]),
});

/** Says what becomes of a part of a review. `drop` is remembered as a no. What is left stays in the draft. */
export type PartChoice = 'land' | 'drop' | 'leave';

export interface LineComment {
  readonly path: string;
  /** Counts from 1, in the old file or the new. */
  readonly line: number;
  readonly side: 'old' | 'new';
  readonly text: string;
}

export interface Answer {
  /** `grant` is a yes that also allows the like for the rest of the task. `save` is one that also enters the policy. */
  readonly choice: 'yes' | 'grant' | 'save' | 'no';
  /** Goes to the agent, with a no, or with any answer to a review. */
  readonly comment?: string;
  /** Gives a choice for each file or hunk, with a yes to a review. A file that is not named is left. */
  readonly parts?: Readonly<Record<string, PartChoice | readonly PartChoice[]>>;
  readonly lineComments?: readonly LineComment[];
}

/** Holds an answer, with the checks that were ticked where it was given. A yes counts only while those stand. */
export type InformedAnswer = Answer & { readonly ticks?: readonly string[] };

export const ticksOf = (checks: readonly ReviewCheck[] = []) =>
  checks.flatMap(({ command, exitCode, current }) => (current && exitCode === 0 ? command : []));
