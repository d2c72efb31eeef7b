// This file holds the public shapes. They name no library, so a program needs only these types.

export type Status = 'done' | 'pending' | 'declined' | 'expired' | 'denied' | 'failed';

/** Tells the caller how a call ended, or that it is pending. */
export interface Outcome {
  readonly status: Status;
  /** Holds the call's id, shared with its requests and its log rows. */
  readonly id: string;
  /** Tells a program why: `not_allowed`, `stale`, `already_declined`… */
  readonly code?: string;
  readonly exit_code?: number;
  readonly task_id?: string;
  readonly job_id?: string;
  /** Says whether that job still runs. */
  readonly running?: boolean;
  /** Tells the model what happened. */
  readonly text: string;
  /** Lists what could be done instead after a no, in words for the person. */
  readonly alternatives?: readonly string[];
  /** Holds MCP content blocks, such as an image. They stand in for `text` where a client can show them. */
  readonly content?: readonly Record<string, unknown>[];
  readonly structured?: Record<string, unknown>;
}

export const isError = ({ status }: Pick<Outcome, 'status'>) => status === 'denied' || status === 'failed';

export interface ToolDescription {
  readonly name: string;
  readonly description: string;
  /** Describes the arguments in JSON Schema. */
  readonly inputSchema: { type: 'object'; [keyword: string]: unknown };
  readonly readOnly: boolean;
}

export interface Progress {
  readonly progress: number;
  readonly total?: number;
  readonly message?: string;
}

export interface Check {
  readonly verdict: 'allow' | 'ask' | 'deny';
  readonly risk: 'low' | 'high';
  /** Names the rule as `file:line`. It is `null` where no line of the policy is the cause. */
  readonly rule: string | null;
  readonly reason: string;
  readonly code?: string;
}
