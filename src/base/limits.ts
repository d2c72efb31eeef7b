const MEGABYTE = 1024 * 1024;

/** Sets the most that the gate takes in or keeps of each thing. */
export const LIMITS = {
  fileBytes: 10 * MEGABYTE,
  // This leaves room for the largest file, however JSON escapes it.
  messageBytes: 60 * MEGABYTE,
  fileLines: 500_000,
  policyBytes: MEGABYTE,
  /** Limits a policy's keys and list items. */
  policyItems: 100_000,
  changesetFiles: 10_000,
  changesetBytes: 200 * MEGABYTE,
  replacements: 100_000,
  /** Limits the names in all of a policy's patterns, once braces and aliases are written out. */
  policyNames: 250_000,
  /** Limits the jobs of one server. */
  jobs: 8,
  /** Limits the different hosts and ports that one command may try. */
  destinations: 200,
  openRequests: 100,
  replyBytes: 30_000,
} as const;
