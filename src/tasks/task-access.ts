import { joinAccess, withAccess } from '../policy/access.ts';
import { EffectivePolicy } from '../policy/effective.ts';
import type { Policy } from '../policy/parse.ts';
import { permissionsOf } from '../policy/permissions.ts';
import type { GivenAccess } from '../store/access.ts';

/** Joins a role's policy with the access that its tasks were given. */
export class TaskAccess {
  /** Gives the same object for the same policy and access: that is how a plan is known to be still fit. */
  private readonly widened = new WeakMap<Policy, { key: string; policy: Policy }>();

  constructor(private readonly role: string) {}

  policy(accepted: Policy, edited: Policy | undefined, givenNow: () => readonly GivenAccess[]): EffectivePolicy {
    const { role } = this;
    const given = accepted.data.may_request ? givenNow() : [];
    const ours = given.filter((each) => each.role === role).map(({ access }) => access);
    const key = JSON.stringify(ours);
    const widen = (policy: Policy) => {
      if (ours.length === 0) return permissionsOf(policy, role);
      const known = this.widened.get(policy);
      const wider = known?.key === key ? known.policy : withAccess(policy, role, joinAccess(ours));
      this.widened.set(policy, { key, policy: wider });
      return permissionsOf(wider, role);
    };
    return new EffectivePolicy(widen(accepted), edited && widen(edited));
  }
}
