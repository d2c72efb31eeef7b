import { attempt } from '../base/problem.ts';
import { bytesOf, type Changeset, type Entry } from '../files/change.ts';
import { childOf, nameOf, parentOf, statOrNothing } from '../files/paths.ts';
import { quoteWords } from '../shell/quote.ts';
import { MANAGERS } from '../toolchains/managers.ts';

const DEPENDENCY_KEYS = /dependencies$|^(overrides|resolutions|workspaces)$/i;

/** A change to a script needs no install. */
function dependenciesIn(manifest: Entry | null): string {
  const fields = attempt(() => Object.entries(JSON.parse(new TextDecoder().decode(bytesOf(manifest))))) ?? [];
  return JSON.stringify(fields.filter(([key]) => DEPENDENCY_KEYS.test(key)));
}

/** The command lines that bring the project's dependency folders in step with these changes, and change nothing else. */
export function installsFor(root: string, changes: Changeset): string[] {
  const changed = new Map(changes.map(({ path, after }) => [path, after]));
  const has = (path: string) => Boolean(changed.has(path) ? changed.get(path) : statOrNothing(`${root}/${path}`));

  /** A workspace's member is installed by the lock file above it. */
  function installOf(folder: string, file: string): string | undefined {
    for (const { manifest, locks, frozen, inFolder } of Object.values(MANAGERS)) {
      if (!frozen || ![manifest, ...locks].includes(file) || !locks.some((lock) => has(childOf(folder, lock))))
        continue;
      if (folder === '') return frozen;
      return inFolder
        ? `${frozen} ${quoteWords([inFolder, `./${folder}`])}`
        : `${quoteWords(['cd', `./${folder}`])} && ${frozen}`;
    }
    return folder === '' ? undefined : installOf(parentOf(folder), file);
  }

  const commands = changes.flatMap(({ path, before, after }) => {
    const [folder, file] = [parentOf(path), nameOf(path)];
    if (/^requirements[\w.-]*\.txt$/.test(path) && after && has('.venv')) return `.venv/bin/pip install -r ${path}`;
    if (file !== 'package.json')
      return (
        (Object.values(MANAGERS).some(({ locks }) => locks.includes(file)) && after && installOf(folder, file)) || []
      );
    if (dependenciesIn(before) === dependenciesIn(after)) return [];
    return installOf(folder, file) ?? (folder === '' && after ? 'npm install --no-save' : []);
  });
  return [...new Set(commands)];
}
