import { realOrNothing, relativeTo } from '../files/paths.ts';
import { expand, namesOf } from '../policy/patterns.ts';
import { allEntries, type PolicyData } from '../policy/schema.ts';

/** Spells `pattern` from the root, if it leads into the project as an absolute path, through symlinks or not. */
function fromRoot(pattern: string, root: string): string[] {
  const names = pattern.startsWith('/') ? namesOf('allow', pattern) : [];
  for (let depth = 1; depth <= names.length; depth++) {
    const real = realOrNothing(`/${names.slice(0, depth).join('/')}`);
    if (real === undefined) break;
    const inside = relativeTo(root, real) ?? undefined;
    if (inside === undefined) continue;
    const path = [inside, ...names.slice(depth)].filter(Boolean).join('/');
    // In a project at /app, `/app/**` means its folder `app`. Nobody writes it to deny the whole project.
    return /^[*/]*$/.test(path) ? [] : [`/${path}`];
  }
  return [];
}

/** Makes denials hold both ways: a leading slash means the project's root, but people also paste absolute paths. */
export function denialsFromRoot(data: PolicyData, root: string): Map<string, string[]> {
  const owners = [data, ...allEntries(data).map(({ entry }) => entry)];
  const patterns = new Set(owners.flatMap((owner) => ('deny_paths' in owner && owner.deny_paths) || []));
  const found = new Map<string, string[]>();
  for (const pattern of patterns) {
    // The root's own name may hold braces, so the pattern is tried as it is first.
    const asWritten = fromRoot(pattern, root);
    const spellings = asWritten.length > 0 ? asWritten : expand(pattern).flatMap((form) => fromRoot(form, root));
    if (spellings.length > 0) found.set(pattern, spellings);
  }
  return found;
}
