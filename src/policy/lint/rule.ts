import type { Text } from '../../base/text.ts';
import type { Policy } from '../parse.ts';
import type { Permissions } from '../permissions.ts';
import type { ProtectedPlaces } from '../protected.ts';
import { allEntries } from '../schema.ts';

/** Holds what the rules know of the project. They do no I/O of their own. */
export interface ProjectFacts {
  readonly root: string;
  /** Lists the project's paths from the root, dependency folders aside. */
  readonly paths: readonly { readonly path: string; readonly isFolder: boolean; readonly ignored: boolean }[];
  /** Holds the scripts of the root's package.json. */
  readonly scripts: ReadonlyMap<string, string>;
  readonly protectedPlaces: ProtectedPlaces;
  /** Lists the places in the project that a path stands for: as it is spelled, and where its links lead. */
  locate(path: string): string[];
  /** Fills in `${VAR}`, where it is set. */
  expand(value: string): string;
}

interface Subject extends ProjectFacts {
  readonly policy: Policy;
  /** Holds the worker's permissions at each stage, and every other role's. */
  readonly everyone: readonly Permissions[];
}

/** Describes something that is valid, and probably not what its author meant. */
export interface Concern {
  readonly code: string;
  readonly line: number;
  readonly text: Text;
  /** Says that it opens a way around the gate, so it fails the lint. */
  readonly isError?: boolean;
}

export type LintRule = (subject: Subject) => Iterable<Concern>;

/** Lists every pattern that stands under one of `keys`, at the top or in an entry. */
export function patternsUnder(
  policy: Policy,
  keys: readonly string[],
): { pattern: string; key: string; line: number }[] {
  const owners = [{ at: [], entry: policy.data }, ...allEntries(policy.data)];
  return owners.flatMap(({ at, entry }) =>
    Object.entries(entry)
      .filter(([key, value]) => keys.includes(key) && Array.isArray(value))
      .flatMap(([key, patterns]) =>
        (patterns as string[]).map((pattern, index) => ({
          pattern,
          key,
          line: policy.ruleAt([...at, key, index]).line,
        })),
      ),
  );
}
