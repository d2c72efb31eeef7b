import type { Machine } from './machine.ts';
import type { Streams } from './terminal.ts';

/** Names a sandbox. `copy` is bubblewrap, which mounts the copy at the project's path; `srt` is sandbox-runtime. */
export type Backend = 'copy' | 'srt';

/**
 * Shows a command a folder or file at `target`. Both paths are absolute, and no target lies in another. sandbox-runtime
 * mounts nothing, so there a target outside the project must be the source itself.
 */
export interface Bind {
  readonly source: string;
  readonly target: string;
  readonly writable: boolean;
  /** Makes `source` a layer over the folder `lower`. `work` is an empty folder on the same disk. */
  readonly overlay?: { readonly lower: string; readonly work: string };
}

/** Describes one command, and all that it may reach besides the project. Paths are real and absolute. */
export interface LaunchSpec {
  readonly root: string;
  /** Names another path by which the person reaches the root, through a link. */
  readonly linkedRoot?: string;
  /** Names the working copy, and the dependency folders in it. */
  readonly files: string;
  readonly dependencies: readonly string[];
  /** Names a folder of the command's own that it cannot see. */
  readonly scratch: string;
  readonly stateFolder: string;
  readonly script: string;
  /** Lists shell lines that run in the sandbox before `script`. They may fail. */
  readonly setup: readonly string[];
  readonly cwd: string;
  readonly environment: Readonly<Record<string, string>>;
  readonly network: boolean;
  readonly machine: Machine;
  /** Lists what is mounted after the project. */
  readonly binds: readonly Bind[];
  /** Runs the rest of its arguments as user 0 of a user and network namespace, whose network the command then shares. */
  readonly enter?: readonly string[];
  /** Gives the command sandbox-runtime's proxy, and says whether it may make a connection. */
  readonly judge?: (host: string, port: number) => Promise<boolean>;
  /** Lists files that name a folder which, under sandbox-runtime, the command finds at another path. */
  readonly moved?: readonly { readonly file: string; readonly from: string; readonly to: string }[];
  readonly streams?: Streams;
  readonly home: string;
  readonly tmp: string;
}
