import type { Language, Text } from './text.ts';
import { visibleLine } from './visible.ts';

/** The exact thing that the person is deciding on. `title` and `body` are raw: whoever shows them escapes them. */
export interface Preview {
  /** The body of a `diff` is unified hunks: each line starts with `@`, `+`, `-`, `\` or a space. */
  readonly kind: 'diff' | 'command' | 'text';
  readonly title: string;
  /** What the body cannot show: "new file", "mode 644 → 755". */
  readonly note?: Text;
  readonly body: string;
  readonly added?: number;
  readonly removed?: number;
}

/** An action in words. The texts may quote the agent, so they are escaped where they are shown, too. */
export interface Description {
  /** The question itself, as a partner would put it. */
  readonly summary: Text;
  /** In place of the call's `purpose` argument, for a call that has none. */
  readonly purpose?: string;
  readonly risks: readonly Text[];
  readonly scope: Text;
  readonly previews: readonly Preview[];
}

export interface Question extends Description {
  readonly risk: 'low' | 'high';
  /** The agent's own words. */
  readonly purpose: string;
  /** The policy's file and line that make this possible. */
  readonly rule?: string;
  /** What answering `a` would grant, if that is on offer. */
  readonly grant?: Text;
}

/** A question's lines in one language, escaped, for a program to show. */
export const plainLines = ({ risk, summary, purpose, risks, scope, grant }: Question, language: Language) => ({
  risk,
  summary: visibleLine(summary[language]),
  purpose: visibleLine(purpose),
  risks: risks.map((each) => visibleLine(each[language])),
  scope: visibleLine(scope[language]),
  grant: grant && visibleLine(grant[language]),
});

export interface Answer {
  /** `grant` is a yes that also allows the like for the rest of the task. */
  readonly choice: 'yes' | 'grant' | 'no';
  /** For the agent, with a no. */
  readonly comment?: string;
}
