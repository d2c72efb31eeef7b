import type { Policy } from './parse.ts';
import { type Permissions, permissionsOf, roleNames, stageIndex } from './permissions.ts';
import type { PolicyData } from './schema.ts';

export type Stage = NonNullable<PolicyData['stages']>[number];

/** Returns the same policy as it would be at another stage. Its rules keep their lines. */
export function atStage(policy: Policy, stage: string | undefined): Policy {
  return { ...policy, data: { ...policy.data, stage } };
}

/** Lists the worker's permissions at each stage, and every other role's. */
export function everyoneIn(policy: Policy): Permissions[] {
  const stages = policy.data.stages?.length ? policy.data.stages.map(({ name }) => atStage(policy, name)) : [policy];
  const others = roleNames(policy.data).filter((role) => role !== 'worker');
  return [
    ...stages.map((staged) => permissionsOf(staged, 'worker')),
    ...others.map((role) => permissionsOf(policy, role)),
  ];
}

type Conditions = NonNullable<Stage['unlock_when']>;

/** Picks the evidence of one kind that matters now: what the next stage asks for, and what was asked on the way. */
export function ratesInPlay<Kind extends 'tests' | 'ci'>(data: PolicyData, kind: Kind) {
  const rates = (data.stages ?? []).map((stage): Conditions[Kind] => stage.unlock_when?.[kind]);
  const position = stageIndex(data);
  // Nothing unlocks the first stage, and there is none to go back to from it.
  return { toGain: rates[position + 1], toKeep: rates.slice(1, position + 1).findLast(Boolean) };
}
