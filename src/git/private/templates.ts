import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import { clearTree } from '../../files/walk.ts';
import * as say from '../../messages/private-git.ts';
import { History } from './history.ts';
import { type Limits, ObjectPool, STREAMING, type Template } from './object-pool.ts';
import { RealRepository } from './real-repository.ts';
import { SingleCommit } from './single-commit.ts';
import { type Shown, Visibility } from './visibility.ts';

/** Holds all that a private repository is made from. It stays the same object while nothing of it changes. */
export interface Source {
  readonly real: RealRepository;
  readonly template: Template;
  readonly excluded: readonly string[];
}

/** Says what commands get for now. Without `source`, they get no repository. */
interface Current {
  readonly source?: Source;
  readonly notes: readonly Text[];
}

/** Says what the commands need of the person's history. */
interface Needs {
  readonly history: boolean;
  /** Lists real commits that the agent's work builds on. They stay, though the person rewrites their branch. */
  readonly anchors: readonly string[];
  /** Says that the agent has commits or stashes on those. A single commit in their place would lose them. */
  readonly hasWork: boolean;
}

/** Shrinks a history that is too large to a quarter of the commits, and at last to one. */
const fewerThan = (commits: number) => Math.min(commits - 1, Math.ceil(commits / 4));

/** Makes the pattern of an ignore file that matches just this path. */
export const asPattern = (path: string) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`;

/** Makes patterns for what commands see though git ignores it: the rule may be in a file that they do not see. */
function excludedPatterns(real: RealRepository, view: Shown): string[] {
  const shown = [...view.ignoredPaths().filter((path) => view.kindAt(path)), ...view.generatedPaths()];
  // Dependencies may be mounted above the project.
  return [...(real.prefix ? ['node_modules'] : []), ...shown.map((path) => asPattern(real.prefix + path))];
}

/** Keeps a template up to date with the project. Calls must not overlap. */
export class Templates {
  private singleCommit: SingleCommit | undefined;
  private history: History | undefined;
  private last: { version: string; sameRefs: () => boolean; current: Current } | undefined;
  /** Says why there is no history. It is tried again only when the refs have changed. */
  private historyFailure: Text | undefined;
  private real: RealRepository | undefined;

  constructor(
    private readonly root: string,
    private readonly folder: string,
    private readonly limits: Limits,
    /** Says whether the sandbox can put a `.git` above the project root. */
    private readonly reachesAbove: boolean,
  ) {}

  get hasSameRefs(): boolean {
    return this.last?.sameRefs() ?? false;
  }

  async current(view: Shown, needs: Needs): Promise<Current> {
    const { history } = needs;
    const { last, hasSameRefs: sameRefs } = this;
    // Only the index of the single commit follows the names. A `.git` that comes is one of them.
    const version = `${view.version} ${history} ${history && this.real && !this.historyFailure ? '' : view.namesVersion}`;
    if (last && sameRefs && last.version === version) return last.current;
    this.last = undefined;
    if (!sameRefs) this.historyFailure = undefined;
    if (!sameRefs || !this.real) await this.findRepository();
    const { real } = this;
    const watch = (await real?.watchRefs()) ?? (() => true);
    try {
      const current = real ? await this.build(real, new Visibility(view, real), needs) : { notes: [] };
      this.last = { version, sameRefs: watch, current };
      return current;
    } catch (error) {
      // Most commands need no git, so they still run. The cause may pass, so the next one tries again.
      this.singleCommit = undefined;
      return { notes: [say.noRepository(errorMessage(error))] };
    } finally {
      await this.removeOldPools();
    }
  }

  /** Removes old pools, as commands can read the whole folder, and an old one may hold what is hidden now. */
  private async removeOldPools(): Promise<void> {
    const needed = [this.singleCommit, this.history].map((builder) => builder?.pool.folder);
    const folders = readdirSync(this.folder).map((name) => join(this.folder, name));
    for (const folder of folders) if (!needed.includes(folder)) await clearTree(folder);
  }

  private async findRepository(): Promise<void> {
    const found = await RealRepository.find(this.root, this.reachesAbove);
    const identity = (real?: RealRepository) => `${real?.top}\0${real?.commonDir}\0${real?.objectFormat}`;
    if (identity(found) !== identity(this.real)) this.singleCommit = this.history = undefined;
    this.real = found;
  }

  private async build(real: RealRepository, visibility: Visibility, needs: Needs): Promise<Current> {
    const { history } = needs;
    const excluded = excludedPatterns(real, visibility.view);
    if (real.hasTopMoved) this.historyFailure = say.historyAboveProject;
    const withHistory = history && !this.historyFailure ? await this.tryHistory(real, visibility, needs) : undefined;
    const template = withHistory ?? (await this.updateSingleCommit(real, visibility));
    if (withHistory) this.singleCommit = undefined;
    else this.history = undefined;
    const failure = history && this.historyFailure ? [this.historyFailure] : [];
    return { source: { real, template, excluded }, notes: [...failure, ...template.notes] };
  }

  private async updateSingleCommit(real: RealRepository, visibility: Visibility): Promise<Template> {
    for (;;) {
      this.singleCommit ??= new SingleCommit(await ObjectPool.create(this.folder, real, STREAMING), real, this.limits);
      const template = await this.singleCommit.update(visibility);
      if (template !== 'outdated') return template;
      this.singleCommit = undefined;
    }
  }

  private async tryHistory(real: RealRepository, visibility: Visibility, needs: Needs): Promise<Template | undefined> {
    try {
      for (let { commits } = this.limits; commits > 0; ) {
        this.history ??= new History(await ObjectPool.create(this.folder, real), real, { ...this.limits, commits });
        const template = await this.history.update(visibility, needs.anchors);
        if (typeof template !== 'string') return template;
        if (template === 'too large') commits = fewerThan(this.history.commitCount);
        this.history = undefined;
      }
      this.historyFailure = say.historyTooLarge(this.limits.bytes / 2 ** 20);
    } catch (error) {
      this.history = undefined;
      if (needs.hasWork) throw error;
      this.historyFailure = say.historyUnreadable(errorMessage(error));
    }
    return undefined;
  }
}
