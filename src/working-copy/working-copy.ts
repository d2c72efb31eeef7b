import {
  chmodSync,
  constants,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { newId } from '../base/ids.ts';
import { LIMITS } from '../base/limits.ts';
import { Problem } from '../base/problem.ts';
import { Turns } from '../base/turns.ts';
import type { Entry } from '../files/change.ts';
import { hold, holding, isOutOfReach } from '../files/held.ts';
import { nameOf, parentOf } from '../files/paths.ts';
import type { Layer } from '../files/tree.ts';
import { below, clearTree, permissions, statsAt } from '../files/walk.ts';
import type { PrivateRepository } from '../git/private/private-repository.ts';
import { notRegular } from '../messages/files.ts';
import { fileTooLarge } from '../messages/limits.ts';
import { copyLost } from '../messages/working-copy.ts';
import { hoistedDependencies } from '../sandbox/machine.ts';
import { replacePath } from '../sandbox/relocate.ts';
import { bringPaths } from './follow.ts';
import { Ledger, stampOf, type Touch } from './ledger.ts';
import { isTooDeep, type Scan, scanPaths } from './scan.ts';
import type { Berth, Claim } from './spares.ts';
import { addPin, keeping } from './stand-still.ts';
import { type DraftLayer, isGit, isUnspellable, View, type ViewRules } from './view.ts';
import { Watch } from './watch.ts';

// One save makes several events.
const GATHER_MS = 10;
// Beyond this, one answer from git about everything is quicker than one about each folder.
const MOST_NAMED = 200;

/**
 * Keeps a plain copy of what a role may see, in which its commands run. The agent can change it at any instant, so the
 * gate follows no link in it. As a layer, it holds what commands have left there.
 */
export class WorkingCopy implements Layer {
  /** Names the copy's top folder. */
  readonly files: string;
  readonly ledger: Ledger;
  readonly paths: Ledger['touched'];
  readonly view: View;
  /** Holds the repository of its commands. */
  repository: PrivateRepository | undefined;
  /** Lists the files over which a whole agent has others mounted. Git inside must pass over them. */
  covered: readonly string[] = [];
  /** Is called a moment after either tree has changed. */
  onChange: (() => void) | undefined;
  private readonly sourceWatch: Watch;
  private readonly copyWatch: Watch;
  private isUnused: boolean;
  private isGathering = false;
  private readonly turns = new Turns();

  constructor(
    readonly root: string,
    readonly berth: Berth,
    private readonly draft: DraftLayer | undefined,
    rules: ViewRules,
  ) {
    // Some tools name things after their folder. Where the copy is seen at its own path, what lies above must fit too.
    this.files = join(berth.folder, 'files', hoistedDependencies(root).length > 0 ? root : basename(root));
    for (const folder of [this.files, this.trash]) mkdirSync(folder, { recursive: true });
    // The ledger does not cover it, and a command may have closed it.
    chmodSync(this.files, permissions(statSync(root)) | 0o700);
    // Nothing of an earlier task's `HOME` or `/tmp` is for this one, and the private repository's objects are gathered anew.
    for (const name of berth.isResumed ? ['git'] : ['git', 'task']) {
      if (statsAt(join(berth.folder, name))) renameSync(join(berth.folder, name), join(this.trash, newId()));
    }
    this.ledger = new Ledger(berth.placed);
    this.paths = this.ledger.touched;
    this.isUnused = !berth.isResumed;
    this.sourceWatch = new Watch(root, () => this.gather());
    this.copyWatch = new Watch(this.files, () => this.gather(), berth.differing);
    this.view = new View(
      root,
      draft,
      rules,
      (folder) => this.sourceWatch.add(folder, join(root, folder)),
      berth.stateFolder,
    );
  }

  /** Tests whether changes make no events here, so that only a full comparison finds them. */
  get isBlind(): boolean {
    return this.sourceWatch.isBlind || this.copyWatch.isBlind;
  }

  /** Tests whether someone has cleared its folder away. */
  get isLost(): boolean {
    return !statsAt(this.files)?.isDirectory();
  }

  private get trash(): string {
    return join(this.berth.folder, 'trash');
  }

  /** Runs `work` while nothing else changes the ledger. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.turns.run(work);
  }

  /** Finds what commands have done. A `thorough` scan also finds what makes no event, in all but the folders that it skips. */
  scan(thorough?: Pick<Scan, 'skips'>): Promise<void> {
    return this.inTurn(() => this.scanNow(thorough));
  }

  /** Makes each path that no command has changed as the draft has it, or else as the person does. */
  follow(newRules?: ViewRules, { thorough = false, onCopied = () => {} } = {}): Promise<void> {
    return this.inTurn(async () => {
      const { files, ledger, view, sourceWatch, copyWatch, isUnused } = this;
      // The rules are read within the turn, or a round that had to wait would bring back those of the one before.
      const rules = newRules ?? view.rules;
      await this.scanNow();
      // What a spare holds of an earlier task is put back.
      if (isUnused) this.settle(ledger.touched.entries());
      if (isUnused) await this.clearStrays([...ledger.strays]);
      let paths = await sourceWatch.take();
      const isRuleFile = (path: string) => nameOf(path) === '.gitignore' || isGit(nameOf(path));
      // Where only some paths are listed, a new name can open the folders on its way.
      let isWhole = thorough || rules.key !== view.rules.key || paths.length > (rules.wholeProject ? MOST_NAMED : 0);
      isWhole ||= paths.includes('');
      const pins = new Map<string, Entry | null>();
      const keeps =
        !isUnused && this.repository?.standsStill ? keeping(this, pins, rules.key !== view.rules.key) : undefined;
      const isNew = ledger.placed.isEmpty;
      view.begin(rules);
      try {
        if (isWhole || paths.some(isRuleFile) || view.ignored.isOld)
          isWhole = (await view.ignored.refresh()) || isWhole;
        if (isWhole) paths = [''];
        else paths.push(...view.linked.keys(), ...view.generated.paths);
        const staged = join(this.berth.folder, 'staged');
        await bringPaths({ files, staged, ledger, view, copyWatch, isUnused, onCopied, keeps }, paths);
        if (pins.size > 0) await this.draft?.pin?.(pins);
      } catch (error) {
        sourceWatch.mark('');
        throw error;
      }
      if (!isUnused) return;
      await copyWatch.forget();
      // The ledger is saved now, so that the copy can serve as a spare even after a kill.
      if (isNew) this.berth.save();
      this.isUnused = false;
    });
  }

  /** Holds those of `paths` that the agent has not changed as they are, and tells the draft. Call it in a turn. */
  async pin(paths: Iterable<string>): Promise<void> {
    const pins = new Map<string, Entry | null>();
    for (const path of paths) addPin(this, pins, path);
    if (pins.size > 0) await this.draft?.pin?.(pins);
  }

  /** Notes that the draft has changed at these paths. */
  draftChanged(paths: Iterable<string>): void {
    for (const path of paths) this.sourceWatch.mark(path);
  }

  /**
   * Takes these touches out of the commands' hands. The next `follow` makes each path as its source has it, which
   * keeps a change that was applied, and puts back one that was not.
   */
  settle(touches: Iterable<readonly [path: string, touch: Touch]>): void {
    const { placed, touched } = this.ledger;
    for (const [path, touch] of touches) {
      const { stats, entry, isSettled } = touch;
      if (isSettled) continue;
      touch.isSettled = true;
      if (stats) placed.set(path, { copy: stampOf(stats), source: (!stats.isDirectory() && entry) || '' });
      else placed.delete(path);
      touched.delete(path);
      this.sourceWatch.mark(path);
      // A command may have changed it again since.
      if (!this.isUnused) this.copyWatch.mark(path);
      const folder = touched.get(parentOf(path));
      if (folder?.stats?.isDirectory() && !placed.get(parentOf(path))) this.settle([[parentOf(path), folder]]);
    }
  }

  /** Takes it that these entries lie beneath the copy now. Whatever it holds there instead counts as a command's change. */
  rebase(entries: ReadonlyMap<string, Entry | null>): Promise<void> {
    return this.inTurn(() => {
      const { placed, touched } = this.ledger;
      for (const [path, entry] of entries) {
        if (entry) placed.set(path, { copy: entry.type === 'symlink' ? 'link' : entry.type, source: entry });
        else placed.delete(path);
        touched.delete(path);
        this.copyWatch.mark(path);
      }
      return this.scanNow();
    });
  }

  /** Removes from these folders what cannot be handled by its path. */
  async clearStrays(folders: readonly string[]): Promise<void> {
    for (const folder of folders) {
      this.ledger.strays.delete(folder);
      await holding(this.files, folder, 'change', (held) => {
        for (const name of readdirSync(held, { encoding: 'buffer' })) {
          const isStray = isUnspellable(name.toString()) || isTooDeep(this.root, folder);
          if (isStray) renameSync(below(held, name), join(this.trash, newId()));
        }
      });
    }
  }

  /** Clears away what was removed. Call it only while no command runs, as one could still be inside. */
  async emptyTrash(): Promise<void> {
    for (const name of readdirSync(this.trash)) await clearTree(join(this.trash, name));
  }

  read(path: string, label = path): Entry | null {
    const file = hold(this.files, path, 'read');
    const held = file ?? hold(this.files, parentOf(path), 'list');
    try {
      if (file && file.stats.size > LIMITS.fileBytes) throw fileTooLarge(label);
      if (file) return { type: 'file', bytes: readFileSync(file.place), mode: permissions(file.stats) };
      const place = `${held?.place}/${nameOf(path)}`;
      const stats = held && statsAt(place);
      if (!stats) return null;
      if (stats.isDirectory()) return { type: 'folder', mode: permissions(stats) };
      if (!stats.isSymbolicLink()) throw notRegular(label);
      return { type: 'symlink', target: replacePath(readlinkSync(place), this.files, this.root) };
    } catch (error) {
      // A command has put something else there just now.
      throw isOutOfReach(error) ? notRegular(label) : error;
    } finally {
      held?.release();
    }
  }

  /** Returns whether there was a file to save. */
  async save(path: string, place: string): Promise<boolean> {
    const held = hold(this.files, path, 'read');
    if (!held) return false;
    await copyFile(held.place, place, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL).finally(held.release);
    utimesSync(place, held.stats.atimeMs / 1000, held.stats.mtimeMs / 1000);
    return true;
  }

  /** Leaves it as a spare, or with `draft`, for whoever takes that draft up. */
  close(draft?: string): Promise<void> {
    return this.inTurn(async () => {
      const { ledger, berth } = this;
      for (const watch of [this.sourceWatch, this.copyWatch]) watch.close();
      let claim: Claim | undefined;
      let differing: string[] | undefined;
      try {
        if (this.isLost) return;
        berth.save();
        if (draft && !this.isUnused && !ledger.hasNarrowed) claim = { draft, view: this.view.rules.key };
        if (claim) return;
        // Nobody waits for it now, and the next task would.
        await this.scanNow();
        differing = ledger.strays.size > 0 ? undefined : ledger.touched.entries().map(([path]) => path);
      } finally {
        berth.leave(claim, differing);
      }
    });
  }

  private async scanNow(thorough?: Pick<Scan, 'skips'>): Promise<void> {
    const { files, ledger, view, copyWatch } = this;
    const paths = await copyWatch.take();
    // A copy that has vanished would read as a command that deleted every file.
    if (this.isLost) throw new Problem('sandbox_failed', copyLost);
    const scan = { files, ledger, view, copyWatch, bytesLeft: this.isUnused ? -1 : LIMITS.changesetBytes };
    try {
      await scanPaths(scan, paths);
      if (thorough && !paths.includes('')) await scanPaths({ ...scan, ...thorough }, ['']);
    } catch (error) {
      copyWatch.mark('');
      throw error;
    }
    if (this.isLost) throw new Problem('sandbox_failed', copyLost);
  }

  private gather(): void {
    if (this.isGathering || !this.onChange) return;
    this.isGathering = true;
    void pause(GATHER_MS).then(() => {
      this.isGathering = false;
      this.onChange?.();
    });
  }
}
