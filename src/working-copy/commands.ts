import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { newId } from '../base/ids.ts';
import { errorCode, Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { Turns } from '../base/turns.ts';
import { CAN_HOLD } from '../files/held.ts';
import { bytesOnDisk, clearTree } from '../files/walk.ts';
import { PrivateRepository } from '../git/private/private-repository.ts';
import type { Position } from '../git/private/terms.ts';
import { fileFault } from '../messages/files.ts';
import { folderHidden } from '../messages/sandbox.ts';
import * as say from '../messages/working-copy.ts';
import { dependencyFolderOf } from '../policy/names.ts';
import { actsLater } from '../policy/protected.ts';
import type { Backend } from '../sandbox/launch.ts';
import { Overflow } from '../sandbox/limits.ts';
import { machineFor, packagesOutside } from '../sandbox/machine.ts';
import { replacePath } from '../sandbox/relocate.ts';
import { type Command, Sandbox } from '../sandbox/run.ts';
import { type Followed, Follower } from './follower.ts';
import type { Touch } from './ledger.ts';
import { Outputs } from './outputs.ts';
import { pruneRepositories, repositoryFolder, runConfinedGit } from './repositories.ts';
import { shownBy } from './shown.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import type { Touches } from './sort.ts';
import { takeBerth } from './spares.ts';
import type { DraftLayer, HiddenBecause } from './view.ts';
import { WorkingCopy } from './working-copy.ts';

/** Says whose commands they are. */
export interface Owner {
  readonly root: string;
  readonly linkedRoot?: string;
  readonly stateFolder: string;
  /** Keeps what commands write in the copy until a snapshot takes it. Without an `id`, the copy is a spare. */
  readonly draft?: { readonly id?: string; readonly layer: DraftLayer; position(): Position };
  /** Tests whether a draft still waits for someone to go on with it. */
  isAlive(draft: string): boolean;
  /** Tests whether a running agent works in it. */
  isHeld(draft: string): boolean;
}

export interface PlannedCommand extends Command, Followed {
  /** Is called for each file that is copied before it can start. */
  onCopied?(): void;
  /** Keeps, of its output, only dependency folders and what its own rule adds. */
  readonly onlyDependencies?: boolean;
  /** Gives it a repository of its own, with the person's hooks as they are and these files in its git directory. */
  readonly gitFiles?: Readonly<Record<string, string>>;
}

/** Stands for a command that has ended. Call `release` when its changes have been dealt with. */
export interface FinishedCommand {
  readonly copy: WorkingCopy;
  /** Holds its exit code, or what ended it. */
  readonly ending: number | { readonly error: unknown };
  readonly hidden: ReadonlyMap<string, HiddenBecause>;
  /** Lists linked packages outside the root that it could not see, such as `../core`. `toolchain_paths` shows them. */
  readonly hiddenPackages: readonly string[];
  /** Says what its git repository leaves out. */
  readonly gitLimits: readonly Text[];
  /** Lists what was put back before it started, so that nothing unreviewed could steer it. */
  readonly putBack: readonly string[];
  /** Gives all that it changed and built, outside a draft. `release` puts back what is not applied by then. */
  writes(): Promise<Snapshot & { readonly kept: Outputs }>;
  /** Puts back what `writes` gave, so that other commands can run while the person is asked, outside a draft. */
  stepAside(): Promise<void>;
  /** Says what the agent must be told of what it has done with git. */
  readonly gitNotes: readonly Text[];
  /** Brings back the stashes that it used up outside a draft, as its changes were refused. */
  restoreStashes(): Promise<void>;
  /** Turns the path at which the command saw the project into the real one. */
  respell(output: string): string;
  release(): Promise<void>;
}

interface Parts {
  readonly copy: WorkingCopy;
  readonly sandbox: Sandbox;
  readonly repository: PrivateRepository;
}

/** Runs one task's commands and jobs, all in the same working copy. */
export class Commands {
  private parts: Parts | undefined;
  private readonly turns = new Turns();
  private readonly follower = new Follower(() => this.copy);
  /** Counts the commands that have not been released. */
  private held = 0;
  /** Remembers the latest command, in whose sandbox the gate runs git. */
  private latest: Pick<Parameters<typeof runConfinedGit>[0], 'like' | 'site'> | undefined;

  /** Serves a task's commands, or with `isAside`, one command apart from the others. */
  constructor(
    private readonly owner: Owner,
    private readonly isAside = false,
  ) {}

  /** Returns the working copy, once there is one and it is safe to look into. */
  get copy(): WorkingCopy | undefined {
    return CAN_HOLD || !this.isRunning ? this.parts?.copy : undefined;
  }

  private get isRunning(): boolean {
    return this.follower.running.size > 0;
  }

  /** Tests whether closing it now would end a command, or lose a stash. */
  get isBusy(): boolean {
    return this.held > 0 || (!this.owner.draft && Boolean(this.parts?.repository.state?.stashes.length));
  }

  /** Finds what the running commands have written by now, and shows them what has changed at the `drafted` paths. */
  async catchUp(drafted: readonly string[] = []): Promise<void> {
    this.parts?.copy.draftChanged(drafted);
    // Later commands see to it themselves. But file tools read the person's files wherever no pin stands yet.
    if (this.isRunning || this.parts?.repository.standsStill) await this.follower.keepUp();
  }

  /** Marks these touches as dealt with after a change, so that the copy gets what lies beneath them. */
  async settle(touches: Touches = new Map(), drafted: readonly string[] = []): Promise<void> {
    const copy = this.parts?.copy;
    if (touches.size > 0) await copy?.inTurn(async () => copy.settle(touches));
    copy?.draftChanged(drafted);
    if (this.isRunning) await this.follower.keepUp();
  }

  async run(backend: Backend, command: PlannedCommand): Promise<FinishedCommand> {
    const isLive = !this.owner.draft;
    let endTurn = await this.turns.take(command.signal);
    // A job could add to what an install leaves, and that goes into the person's files unseen.
    if (isLive && command.writesMore && (this.isRunning || command.background) && !this.isAside) {
      endTurn();
      return this.runAside(backend, command);
    }
    this.held += 1;
    const leave = () => {
      this.held -= 1;
      endTurn();
    };
    try {
      const parts = await this.open(backend, command);
      if (command.agent) parts.copy.covered = command.agent.covered;
      const { putBack, reveals } = await this.prepare(parts.copy, command);
      // Outside a draft a changeset is one command's, so those take turns. A job only waits for its turn to end.
      const runsAlone = reveals || backend === 'srt' || (isLive && !command.background);
      const finished = await this.launch(backend, command, parts, () => runsAlone || endTurn());
      if (isLive && !runsAlone) endTurn = await this.turns.take();
      const stepAside = () => finished.stepAside().finally(endTurn);
      return { ...finished, putBack, stepAside, release: () => finished.release().finally(leave) };
    } catch (error) {
      leave();
      throw errorCode(error) === 'ENOSPC' || errorCode(error) === 'EDQUOT'
        ? fileFault(this.owner.stateFolder, error)
        : error;
    }
  }

  /** Leaves the copy for whoever goes on with the draft, or as a spare. */
  async close(): Promise<void> {
    const [copy, id] = [this.parts?.copy, this.owner.draft?.id];
    const closing = this.parts?.sandbox.close();
    this.parts = undefined;
    // A round that outlived this would clear away what the copy's next holder builds.
    await Promise.all([closing, this.follower.rounds]);
    await copy?.close(id !== undefined && this.owner.isAlive(id) ? id : undefined);
    const { stateFolder, isAlive, isHeld } = this.owner;
    if (copy) await pruneRepositories(stateFolder, (draft) => isAlive(draft) || (draft !== id && isHeld(draft)));
  }

  private async runAside(backend: Backend, command: PlannedCommand): Promise<FinishedCommand> {
    const aside = new Commands(this.owner, true);
    const finished = await aside.run(backend, command).catch(async (error) => {
      await aside.close();
      throw error;
    });
    return { ...finished, release: () => finished.release().finally(() => aside.close()) };
  }

  private async open(backend: Backend, { view }: Command): Promise<Parts> {
    if (this.parts?.copy.isLost) await this.close();
    if (this.parts) return this.parts;
    const { root, stateFolder, draft, isAlive } = this.owner;
    const berth = takeBerth(
      stateFolder,
      draft?.id === undefined ? undefined : { draft: draft.id, view: view.shared.key },
      isAlive,
    );
    const copy = new WorkingCopy(root, berth, draft?.layer, view.shared);
    const folder = join(berth.folder, 'git');
    const repository = new PrivateRepository(root, folder, {
      mounts: backend !== 'srt',
      draft:
        draft?.id === undefined
          ? undefined
          : { folder: repositoryFolder(realpathSync(stateFolder), draft.id), position: draft.position },
      confined: (script, mounts) => {
        if (!this.latest) throw new Error('git cannot run before the first command');
        return runConfinedGit({ root, folder, ...this.latest }, script, mounts);
      },
    });
    copy.repository = repository;
    this.parts = { copy, repository, sandbox: new Sandbox(root, berth.folder) };
    return this.parts;
  }

  /** Brings the copy up to date for a command. */
  private async prepare(copy: WorkingCopy, { view, fresh, background, cwd, onCopied }: PlannedCommand) {
    const { touched } = copy.ledger;
    await copy.repository?.look();
    await copy.follow(view.shared, { onCopied });
    // A rule's extras are not for what nobody will review: refused files, ignored settings, or output that is kept.
    const couldSteer = (path: string, { refusal, ignoredAt, stats }: Touch) =>
      refusal ||
      (ignoredAt && !dependencyFolderOf(path) && actsLater(path)) ||
      (ignoredAt && !this.owner.draft && view.output(path, stats?.isDirectory() ?? true));
    const unwanted = fresh ? touched.entries().filter(([path, touch]) => couldSteer(path, touch)) : [];
    // The private repository is mounted there.
    const mountPoint = copy.ledger.placed.get('.git') && touched.get('.git') ? touched.entries('.git') : [];
    // Outside a draft, nothing but ignored files outlasts its command.
    const leftOver =
      this.owner.draft || this.held > 1 ? [] : touched.entries().filter(([, { ignoredAt }]) => !ignoredAt);
    const generated = copy.view.generated.paths.flatMap((path) => touched.entries(path));
    const toSettle = [...generated, ...unwanted, ...mountPoint, ...leftOver];
    await copy.inTurn(async () => copy.settle(toSettle));

    const isRevealed = ([path, because]: [string, HiddenBecause]) => because === 'denied' && view.mayClaim(path);
    const reveals = view.shared !== view && copy.view.hidden.entries().some(isRevealed);
    if (reveals && (this.isRunning || (background && !this.isAside))) throw new Problem('task_state', say.mustRunAlone);
    if (reveals || toSettle.length > 0) await copy.follow(reveals ? view : view.shared);
    if (copy.view.isHidden(cwd) && !touched.get(cwd)?.stats) throw new Problem('cwd_hidden', folderHidden(cwd));
    const named = unwanted.flatMap(([path, { ignoredAt }]) => (dependencyFolderOf(path) ? [] : (ignoredAt ?? path)));
    return { putBack: [...new Set(named)], reveals };
  }

  private async launch(
    backend: Backend,
    command: PlannedCommand,
    { copy, sandbox, repository }: Parts,
    onStart: () => unknown,
  ) {
    const { root, linkedRoot, draft } = this.owner;
    const { view, ledger, files } = copy;
    const stateFolder = realpathSync(this.owner.stateFolder);
    const dependencies = [...view.dependencies];
    const machine = machineFor({
      ...{ root, linkedRoot, stateFolder, reach: command.reach },
      paths: [...command.mounts, ...view.linked.values()],
      dependencies: dependencies.map((path) => join(root, path)),
    });
    this.latest = { like: command, site: { stateFolder, machine } };
    const wishes = { history: command.gitHistory, keepsCommits: command.keepsCommits, hooks: command.hooks };
    const gitLimits = await repository.follow(shownBy(copy), wishes, { isAlone: !this.isRunning });
    if (view.hooks !== repository.hooksFolder) {
      view.hooks = repository.hooksFolder;
      await copy.follow(view.rules, { thorough: true });
      await repository.follow(shownBy(copy));
    }
    const own = command.fresh || command.gitFiles ? await repository.fresh(command.gitFiles) : undefined;
    const stashes = repository.state?.stashes ?? [];
    const since = ++ledger.clock;
    const written = () => ledger.touched.entries().filter(([, { at }]) => at >= since);
    // Output is copied into the project with its holes filled in.
    const weigh = ([path, { stats }]: [string, Touch]) =>
      stats
        ? Math.max(
            bytesOnDisk(stats),
            !draft && stats.size > bytesOnDisk(stats) && command.view.output(path, false) ? stats.size : 0,
          )
        : 0;
    const bytesWritten = () => copy.scan().then(() => written().reduce((sum, touch) => sum + weigh(touch), 0));

    const site = {
      ...(own ?? repository.mounts()),
      linkedRoot,
      files,
      dependencies,
      stateFolder,
      machine,
      bytesWritten,
    };
    const started = () => {
      command.onStart?.();
      onStart();
    };
    const ending = await this.follower.whileRunning(copy, command, () =>
      sandbox.run(backend, { ...command, onStart: started }, site),
    );
    onStart();
    const gitNotes = [...(await repository.look().catch(() => [])), ...repository.takeNews()];
    const hasOverflowed = typeof ending !== 'number' && ending.error instanceof Overflow;
    if (hasOverflowed) copy.settle(written());

    const staging = join(copy.berth.folder, 'trash', newId());
    let taken: Promise<Snapshot> | undefined;
    const snapshot = () =>
      (taken ??= takeSnapshot(copy, {
        since: command.background ? 0 : since,
        thorough: true,
        isClaimed: (path) => command.view.claimed(path),
        isOutput: (path, isFolder) =>
          command.view.output(path, isFolder) &&
          (!command.onlyDependencies ||
            dependencyFolderOf(path) !== undefined ||
            !command.view.shared.output(path, isFolder)),
      }));
    const stepAside = async () => {
      const rest = draft ? undefined : await snapshot().catch(() => undefined);
      if (rest) await copy.inTurn(async () => copy.settle([...rest.touches, ...rest.outputs]));
    };
    return {
      copy,
      ending,
      hidden: new Map(view.hidden.entries().filter(([path]) => !ledger.touched.get(path)?.stats)),
      hiddenPackages: packagesOutside(root, machine),
      gitLimits,
      gitNotes,
      writes: () => snapshot().then((all) => ({ ...all, kept: new Outputs(copy, all.outputs, machine, staging) })),
      stepAside,
      restoreStashes: () => repository.restore(stashes),
      respell: (output: string) => (backend === 'srt' ? replacePath(output, files, root) : output),
      release: async () => {
        await own?.release();
        if (copy.isLost) return;
        await stepAside();
        if (hasOverflowed || this.isRunning) await this.follower.keepUp();
        await (this.held === 1 ? copy.emptyTrash() : clearTree(staging)).catch(() => {});
      },
    };
  }
}
