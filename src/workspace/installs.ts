import { attempt } from '../base/problem.ts';
import { bytesOf, type Changeset, type Entry } from '../files/change.ts';
import { childOf, nameOf, parentOf } from '../files/paths.ts';
import { filesIn } from '../sandbox/persons.ts';
import { quoteWords } from '../shell/quote.ts';
import type { Files } from '../toolchains/row.ts';
import { TOOLCHAINS, toolchainsIn } from '../toolchains/table.ts';

const DEPENDENCY_KEYS = /dependencies$|^(overrides|resolutions|workspaces)$/i;
const REQUIREMENTS = /^requirements[\w.-]*\.txt$/;

const textOf = (entry: Entry | null | undefined) => new TextDecoder().decode(bytesOf(entry ?? null));

/** Picks a manifest's dependencies, as a change to a script needs no install. */
function dependenciesIn(manifest: Entry | null): string {
  const fields = attempt(() => Object.entries(JSON.parse(textOf(manifest)))) ?? [];
  return JSON.stringify(fields.filter(([key]) => DEPENDENCY_KEYS.test(key)));
}

interface FrozenInstall {
  readonly command: string;
  readonly isOutside?: boolean;
}

/** Finds the install that a changed file needs. A workspace's member is installed by the lock file above it. */
function installOf(files: Files, folder: string, file: string): FrozenInstall | undefined {
  for (const { row, project } of toolchainsIn(files, [folder])) {
    const { frozen, inFolder, isOutside } = row.install?.(project) ?? {};
    const { locks = [], manifests = [] } = row;
    if (frozen && locks.length === 0 && REQUIREMENTS.test(file)) return { command: `${frozen} ${file}` };
    if (!frozen || ![manifests[0], ...locks].includes(file) || !locks.some((lock) => files.has(childOf(folder, lock))))
      continue;
    const below = inFolder
      ? `${frozen} ${quoteWords([inFolder, `./${folder}`])}`
      : `${quoteWords(['cd', `./${folder}`])} && ${frozen}`;
    return { command: folder === '' ? frozen : below, isOutside };
  }
  return folder === '' ? undefined : installOf(files, parentOf(folder), file);
}

/**
 * Lists the command lines that bring the project's dependencies in step with these changes, and change nothing else.
 * `inProject` leaves out those that install into the person's home.
 */
export function installsFor(root: string, changes: Changeset, { inProject = false } = {}): string[] {
  const [changed, persons] = [new Map(changes.map(({ path, after }) => [path, after])), filesIn(root)];
  const files: Files = {
    has: (path) => (changed.has(path) ? Boolean(changed.get(path)) : persons.has(path)),
    read: (path) => (changed.has(path) ? textOf(changed.get(path)) : persons.read(path)),
  };
  const installs = changes.flatMap(({ path, before, after }) => {
    const [folder, file] = [parentOf(path), nameOf(path)];
    if (file !== 'package.json') {
      const isLock = REQUIREMENTS.test(path) || TOOLCHAINS.some(({ locks }) => locks?.includes(file));
      return (isLock && after && installOf(files, folder, file)) || [];
    }
    if (dependenciesIn(before) === dependenciesIn(after)) return [];
    return installOf(files, folder, file) ?? (folder === '' && after ? { command: 'npm install --no-save' } : []);
  });
  return [...new Set(installs.filter(({ isOutside }) => !(inProject && isOutside)).map(({ command }) => command))];
}
