import { parentOf } from '../../files/paths.ts';
import { outermost } from '../../files/walk.ts';
import { dependencyFolderOf, type View } from '../../working-copy/view.ts';
import type { RealRepository } from './real-repository.ts';
import { inSlices } from './slices.ts';

type Verdict = 'shown' | 'hidden' | 'shown unless ignored';

function sameKeys(one: ReadonlyMap<string, unknown>, other: ReadonlyMap<string, unknown> | undefined): boolean {
  return one === other || (one.size === other?.size && [...one.keys()].every((key) => other.has(key)));
}

/** Whether two views show the same names by the same rules, as they do before and after most edits. */
export function sameNames(one: View, other: View): boolean {
  if (one === other) return true;
  if (one.rules.key !== other.rules.key || one.folders.size !== other.folders.size) return false;
  if (!sameKeys(one.hidden, other.hidden)) return false;
  return [...one.folders].every(([folder, { children }]) => sameKeys(children, other.folders.get(folder)?.children));
}

/** Says which of git's paths a view shows, or would show if they existed. Paths are spelled as git does. */
export class Visibility {
  /** The files and links that commands see, from the project root. */
  private readonly present = new Map<string, 'file' | 'symlink'>();
  /** The folders that lead to something readable. The view shows the files that stand directly in them. */
  private readonly onTheWay = new Set(['']);

  private constructor(
    readonly view: View,
    private readonly real: RealRepository,
  ) {}

  static async of(view: View, real: RealRepository): Promise<Visibility> {
    const visibility = new Visibility(view, real);
    const { present, onTheWay } = visibility;
    await inSlices(view.folders, ([folder, { children }]) => {
      for (const { path, kind, readable } of children.values()) {
        if (view.hidden.has(path) || view.standIns.has(path)) continue;
        if (kind === 'file' || kind === 'symlink') present.set(path, kind);
        if (onTheWay.has(path) || (readable && kind === 'file')) onTheWay.add(folder);
      }
    });
    return visibility;
  }

  /** What commands find there now, if anything. Dependency folders are shown whole, so they are not looked into. */
  kindOf(spelled: string): 'file' | 'symlink' | 'folder' | 'dependency' | undefined {
    const path = this.real.projectPath(spelled);
    return path === undefined ? undefined : this.kindAt(path);
  }

  /** The same for a path from the project root. */
  kindAt(path: string): ReturnType<Visibility['kindOf']> {
    const { folders, dependencies, rules } = this.view;
    const kind = this.present.get(path) ?? (folders.has(path) ? 'folder' : undefined);
    if (kind) return kind;
    return dependencies.includes(dependencyFolderOf(path) ?? '') && !rules.denied(path, false)
      ? 'dependency'
      : undefined;
  }

  /** Those of the files that commands may not see. They need not exist. */
  async hiddenAmong(files: Iterable<string>): Promise<Set<string>> {
    const hidden = new Set<string>();
    const doubtful = new Map<string, string>();
    await inSlices(files, (spelled) => {
      const path = this.real.projectPath(spelled);
      if (path === undefined) return hidden.add(spelled);
      const verdict = this.judge(path);
      if (verdict === 'hidden') hidden.add(spelled);
      if (verdict === 'shown unless ignored') doubtful.set(path, spelled);
    });
    for (const path of await this.real.ignoredAmong([...doubtful.keys()])) hidden.add(doubtful.get(path) ?? path);
    return hidden;
  }

  private judge(path: string): Verdict {
    if (this.present.has(path)) return 'shown';
    const { rules, hidden, standIns } = this.view;
    if (outermost(path, (at) => hidden.has(at) || standIns.has(at)) || rules.denied(path, false)) return 'hidden';
    if (rules.alsoShown(path, false)) return 'shown';
    const folder = parentOf(path);
    if (folder && outermost(folder, (at) => rules.denied(at, true))) return 'hidden';
    if (rules.readable(path, false) || this.kindAt(path) === 'dependency') return 'shown';
    // Git refuses to say whether it ignores a path beyond a link.
    if (outermost(folder, (at) => this.present.get(at) === 'symlink')) return 'hidden';
    return rules.wholeProject || this.onTheWay.has(folder) ? 'shown unless ignored' : 'hidden';
  }
}
