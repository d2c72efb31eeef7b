import type { Machine } from './machine.ts';
import type { Streams } from './terminal.ts';

/** `copy` is bubblewrap, which mounts the working copy at the project's own path. `srt` is sandbox-runtime. */
export type Backend = 'copy' | 'srt';

/**
 * A folder or file that a command sees at `target`. Both paths are absolute, and no target lies in another.
 * sandbox-runtime mounts nothing, so there a target outside the project must be the source itself.
 */
export interface Bind {
  readonly source: string;
  readonly target: string;
  readonly writable: boolean;
  /** Makes `source` a layer over the folder `lower`. `work` is an empty folder on the same disk. */
  readonly overlay?: { readonly lower: string; readonly work: string };
}

/** One command, and all that it may reach besides the project. Paths are real and absolute. */
export interface LaunchSpec {
  readonly root: string;
  /** Another path by which the person reaches the root, through a link. */
  readonly linkedRoot?: string;
  /** The working copy, and the dependency folders in it. */
  readonly files: string;
  readonly dependencies: readonly string[];
  /** A folder of the command's own that it cannot see. */
  readonly scratch: string;
  readonly stateFolder: string;
  readonly script: string;
  /** Shell lines that run in the sandbox before `script`. They may fail. */
  readonly setup: readonly string[];
  readonly cwd: string;
  readonly environment: Readonly<Record<string, string>>;
  readonly network: boolean;
  readonly machine: Machine;
  /** Mounted after the project. */
  readonly binds: readonly Bind[];
  /** Runs the rest of its arguments as user 0 of a user and network namespace, whose network the command then shares. */
  readonly enter?: readonly string[];
  /** Under sandbox-runtime: gives the command the runtime's proxy, and says whether it may make a connection. */
  readonly judge?: (host: string, port: number) => Promise<boolean>;
  /** Under sandbox-runtime: files of the project that name a folder, which the command finds at another path. */
  readonly moved?: readonly { readonly file: string; readonly from: string; readonly to: string }[];
  readonly streams?: Streams;
  readonly home: string;
  readonly tmp: string;
}
