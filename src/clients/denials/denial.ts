import { dirname, isAbsolute } from 'node:path';
import { patternSet } from '../../policy/patterns.ts';
import type { Surroundings } from '../surroundings.ts';

/**
 * What one of a client's rules denies. A `path` is a pattern for `deny_paths`, and a `command` one for `deny_commands`.
 * `foreign` is a rule that the policy has no words for. `moot` is about something that no tool of Duckgate reaches.
 */
export type Meaning =
  | { readonly kind: 'read' | 'write'; readonly path: string }
  | { readonly kind: 'command'; readonly command: string }
  | { readonly kind: 'foreign' | 'moot' };

/** A rule with which the person keeps a client's own tools from something. */
export type ClientDenial = Meaning & {
  /** As the person wrote it. */
  readonly rule: string;
  readonly file: string;
};

/** Nothing, if the pattern leads elsewhere. */
function fromRoot(absolute: string, root: string): string | undefined {
  const names = absolute.split('/').filter((name) => name && name !== '.');
  for (const folder of root.split('/').filter(Boolean)) {
    const [name] = names;
    if (name === undefined || name === '**') break;
    if (!patternSet('allow', [name]).covers(folder)) return undefined;
    names.shift();
  }
  return names[0] === '**' ? names.join('/') : `/${names.join('/') || '**'}`;
}

/** `pattern` is as in .gitignore, or absolute, or starts with `~/`. */
export function pathMeaning(kind: 'read' | 'write', pattern: string, { root, home }: Surroundings): Meaning {
  const expanded = pattern.replace(/^~(?=\/|$)/, () => home).replace(/^\.\.(?=\/)/, () => dirname(root));
  const path = isAbsolute(expanded) ? fromRoot(expanded, root) : expanded.replace(/^\.(\/|$)/, '') || '**';
  // A slash further on holds a pattern to the root already.
  return path === undefined ? { kind: 'moot' } : { kind, path: path.replace(/^\/(?=[^/]+\/.)/, '') };
}

/** A denied command covers further words in any case. */
export function commandMeaning(prefix: string): Meaning {
  const command = prefix.trim().replace(/\s*:?\*$/, '');
  return command ? { kind: 'command', command } : { kind: 'foreign' };
}
