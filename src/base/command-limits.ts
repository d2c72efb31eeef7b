/** The most processes and threads of a command, where the policy sets no limit. */
export const DEFAULT_PROCESSES = 4096;
