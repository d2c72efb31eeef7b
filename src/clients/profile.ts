import type { Text } from '../base/text.ts';
import type { ClientDenial } from './denials/denial.ts';
import type { Finding } from './finding.ts';
import type { ClientName } from './names.ts';
import type { Table } from './settings/format.ts';
import type { Setting } from './settings/merge.ts';
import type { Surroundings } from './surroundings.ts';

/** What a client's settings must arrange. */
export interface Wiring {
  /** The program and arguments that start the server. None, for a client that goes to `duckgate up`. */
  serve: string[] | undefined;
  /** The same for the hook. */
  hook: string[];
  /** The policy's `client_tools`: these stay on. */
  clientTools: readonly string[];
  /** The names of the variables that the policy needs the server to have. */
  variables: readonly string[];
}

/** A file that Duckgate shares with the person. */
export interface SharedFile {
  /** Relative to the project's root. */
  file: string;
  settings(wiring: Wiring, current: Table): Setting[];
  /** Where the file lists hooks, if the hook goes here. */
  hooks?: string[];
  /** Whether the client can read this text, where it is stricter than we are. */
  readable?(raw: string): boolean;
}

export interface OtherServer {
  server: string;
  file: string;
}

/** A place for the hook in the person's own settings. */
export interface UserHook {
  /** In the `userFolder`. */
  file: string;
  /** Where that file lists hooks. */
  hooks: string[];
  handler(command: string): Table;
  /** Whether the client, started in a subfolder, would miss the project's hook. */
  isNeeded(around: Surroundings): boolean;
}

/** All that Duckgate knows about setting up one client. */
export interface Profile {
  name: ClientName;
  title: string;
  /** Where the person keeps their own settings for it. */
  userFolder(around: Surroundings): string;
  /** The key under which the first of `files` lists MCP servers. */
  serversKey: string;
  files(root: string): [SharedFile, ...SharedFile[]];
  /** A file that is Duckgate's alone. */
  plugin?: { file: string; source(wiring: Wiring): string };
  /** What the person still has to do in the client. */
  nextStep: Text;
  userHook?: UserHook;
  /** Where the client would miss our settings, because of how the project lies in its git repository. */
  reach?(around: Surroundings): Finding[];
  /** What the person denies to the client's own tools, at any level of its settings. */
  denials(around: Surroundings): ClientDenial[];
  /** Looks through the client's other settings for what would undo ours. */
  inspect(around: Surroundings): { findings: Finding[]; servers: OtherServer[] };
}
