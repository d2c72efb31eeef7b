// The public shapes. They name no library, so a program needs only these types.

export type Status = 'done' | 'pending' | 'declined' | 'expired' | 'denied' | 'failed';

export interface Outcome {
  readonly status: Status;
  /** The call's id, shared with its requests and its log rows. */
  readonly id: string;
  /** Why, for a program: `not_allowed`, `stale`, `already_declined`… */
  readonly code?: string;
  readonly exit_code?: number;
  readonly task_id?: string;
  readonly job_id?: string;
  /** Whether that job still runs. */
  readonly running?: boolean;
  /** For the model. */
  readonly text: string;
  /** After a no: what could be done instead, in words for the person. */
  readonly alternatives?: readonly string[];
  /** MCP content blocks, such as an image. They stand in for `text` where a client can show them. */
  readonly content?: readonly Record<string, unknown>[];
  readonly structured?: Record<string, unknown>;
}

export const isError = ({ status }: Pick<Outcome, 'status'>) => status === 'denied' || status === 'failed';

export interface ToolDescription {
  readonly name: string;
  readonly description: string;
  /** JSON Schema. */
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
  /** `file:line`, or `null` where no line of the policy is the cause. */
  readonly rule: string | null;
  readonly reason: string;
  readonly code?: string;
}
