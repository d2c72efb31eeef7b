import { totalmem } from 'node:os';

// What a command may use where the policy sets no limit.

export const DEFAULT_PROCESSES = 4096;
export const DEFAULT_MEMORY_BYTES = Math.floor(totalmem() * 0.75);
