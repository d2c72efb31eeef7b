import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { languageNamedIn, localeLanguage } from '../base/locale.ts';
import { attempt, Problem } from '../base/problem.ts';
import { remembered } from '../base/remembered.ts';
import type { Language } from '../base/text.ts';
import { realOrNothing, relativeTo, resolvePlace, statOrNothing } from '../files/paths.ts';
import { policyUnaccepted } from '../messages/accepting.ts';
import { InvalidPolicy, type Policy } from '../policy/parse.ts';
import { PROTECTED_NAMES, type ProtectedPlaces } from '../policy/protected.ts';
import { acceptedSource } from '../store/policies.ts';
import { Store } from '../store/store.ts';
import { IgnoredPaths } from '../working-copy/ignored.ts';
import { ownCode } from './installation.ts';
import { locate } from './location.ts';
import { PolicyFile } from './policy-file.ts';
import { adoptAcceptance } from './shared-acceptance.ts';

export interface ProjectOptions {
  /** Names the project. The default is the nearest folder upward that holds `duckgate.yaml`. */
  readonly root?: string;
  readonly policy?: string;
  readonly lang?: Language;
  /** Accepts the file as it is now, for this process only. */
  readonly trustPolicy?: boolean;
}

export interface PoliciesInForce {
  readonly accepted: Policy;
  /** Holds the policy in the file, while that differs from the accepted one. */
  readonly edited?: Policy;
}

const meaningOf = remembered((policy: Policy) => JSON.stringify(policy.data));

/** Compares two policies, comments and layout aside. */
export const sameMeaning = (a: Policy, b: Policy) => a === b || meaningOf(a) === meaningOf(b);

/** Returns the symlinks directly in a folder of the project. */
function linksIn(root: string, folder: string): string[] {
  if (statOrNothing(join(root, folder))?.isFile()) return [];
  // There may be no folder, or one that this user's programs cannot read either.
  const entries = attempt(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => `${folder}/${name}`);
}

/** Holds one project: where it is, its policy, and its records. */
export class Project {
  readonly root: string;
  readonly linkedRoot: string | undefined;
  readonly policyFile: PolicyFile;
  readonly store: Store;
  readonly ignored: IgnoredPaths;
  private readonly locale = localeLanguage();
  private trusted: Policy | undefined;
  private stored: Policy | undefined;
  private statePlaces: string[] | undefined;
  private ownPlaces: string[] | undefined;

  constructor(private readonly options: ProjectOptions = {}) {
    const { root, linkedRoot, policyFile, stateFolder } = locate(options);
    this.root = root;
    this.linkedRoot = linkedRoot;
    this.policyFile = new PolicyFile(policyFile, root);
    this.store = new Store(stateFolder);
    this.ignored = new IgnoredPaths(root, stateFolder);
    const atStart = options.trustPolicy ? this.policyFile.read().policy : undefined;
    if (!(atStart instanceof InvalidPolicy)) this.trusted = atStart;
  }

  /** Returns the policy that a person accepted, whatever the file says now. */
  accepted(written = this.policyFile.read().policy): Policy | undefined {
    const current = written instanceof InvalidPolicy ? undefined : written;
    if (current && this.trusted && sameMeaning(current, this.trusted)) return current;
    const own = acceptedSource(this.store, this.policyFile.path);
    const isAdopted =
      current && current.source !== own && adoptAcceptance(this.root, this.store, this.policyFile.path, current);
    const source = isAdopted ? current.source : own;
    if (source === undefined) return this.trusted;
    if (source !== this.stored?.source) {
      this.stored = source === current?.source ? current : this.policyFile.parse(source);
    }
    if (!current || !sameMeaning(current, this.stored)) return this.trusted ?? this.stored;
    // A person has accepted the file since this process trusted an earlier one.
    this.trusted = undefined;
    return current;
  }

  /** Throws a `Problem` that says why nothing is allowed, if nothing is. */
  policies(): PoliciesInForce {
    const written = this.policyFile.valid();
    const accepted = this.accepted(written);
    if (!accepted) throw new Problem('policy_unaccepted', policyUnaccepted(written.file));
    return accepted === written ? { accepted } : { accepted, edited: written };
  }

  /** Picks the language of messages. It never throws, as it is needed most when something else has gone wrong. */
  language(): Language {
    if (this.options.lang) return this.options.lang;
    const { policy, decoded } = this.policyFile.read();
    const known = this.trusted ?? this.stored;
    if (known) return known.data.language ?? this.locale;
    if (!(policy instanceof InvalidPolicy)) return policy.data.language ?? this.locale;
    return languageNamedIn(decoded?.text ?? '') ?? this.locale;
  }

  /** Picks the language for a caller that has the policy at hand already. */
  languageOf(accepted: Policy): Language {
    return this.options.lang ?? accepted.data.language ?? this.locale;
  }

  protectedPlaces(): ProtectedPlaces {
    const inProject = (paths: readonly (string | undefined)[]) =>
      paths.flatMap((path) => (path === undefined ? [] : (relativeTo(this.root, path) ?? [])));
    const { folder } = this.store;
    // The folder above holds the records of other projects.
    this.statePlaces ??= [join(folder, '..'), folder].flatMap((path) => resolvePlace(this.root, path).real || []);
    let unwritable: string[] | undefined;
    const findUnwritable = () => {
      this.ownPlaces ??= inProject(ownCode());
      // A protected name can be a symlink, or hold some; then what they point to is what takes effect.
      const links = PROTECTED_NAMES.filter((name) => statOrNothing(join(this.root, name.split('/')[0] ?? ''))).flatMap(
        (name) => [name, ...linksIn(this.root, name)],
      );
      return [
        ...this.ownPlaces,
        ...inProject([this.policyFile.path, realOrNothing(this.policyFile.path)]),
        ...links.flatMap((name) => resolvePlace(this.root, name).real || []),
      ];
    };
    return {
      unreadable: this.statePlaces,
      // Most calls only read, so this is worked out when it is first needed.
      get unwritable() {
        unwritable ??= findUnwritable();
        return unwritable;
      },
    };
  }

  close(): void {
    this.store.close();
  }
}
