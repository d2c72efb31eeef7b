import type { Limits } from './object-pool.ts';
import type { HeadRef } from './real-repository.ts';

// This file says what a private repository is told, and what it gives back.

/** Says how a command finds its repository. Without binds, it gets none. */
export interface Mounts {
  /** Lists what to mount after the project. The only writable one is `.git`. */
  readonly binds: readonly { source: string; target: string; writable: boolean }[];
  readonly environment: Readonly<Record<string, string>>;
}

export interface GitWishes {
  readonly history: boolean;
  /** Lets the agent move `HEAD`. Otherwise only its index and its stash outlast a command. */
  readonly keepsCommits?: boolean;
  readonly hooks?: boolean;
}

/** Holds what a draft has on record of its repository. */
export interface Position {
  /** Says where the agent's own `HEAD` is. Without it, `HEAD` follows the person's. */
  readonly head?: HeadRef;
  /** Lists the latest real commits that it builds on. The draft's edits start from their files. */
  readonly bases: readonly string[];
  readonly merging?: string;
  /** Rises when the gate changes `head`, as a landing does. The repository is then put there. */
  readonly moves: number;
  /** Rises when the person drops a change. The index is then reset, as it may hold that. */
  readonly drops?: number;
  /** Holds the subject of each stash. */
  readonly stashes: readonly string[];
  /** Lists the tags that the agent has made, and its other branches with commits of their own. These do not land. */
  readonly otherRefs: readonly string[];
  /** Lists the real commits that the agent's commits and stashes build on. */
  readonly anchors: readonly string[];
}

export interface GitSettings {
  /** Runs a script in the sandbox, and gives what it printed. Throws unless it succeeds. */
  confined(script: string, mounts: Mounts): Promise<Buffer>;
  /** Is false where the sandbox mounts nothing: commands find objects at their own paths, and `.git` in the root. */
  readonly mounts?: boolean;
  readonly limits?: Partial<Limits>;
  /** Gives a draft's repository a folder of its own, where it outlasts its server. */
  readonly draft?: { readonly folder: string; position(): Position };
}

/** Records what the gate last gave the repository. Whatever differs from this is the agent's doing. */
export interface Given {
  readonly head: HeadRef;
  readonly refs: Readonly<Record<string, string>>;
  readonly moves: number;
  readonly drops?: number;
  /** Names what its commands were allowed to see. */
  readonly rules: string;
  /** Says that the agent had staged something for a commit, which a later server may be unable to read. */
  readonly hasStaged?: boolean;
}
