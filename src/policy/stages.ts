import type { Policy } from './parse.ts';
import type { PolicyData } from './schema.ts';

export type Stage = NonNullable<PolicyData['stages']>[number];

/** The same policy as it would be at another stage. Its rules keep their lines. */
export function atStage(policy: Policy, stage: string | undefined): Policy {
  return { ...policy, data: { ...policy.data, stage } };
}
