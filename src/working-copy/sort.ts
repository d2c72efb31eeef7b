import { attempt } from '../base/problem.ts';
import { bytesOf } from '../files/change.ts';
import { statsInside } from '../files/freshness.ts';
import { childOf, foldersAbove, isInside, nameOf, parentOf } from '../files/paths.ts';
import { outermost } from '../files/walk.ts';
import { IgnoreRules } from '../git/ignore-rules.ts';
import { dependencyFolderOf } from '../policy/names.ts';
import type { Touch } from './ledger.ts';
import { canCopy, isGit } from './view.ts';
import type { WorkingCopy } from './working-copy.ts';

export type Touches = Map<string, Touch>;

/** Finds what is ignored whatever git says: dependencies, Python's caches, and stand-ins for a real `.git`. */
function fixtureOf({ ledger }: WorkingCopy, path: string): string | undefined {
  const isFixture = (at: string) =>
    nameOf(at) === '__pycache__' || (isGit(nameOf(at)) && ledger.placed.get(at) !== undefined);
  return dependencyFolderOf(path) ?? outermost(path, isFixture);
}

/** Picks those of the paths that the person's ignore rules match, and those that the copy's do. */
async function matchedByRules(copy: WorkingCopy, touches: Touches, isDrafted: (path: string) => boolean) {
  const { root, view, ledger } = copy;
  const spelled = (path: string) => (touches.get(path)?.stats?.isDirectory() ? `${path}/` : path);
  // git refuses to answer for a path beyond a link, so the link answers for all that replaced it.
  const forPerson = (path: string) =>
    outermost(path, (at) => statsInside({ root }, at)?.isSymbolicLink() === true) ?? spelled(path);
  const paths = [...touches.keys()];
  const ruleFiles = [...new Set(['', ...paths.flatMap(foldersAbove)])].map((folder) => childOf(folder, '.gitignore'));
  const rulesIn = (file: string) => {
    const bytes = bytesOf(attempt(() => copy.read(file)));
    return bytes ? [[parentOf(file), bytes] as const] : [];
  };
  const hasOwnRules = ruleFiles.some((file) => ledger.touched.get(file) || isDrafted(file));
  const [persons, copys] = await Promise.all([
    view.ignored.rules.matching(paths.map(forPerson)),
    hasOwnRules
      ? IgnoreRules.matchingUnder(root, new Map(ruleFiles.flatMap(rulesIn)), paths.map(spelled))
      : new Set<string>(),
  ]);
  return {
    byPerson: new Set(paths.filter((path) => persons.has(forPerson(path)))),
    byCopy: new Set(paths.filter((path) => copys.has(spelled(path)))),
  };
}

/**
 * Notes on each touch whether it is ignored. A file of the person's is as their git has it, and a new one is ignored
 * by either side's rules. Returns the removed files that git tracked in spite of a rule.
 */
export async function markIgnored(copy: WorkingCopy, touches: Touches, isDrafted: (path: string) => boolean) {
  const { view, ledger } = copy;
  const doubtful: Touches = new Map();
  let tracked: Set<string> | undefined;
  for (const [path, touch] of touches) {
    const isPersons = ledger.placed.get(path) !== undefined;
    touch.ignoredAt = touch.stats && !canCopy(touch.stats) ? path : view.ignored.at(path);
    const fixture = touch.ignoredAt ? undefined : fixtureOf(copy, path);
    if (fixture && isPersons) tracked ??= await view.ignored.rules.trackedWithFolders();
    if (fixture && !(isPersons && tracked?.has(path))) touch.ignoredAt = fixture;
    if (!touch.ignoredAt && (!isPersons || !touch.stats)) doubtful.set(path, touch);
  }
  const { byPerson, byCopy } = await matchedByRules(copy, doubtful, isDrafted);
  // A folder that ignores itself, as the caches of pytest and ruff do, follows no rule of the draft's.
  const ignoresItself = (folder: string) => {
    const rules = childOf(folder, '.gitignore');
    return byCopy.has(rules) || ledger.touched.get(rules)?.ignoredAt !== undefined;
  };
  for (const [path, touch] of doubtful) {
    if (!touch.stats || !(byPerson.has(path) || byCopy.has(path))) continue;
    const cache = byPerson.has(path) ? undefined : foldersAbove(path).find(ignoresItself);
    const above = ledger.touched.get(parentOf(path))?.ignoredAt;
    touch.ignoredAt = cache ?? (above && isInside(above, path) ? above : path);
    touch.isIgnoredByDraft = !byPerson.has(path) && !cache;
  }
  return [...doubtful].flatMap(([path, { stats }]) => (!stats && byPerson.has(path) ? path : []));
}
