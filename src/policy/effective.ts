import type { Permissions } from './permissions.ts';
import type { PolicyData } from './schema.ts';

/**
 * Says what a role may do right now. While the policy file has edits that nobody has accepted, two versions are in
 * force and both must agree: an edit narrows at once, and widens only when it is accepted.
 */
export class EffectivePolicy {
  /** Holds the accepted version, then the edited one if there is one. */
  readonly versions: readonly Permissions[];

  constructor(
    readonly accepted: Permissions,
    edited?: Permissions,
  ) {
    this.versions = edited ? [accepted, edited] : [accepted];
  }

  /** Returns the mode, the language, servers and how to ask. Only an accepted edit changes these. */
  get settings(): PolicyData {
    return this.accepted.policy.data;
  }

  get hasEdits(): boolean {
    return this.versions.length > 1;
  }

  /** Tests whether hooks run outside the sandbox. */
  get runsHooks(): boolean {
    return this.allAllow(({ hooks }) => hooks === 'run');
  }

  get skipsHooks(): boolean {
    return this.versions.some(({ hooks }) => hooks === 'skip');
  }

  /** Returns the policy that results from changing each version. */
  map(change: (permissions: Permissions) => Permissions): EffectivePolicy {
    const [, edited] = this.versions;
    return new EffectivePolicy(change(this.accepted), edited && change(edited));
  }

  allAllow(allows: (permissions: Permissions) => boolean): boolean {
    return this.versions.every(allows);
  }

  /** Returns what every version lists. */
  common<Item>(listed: (permissions: Permissions) => readonly Item[]): Item[] {
    const [first = [], ...others] = this.versions.map(listed);
    return [...new Set(first)].filter((item) => others.every((other) => other.includes(item)));
  }

  /** Returns the tightest of the versions' limits. */
  least(limit: (permissions: Permissions) => number): number {
    return Math.min(...this.versions.map(limit));
  }

  /** Tests whether `other` was made from the very same policy texts. */
  isSame({ versions }: EffectivePolicy): boolean {
    return versions.length === this.versions.length && versions.every((each, index) => each === this.versions[index]);
  }
}
