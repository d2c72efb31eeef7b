import { attempt } from '../../base/problem.ts';
import { readReceipt } from '../receipt.ts';
import type { Layer } from '../settings/file.ts';
import { tableAt } from '../settings/format.ts';
import { json } from '../settings/json.ts';
import type { Surroundings } from '../surroundings.ts';
import { type ClientDenial, commandMeaning, type Meaning, pathMeaning } from './denial.ts';

function meaningOf(tool: string, pattern: string, around: Surroundings): Meaning {
  // With rules after it that allow, this is a list of what may be done, and no denial.
  if (pattern === '*') return { kind: 'foreign' };
  if (tool === 'bash') return commandMeaning(pattern);
  // Its `*` crosses folders.
  const deep = pattern.replace(/^\*\//, '**/').replace(/(?<!\*\*)\/\*(?=[^/*])/g, '/**/*');
  return pathMeaning(tool === 'read' ? 'read' : 'write', deep, around);
}

/** Connecting puts a plain "deny" in place of the person's rules for a tool. The receipt still has them. */
function replacedRules(root: string): Layer[] {
  return Object.entries(readReceipt(root, 'opencode').receipt).flatMap(([name, steps]) =>
    steps.flatMap((step) => {
      const [key, tool] = step.path;
      if (step.did !== 'set' || key !== 'permission' || !step.before) return [];
      const data = attempt(() => json.parse(`{"permission":{${JSON.stringify(tool)}:${step.before}\n}}`));
      return data ? { name, data } : [];
    }),
  );
}

export function opencodeDenials(around: Surroundings, layers: readonly Layer[]): ClientDenial[] {
  return [...layers, ...replacedRules(around.root)].flatMap(({ name: file, data }) =>
    ['read', 'edit', 'bash'].flatMap((tool) =>
      Object.entries(tableAt(data, ['permission', tool]))
        .filter(([, action]) => action === 'deny')
        .map(([pattern]) => ({ ...meaningOf(tool, pattern, around), rule: `${tool}: ${pattern}`, file })),
    ),
  );
}
