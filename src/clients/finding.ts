import { Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';

/** One result of `doctor`. `fail` is a way around the gate, or a gate that cannot work; `warn` is neither. */
export type Finding =
  { level: 'ok'; code: string; message: Text } | { level: 'warn' | 'fail'; code: string; message: Text; fix: Text };

export interface Advice {
  message: Text;
  fix: Text;
}

export const ok = (code: string, message: Text): Finding => ({ level: 'ok', code, message });
export const warn = (code: string, advice: Advice): Finding => ({ level: 'warn', code, ...advice });
export const fail = (code: string, advice: Advice): Finding => ({ level: 'fail', code, ...advice });

/** A check that meets a `Problem` has found it. Any other error is thrown on. */
export function failureOf(error: unknown, fix: Text): Finding {
  if (!(error instanceof Problem)) throw error;
  return fail(error.code, { message: error.text, fix });
}
