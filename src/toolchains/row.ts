import { posix } from 'node:path';
import { attempt } from '../base/problem.ts';

/** Reads a project's files, by their paths from the root. `read` gives '' for one that is missing. */
export interface Files {
  has(path: string): boolean;
  read(path: string): string;
}

/** Shows a project as one toolchain sees it. `folders` hold its manifests, and the root is ''. */
export interface Project extends Files {
  readonly folders: readonly string[];
  /** Lists all that git does not ignore. Only `init` lists them. */
  readonly files?: readonly string[];
}

/** Says how a project is tested and built. Commands are given without their final `*`. */
export interface Commands {
  readonly title: string;
  /** Runs the whole test suite from the root. */
  readonly suite?: string;
  readonly tests: readonly string[];
  /** Lists linters, type checkers, formatters and builds. */
  readonly checks: readonly string[];
  /** Lists the folders of a package that a build may fill. */
  readonly outputs: readonly string[];
}

export interface Install {
  /** Matches the commands that change dependencies. */
  readonly commands: readonly string[];
  /** Names the manifests that they may change, if those are not the row's first. */
  readonly writes?: readonly string[];
  /** Matches what they fill, beside each manifest and at the root alone. */
  readonly fills?: readonly string[];
  readonly fillsAtRoot?: readonly string[];
  /** Matches the folders that the project declares as its workspace. */
  readonly members?: readonly string[];
  /** Installs just what the lock file says, and changes no other file. */
  readonly frozen?: string;
  /** Names the option that points it at a package below the root. */
  readonly inFolder?: string;
  /** Says that it installs into the person's home, so only they can bring that in step. */
  readonly isOutside?: boolean;
}

/**
 * Says where something of the person's may be, the likeliest last. `$NAME` is a variable of theirs, or else a key of
 * the row's settings. Commands find it at the first `~/` path of their own `HOME`.
 */
export interface Place {
  readonly at: readonly string[];
  /** Stands in for the `~/` paths on macOS. */
  readonly onMac?: string;
}

interface Folder extends Place {
  /** Lists variables that name it to commands, each with the way from it to what they name. */
  readonly tells?: Readonly<Record<string, '.' | '..'>>;
}

/**
 * Describes a folder that commands may write, while the person's stays. Without an overlay they get either theirs,
 * read-only, or an empty one: `downloads` are fetched again, an `environment` is not, and `locked` must be writable.
 */
export interface Cache extends Folder {
  readonly kind: 'downloads' | 'environment' | 'locked';
  /** Lists project files that may name another place for it. The first holds its path once something is installed. */
  readonly recorded?: readonly (readonly [file: string, path: RegExp])[];
}

/** Describes a settings file. Commands get a copy with only the keys in `keep`, and no login in any address. */
export interface Settings extends Place {
  readonly keep: RegExp;
  /** Adds to the copy what a confined command needs. */
  amend?(text: string, way: { readonly isOffline: boolean; readonly proxy?: URL }): string;
}

/** Finds lines of a project's file that name a registry. A `main` one replaces the person's. */
export interface Source {
  readonly file: string;
  readonly line: RegExp;
  readonly main?: true;
}

/** Describes a command that prints the registry: the one where no setting names any, or with `always` in any case. */
export interface Query {
  readonly argv: readonly string[];
  readonly part?: RegExp;
  readonly always?: true;
}

/** Holds all that Duckgate knows of one toolchain. */
export interface Toolchain {
  /** Lists its own name first, then other programs of it. */
  readonly programs: readonly [string, ...string[]];
  /** Names the files by which a project is known to use it. Of rows that share them, the first `isChosen` is used. */
  readonly manifests?: readonly string[];
  isChosen?(project: Project): boolean;
  /** Names its lock files. The first is written even where there is none yet. */
  readonly locks?: readonly string[];
  /** Says that each package has a lock file, and not only the workspace's root. */
  readonly locksEach?: true;
  commands?(project: Project): Commands | undefined;
  install?(project: Project): Install;
  readonly sources?: readonly Source[];
  queries?(project: Project): readonly Query[];
  /** Lists folders that every command sees, read-only. */
  readonly shown?: readonly Folder[];
  readonly caches?: readonly Cache[];
  readonly settings?: readonly Settings[];
  /** Says that it ties each cached file to its mirror's address, so it needs that whole even when out of reach. */
  readonly tiesCacheToMirror?: true;
  /** Names variables of the person's that are passed on, like its settings. */
  readonly passed?: readonly string[];
  /** Turns update checks and offline retries off. With `isOpen`, the command may reach its registry. */
  variables?(state: { isOffline: boolean; isOpen: boolean; project: Files }): Record<string, string | false>;
  /** Matches what it prints when it needs a download, and does not try the network. */
  readonly lacksDownload?: RegExp;
}

export const words = (list: string) => list.split(/\s+/);

/** Makes patterns for a program's subcommands, which are separated by commas. */
export const verbs = (program: string, list: string) => list.split(', ').map((verb) => `${program} ${verb} *`);

export const holding = (project: Files, folders: readonly string[], names: readonly string[]) =>
  folders.filter((folder) => names.some((name) => project.has(posix.join(folder, name))));

export const hasAny = (project: Project, names: readonly string[]) =>
  holding(project, project.folders, names).length > 0;

/** Reads a manifest's keys, or none if it is missing or broken. */
export const readJson = (project: Files, path: string): Record<string, unknown> => ({
  ...attempt(() => JSON.parse(project.read(path))),
});

/** Lists the `members` of a TOML manifest's workspace. */
export const membersIn = (manifest: string) =>
  /^\[(?:tool\.uv\.)?workspace\][^[]*^members *= *(\[[^\]]*)/m
    .exec(manifest)?.[1]
    ?.match(/(?<=["'])[^"',\s]+(?=["'])/g) ?? [];

export const fromRoot = ({ folders }: Project, suite: string) => (folders.includes('') ? suite : undefined);
