import type { Stats } from 'node:fs';
import type { Changeset, Entry, Update } from '../files/change.ts';
import type { Listed } from '../files/listing.ts';
import type { ResolveOptions } from '../files/paths.ts';
import type { OnHit, Search } from '../files/search.ts';
import type { Tree } from '../files/tree.ts';
import type { Repository } from '../git/repository.ts';
import type { CommandTerms } from '../policy/command-terms.ts';
import type { Place } from '../policy/effects.ts';
import type { SandboxPlan } from '../sandbox/plan.ts';
import type { SandboxProbe } from '../sandbox/probe.ts';
import type { RequestableFolder } from '../sandbox/requestable.ts';
import type { Marks } from '../store/drafts.ts';
import type { FinishedCommand, PlannedCommand } from '../working-copy/commands.ts';
import type { Touches } from '../working-copy/sort.ts';
import type { WorkingCopy } from '../working-copy/working-copy.ts';

/** Shows the project as tools see it; they never touch its root themselves. Paths are real ones, from the root. */
export interface WorkspaceReader {
  /** Holds the id of the draft that it is. The live project has none. */
  readonly draft?: string;
  /** Shows the files as the agent sees it, with what its commands have left in their working copy on top. */
  readonly tree: Tree;
  /** Shows the files without the working copy. Changes are applied to this. */
  readonly beneath: Tree;
  /** Returns the working copy. There is none before the first command. */
  copy(): WorkingCopy | undefined;
  /** Asks git about paths that no effect named. Returns whether one has turned out to be ignored, and must be judged again. */
  learnIgnored(paths: readonly string[]): Promise<boolean>;
  ownership(path: string): Place['own'];
  /** Makes changes to `tree` into changes to `beneath`, and gives the touches that they replace. */
  takeOver(changes: Changeset): { changes: Changeset; touches: Touches };
  /** Finds where a path, as an agent spelled it, really leads. */
  resolve(path: string, options?: ResolveOptions): Place;
  /** Respells an absolute path from the root, or `null` if it is not one inside the project. */
  relative(path: string): string | null;
  stat(path: string): Stats | undefined;
  /** Reads what stands at a path. Errors call it `label`. */
  read(path: string, label?: string): Entry | null;
  namesIn(folder: string): string[];
  list(folder: string, depth: number, visible: (item: Listed) => boolean): Iterable<Listed>;
  search(search: Search, signal: AbortSignal, take: OnHit): Promise<void>;
  /** Lists the ignored paths in `folder`, if git can name them. A folder ends in `/`. */
  skippedBySearch(folder: string): Promise<string[] | undefined>;
  /** Throws `stale` unless every path of `beneath` is as these changes found it. */
  checkFresh(changes: Changeset): void;
  /** Hashes all that git does not ignore, apart from Duckgate's own files. */
  fingerprint(): Promise<string>;
  repository(): Promise<Repository>;
  /** Picks those of `paths` whose content git could not bring back. */
  uncommitted(paths: readonly string[]): Promise<Set<string>>;
  findSandbox(): Promise<SandboxProbe>;
  /** Looks up a folder of the machine, if an agent may ask to see it. */
  requestableFolder(path: string): RequestableFolder | undefined;
  /** Throws `no_sandbox` if the back end cannot give what the terms ask for. */
  planCommand(
    start: Pick<SandboxPlan, 'backend' | 'script' | 'cwd' | 'background' | 'online'>,
    terms: CommandTerms,
  ): Promise<SandboxPlan>;
}

export interface Applier {
  /** Holds the call's id. */
  readonly id: string;
  readonly task: string;
  readonly role: string;
  /** Says how each change came about, by path. */
  readonly marks?: ReadonlyMap<string, Marks>;
  /** Lists the paths of a draft that go back to `HEAD`, each with its new base and the person's version. */
  readonly reverts?: ReadonlyMap<string, { readonly before: Entry | null; readonly reverted: Entry | null }>;
  /** Says what commands left at those paths of the working copy. */
  readonly touches?: Touches;
  /** Runs in the transaction that marks the update complete. */
  complete?(): void;
}

/** Gives one call its turn at changing the files. */
export interface WriteTurn {
  /** Returns the names of any saves of the person's that had to be set aside. */
  apply(by: Applier, update: Update): Promise<string[]>;
  /** Ends the turn. It may be called more than once. */
  release(): void;
}

/** Lets the gate change the project or a draft, and run commands in it. */
export interface Workspace extends WorkspaceReader {
  /** Returns once no update is half applied, and it shows what other processes have done. */
  catchUp(signal?: AbortSignal): Promise<void>;
  takeTurn(signal: AbortSignal): Promise<WriteTurn>;
  /** Runs a command. What a confined one wrote is only offered, for `apply`; an unconfined one gives just its code. */
  run(command: PlannedCommand): Promise<FinishedCommand | number>;
  /** Tests whether closing it would end a command, or lose a stash. */
  isBusy(): boolean;
  /** Lets go of its working copy. */
  close(): Promise<void>;
}
