/** Limits a command's processes and threads, where the policy sets no limit. */
export const DEFAULT_PROCESSES = 4096;
