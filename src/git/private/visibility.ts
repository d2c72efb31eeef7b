import { inSlices } from '../../base/pacing.ts';
import { parentOf } from '../../files/paths.ts';
import { outermost } from '../../files/walk.ts';
import type { CommandView } from '../../policy/command-view.ts';
import { dependencyFolderOf } from '../../policy/names.ts';
import type { RealRepository } from './real-repository.ts';

type Verdict = 'shown' | 'hidden' | 'shown unless ignored';

/** Says what a working copy shows of the project. Paths are from the project root. */
export interface Shown {
  readonly root: string;
  readonly rules: Pick<CommandView, 'key' | 'wholeProject' | 'denied' | 'readable' | 'alsoShown'>;
  /** Changes whenever what is hidden or ignored does. */
  readonly version: string;
  /** Changes whenever a name comes or goes. */
  readonly namesVersion: number;
  kindAt(path: string): 'file' | 'symlink' | 'folder' | undefined;
  isHidden(path: string): boolean;
  /** Tests whether the folder leads to something readable, so that the files directly in it are shown. */
  isOnTheWay(folder: string): boolean;
  /** Lists the outermost paths that git ignores. */
  ignoredPaths(): string[];
  /** Lists the files that stand in for the person's. Git must not add them. */
  generatedPaths(): string[];
}

/** Says which of git's paths commands see, or would see if they existed. Paths are spelled as git does. */
export class Visibility {
  constructor(
    readonly view: Shown,
    private readonly real: RealRepository,
  ) {}

  /** Says what commands find there now, if anything. */
  kindOf(spelled: string): ReturnType<Shown['kindAt']> {
    const path = this.real.projectPath(spelled);
    if (path === undefined || (dependencyFolderOf(path) && this.view.rules.denied(path, false))) return undefined;
    return this.view.kindAt(path);
  }

  /** Picks those of the files that commands may not see. They need not exist. */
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
    const { view } = this;
    const { rules } = view;
    const isDependency = dependencyFolderOf(path) !== undefined;
    if (!isDependency && ['file', 'symlink'].includes(view.kindAt(path) ?? '')) return 'shown';
    if (view.isHidden(path) || rules.denied(path, false)) return 'hidden';
    if (rules.alsoShown(path, false)) return 'shown';
    const folder = parentOf(path);
    if (folder && outermost(folder, (at) => rules.denied(at, true))) return 'hidden';
    if (rules.readable(path, false) || (isDependency && view.kindAt(dependencyFolderOf(path) ?? ''))) return 'shown';
    // Git refuses to say whether it ignores a path beyond a link.
    if (outermost(folder, (at) => view.kindAt(at) === 'symlink')) return 'hidden';
    return rules.wholeProject || view.isOnTheWay(folder) ? 'shown unless ignored' : 'hidden';
  }
}
