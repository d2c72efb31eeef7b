import { Problem } from '../base/problem.ts';
import { visibleLine } from '../base/visible.ts';
import { checkPattern } from '../policy/patterns.ts';

export type FirstStage = 'observe' | 'edit' | 'ship';

export const PRESETS = ['careful', 'daily'] as const;
export type Preset = (typeof PRESETS)[number];

/** Whether a name found in the project means just itself as a pattern. A folder called `*` must not allow them all. */
export function isPlainName(path: string): boolean {
  if (/[*?[\]{}\uFFFD]/.test(path) || visibleLine(path) !== path) return false;
  try {
    checkPattern(path);
    return true;
  } catch (error) {
    if (error instanceof Problem) return false;
    throw error;
  }
}
