import type { CommandEffect } from '../../policy/effects.ts';
import type { SandboxPlan } from '../../sandbox/plan.ts';
import type { Evidence } from './evidence.ts';

/** Holds all that `perform` needs to run one command. */
export interface CommandPlan {
  readonly effect: CommandEffect;
  readonly sandbox: SandboxPlan;
  readonly evidence: Evidence;
  /** Says that a connection to an install rule's host raises the question about it. */
  readonly mayAsk: boolean;
  /** Says that it follows a landing. Only what it does to dependency folders is kept. */
  readonly onlyDependencies?: boolean;
}
