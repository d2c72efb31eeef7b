const MEGABYTE = 1024 * 1024;

export const LIMITS = {
  fileBytes: 10 * MEGABYTE,
  // Room for the largest file, however JSON escapes it.
  messageBytes: 60 * MEGABYTE,
  fileLines: 500_000,
  policyBytes: MEGABYTE,
  /** Keys and list items. */
  policyItems: 100_000,
  changesetFiles: 10_000,
  changesetBytes: 200 * MEGABYTE,
  replacements: 100_000,
  /** Names in all of a policy's patterns, once braces and aliases are written out. */
  policyNames: 250_000,
  /** Of one server. */
  jobs: 8,
  /** Different hosts and ports that one command may try. */
  destinations: 200,
  openRequests: 100,
  replyBytes: 30_000,
} as const;
