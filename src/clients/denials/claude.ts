import { dirname, join } from 'node:path';
import { listAt } from '../settings/format.ts';
import type { Surroundings } from '../surroundings.ts';
import { type ClientDenial, commandMeaning, type Meaning, pathMeaning } from './denial.ts';

const READING = ['Read', 'Grep', 'Glob'];
const WRITING = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'];

/** `//path` is absolute, and `/path` starts at `base`. A lone `name/**` holds at any depth. */
function spelledOut(pattern: string, base: string): string {
  if (pattern.startsWith('/')) return pattern.startsWith('//') ? pattern.slice(1) : base + pattern;
  return /^(?![.~]\/|\.\.\/|\*\*\/)[^/]+\/\*\*$/.test(pattern) ? `**/${pattern}` : pattern;
}

function meaningOf(rule: string, base: string, around: Surroundings): Meaning {
  const [, tool = '', specifier] = /^(\w+)\((.+)\)$/s.exec(rule) ?? [];
  if (specifier === undefined) return { kind: 'moot' };
  if (tool === 'Bash') return commandMeaning(specifier);
  const kind = READING.includes(tool) ? 'read' : WRITING.includes(tool) && 'write';
  return kind ? pathMeaning(kind, spelledOut(specifier, base), around) : { kind: 'moot' };
}

/** `files` are the settings of every level. */
export function claudeDenials(around: Surroundings, files: readonly string[]): ClientDenial[] {
  return files.flatMap((path) => {
    const { name: file, data } = around.read(path);
    const base = dirname(path) === join(around.root, '.claude') ? around.root : dirname(path);
    const rulesAt = (...keys: string[]) => listAt(data, keys).map(String);
    const ofSandbox = (key: string, kind: 'read' | 'write') =>
      rulesAt('sandbox', 'filesystem', key).map((pattern) => ({
        ...pathMeaning(kind, pattern, around),
        rule: `${key}: ${pattern}`,
        file,
      }));
    return [
      ...rulesAt('permissions', 'deny').map((rule) => ({ ...meaningOf(rule, base, around), rule, file })),
      ...ofSandbox('denyRead', 'read'),
      ...ofSandbox('denyWrite', 'write'),
    ];
  });
}
