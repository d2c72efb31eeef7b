import type { Code } from './codes.ts';
import type { Text } from './text.ts';

/** Reports an error that we expected. Its text names the cause and the next step; `code` is for programs. */
export class Problem extends Error {
  constructor(
    readonly code: Code,
    readonly text: Text,
    options?: ErrorOptions,
  ) {
    super(text.en, options);
  }
}

export const problem = (code: Code, en: string, ja: string) => new Problem(code, { en, ja });

/** Returns the `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns nothing if `work` throws. Use it only where that allows nothing, as in what is described or cleared up. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
