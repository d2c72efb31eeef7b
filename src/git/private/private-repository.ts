import { mkdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { newId, sha256 } from '../../base/ids.ts';
import { attempt, errorCode } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import { Turns } from '../../base/turns.ts';
import { quoted } from '../../files/programs.ts';
import { replaceFile } from '../../files/replace.ts';
import { clearTree } from '../../files/walk.ts';
import * as say from '../../messages/private-git.ts';
import { UNFINISHED } from '../repository.ts';
import { asLines, linesOf } from '../run.ts';
import { configOf, hooksFolderOf, putFresh, putHead, putIndex, putSurroundings, refsOf } from './contents.ts';
import { exportCommits } from './export.ts';
import { GitDirectory } from './git-directory.ts';
import type { Limits } from './object-pool.ts';
import type { HeadRef } from './real-repository.ts';
import { EMPTY_TREE, LISTS, ownCommits, PRELUDE, type RepositoryState, readState } from './state.ts';
import { type Source, Templates } from './templates.ts';
import type { GitSettings, GitWishes, Given, Mounts, Position } from './terms.ts';
import type { Shown } from './visibility.ts';

const LIMITS: Limits = { commits: 10_000, bytes: 512 * 2 ** 20, fileBytes: 32 * 2 ** 20 };
const MOUNTED_AT = '/run/duckgate/git';
const STASH = 'refs/stash';
// `git gc` copies borrowed objects, which may be hidden by now. This drops each one that the gate's pool has too.
const DROP_COPIES = 'git repack -adlkq; git prune-packed';
const DROP_STRAYS = '; git repack -adlq; git prune';
const OWN_OBJECTS = `git rev-list --objects --all --reflog --indexed-objects --ignore-missing --stdin < .git/${LISTS.known}`;
const FOLLOWING: Position = { moves: 0, anchors: [], bases: [], stashes: [], otherRefs: [] };

/** Keeps the git repository that one task's commands share in place of the real one. */
export class PrivateRepository {
  /** Holds what it is made from. There is none before the first command, or outside a repository. */
  source: Source | undefined;
  /** Holds the state as git last told it. There is none while the agent has wrecked the repository. */
  state: RepositoryState | undefined;
  given: Given | undefined;
  private wishes: GitWishes = { history: false };
  /** Records what the directory was last brought in step with. */
  private written: { source: Source; terms: string; config: string } | undefined;
  private stamp = '';
  private readonly news: Text[] = [];
  private toldOf: HeadRef | undefined;
  private readonly home: string;
  private readonly pools: string;
  private readonly directory: GitDirectory;
  private readonly templates: Templates;
  private readonly turns = new Turns();

  /** Takes a `root` that is real and absolute. The caller removes `folder`. */
  constructor(
    root: string,
    private readonly folder: string,
    private readonly settings: GitSettings,
  ) {
    this.home = settings.draft?.folder ?? join(folder, 'own');
    this.pools = join(folder, 'stores');
    mkdirSync(this.pools, { recursive: true });
    this.directory = new GitDirectory(this.home);
    this.templates = new Templates(root, this.pools, { ...LIMITS, ...settings.limits }, settings.mounts ?? true);
  }

  get keepsCommits(): boolean {
    return this.wishes.keepsCommits === true && this.source?.template.history !== undefined;
  }

  /** Tests whether the agent has a `HEAD` of its own, so that the person's changes must not reach its files. */
  get standsStill(): boolean {
    const { head, moves } = this.position;
    return head !== undefined || (this.keepsCommits && this.hasLeft && this.given?.moves === moves);
  }

  /** Tests whether the person or a command has used git since it last looked. */
  get isOutOfStep(): boolean {
    return this.source !== undefined && (this.stamp !== this.directory.stamp || !this.templates.hasSameRefs);
  }

  /** Names the project's folder of hooks, if commands are to see one. */
  get hooksFolder(): string | undefined {
    return this.source && this.wishes.hooks ? hooksFolderOf(this.source.real) : undefined;
  }

  private get position(): Position {
    return this.settings.draft?.position() ?? FOLLOWING;
  }

  private get hasLeft(): boolean {
    const { state, given } = this;
    return Boolean(state && given && (state.unfinished || !isDeepStrictEqual(state.head, given.head)));
  }

  /**
   * Brings it in step with the person's repository and the draft's record. Returns what it leaves out.
   * While other commands run, it leaves alone what they may be in the middle of.
   */
  follow(view: Shown, wishes = this.wishes, { isAlone = false } = {}): Promise<readonly Text[]> {
    return this.turns.run(async () => {
      const { position, state } = this;
      const stashed = state?.stashes.map(({ id }) => id) ?? [];
      const { head, bases, stashes, otherRefs } = position;
      const hasOwn = stashes.length + otherRefs.length > 0 || (head !== undefined && !bases.includes(head.commit));
      const { source, notes } = await this.templates.current(view, {
        history: wishes.history,
        anchors: [...position.anchors, ...(state ? ownCommits(state, stashed, this.isReal).bases : [])],
        hasWork: hasOwn && position.anchors.length > 0,
      });
      const isNewPool = source?.template.pool !== this.source?.template.pool;
      [this.source, this.wishes] = [source, wishes];
      if (!source) return notes;
      if (isAlone) await this.directory.emptyTrash();
      // A command that was stopped may have left it.
      if (isAlone && this.directory.has('index.lock')) await this.directory.remove('index.lock');
      this.news.push(...(await this.open(source, view, position, isNewPool, isAlone)));
      await this.update(source, position, sha256(view.rules.key), isAlone);
      return notes;
    });
  }

  /** Reads what commands have done to it, if they have done anything. Returns what the agent must be told of that. */
  look({ thorough = false } = {}): Promise<Text[]> {
    return this.turns.run(async () => {
      const { source, state: before } = this;
      if (!source || !this.directory.isOpen) return [];
      if (thorough || this.stamp !== this.directory.stamp) await this.read();
      const hasStashed = !this.settings.draft && (this.state?.stashes.length ?? 0) > (before?.stashes.length ?? 0);
      return [this.hasLeft && !this.keepsCommits && say.commitsDoNotLast, hasStashed && say.stashLastsForTask].flatMap(
        (note) => note || [],
      );
    });
  }

  /** Takes what the agent must be told once, such as that the person's `HEAD` has moved while its own stood still. */
  takeNews(): Text[] {
    const head = this.source?.template.head;
    const isNews = this.keepsCommits && this.standsStill && !isDeepStrictEqual(head, this.toldOf ?? this.given?.head);
    this.toldOf = this.standsStill ? head : undefined;
    if (isNews && head) this.news.push(say.personMovedOn(head.branch.replace('refs/heads/', '')));
    return this.news.splice(0);
  }

  /** Lets `HEAD` follow the person's again, from where the agent has put it. */
  resume(head: HeadRef): void {
    if (this.given) this.save({ ...this.given, head });
  }

  /** Brings back these stashes. A `git stash pop` whose changes were refused must not use one up. */
  async restore(stashes: RepositoryState['stashes']): Promise<void> {
    const lost = stashes.filter(({ id }) => !this.state?.stashes.some((kept) => kept.id === id)).reverse();
    const script = asLines(lost.map(({ id, subject }) => `git stash store -m ${quoted(subject)} ${quoted(id)}`));
    if (lost.length > 0) await this.turns.run(() => this.read(script));
  }

  /** Lists the paths whose removal the agent has staged for a commit. */
  async stagedRemovals(): Promise<string[]> {
    const { source, state } = this;
    if (!source || !this.keepsCommits || !state?.hasStaged || !state.head.commit) return [];
    const listed = await this.turns.run(() =>
      this.confined('git diff-index --cached -M --name-only --diff-filter=D HEAD --'),
    );
    return linesOf(String(listed)).flatMap((spelled) => source.real.projectPath(spelled) ?? []);
  }

  /** Tests whether the person's repository has this object, and commands were shown it. */
  readonly isReal = (id: string): boolean => this.source?.template.history?.has(id) === true;

  export(commits: Parameters<typeof exportCommits>[2]) {
    const confined = async (script: string, input: string) => {
      await this.directory.put(LISTS.input, input);
      return this.confined(script);
    };
    return this.turns.run(() => exportCommits(confined, this.source?.real.prefix ?? '', commits));
  }

  mounts(directory = this.directory): Mounts {
    if (!this.source) return { binds: [], environment: {} };
    const { top, root } = this.source.real;
    return {
      binds: [
        { source: this.pools, target: this.poolsInside, writable: false },
        { source: directory.folder, target: join(top, '.git'), writable: true },
      ],
      // A project below the top of its repository is a mount of its own, at which git would stop looking.
      environment: top === root ? {} : { GIT_DISCOVERY_ACROSS_FILESYSTEM: '1' },
    };
  }

  /** Makes a repository for one command, with these `files` in it. Nothing that the agent has left can steer it. */
  fresh(files: Readonly<Record<string, string>> = {}): Promise<Mounts & { release(): Promise<void> }> {
    return this.turns.run(async () => {
      const { source, wishes } = this;
      const home = join(this.folder, newId());
      const directory = new GitDirectory(home);
      if (source) await this.renew(directory, source);
      if (source) await putFresh(directory, source, wishes.hooks === true, files);
      return { ...this.mounts(directory), release: () => clearTree(home) };
    });
  }

  private get poolsInside(): string {
    return this.settings.mounts === false ? this.pools : MOUNTED_AT;
  }

  private async renew(directory: GitDirectory, source: Source): Promise<void> {
    await directory.renew();
    await this.putObjects(directory, source);
  }

  private putObjects(directory: GitDirectory, { template }: Source): Promise<void> {
    const objects = join(this.poolsInside, relative(this.pools, template.pool.objects));
    return directory.put('objects/info/alternates', asLines([objects]));
  }

  private readonly confined = (script: string) => this.settings.confined(PRELUDE + script, this.mounts());

  /** Reads it again if it has changed meanwhile, as it does by `first` and by flagging. */
  private async read(first?: string): Promise<void> {
    for (const script of [first, undefined]) {
      const { stamp } = this.directory;
      this.state = await readState(this.confined, script).catch((error) => {
        if (errorCode(error) !== 'git_failed') throw error;
        return undefined;
      });
      this.stamp = stamp;
      const hasStaged = this.keepsCommits && this.state?.hasStaged === true;
      if (this.given && this.state && hasStaged !== Boolean(this.given.hasStaged))
        this.save({ ...this.given, hasStaged });
      if (stamp === this.directory.stamp) return;
    }
  }

  private save(given: Given): void {
    this.given = given;
    replaceFile(join(this.home, 'given'), JSON.stringify(given));
  }

  /** Tests whether one of the agent's own objects is a version of a file that is hidden now. */
  private async holdsHidden({ real }: Source, view: Shown): Promise<boolean> {
    const listed = linesOf(String(await this.confined(OWN_OBJECTS).catch(() => '')));
    const own = listed.flatMap((line) => [/^(\w+) (.+)$/.exec(line) ?? []]).filter(([, id]) => id && !this.isReal(id));
    return own.some(([, , path = '']) => view.isHidden(real.projectPath(path) ?? '.git'));
  }

  /**
   * Takes up the directory as it is. One that is wrecked or was made under other rules starts anew, unless it has work.
   * Returns what the agent must be told if even that has to go.
   */
  private async open(source: Source, view: Shown, position: Position, isNewPool: boolean, isAlone: boolean) {
    const { directory } = this;
    const rules = sha256(view.rules.key);
    if (isNewPool || !directory.isOpen) {
      const saved = directory.open() && attempt(() => JSON.parse(readFileSync(join(this.home, 'given'), 'utf8')));
      [this.given, this.written] = [saved || undefined, undefined];
    }
    const isReplaced = !this.written || this.given?.rules !== rules;
    const mayKeep = this.given && (source.template.history || !isReplaced);
    if (mayKeep && isReplaced) await this.putObjects(directory, source);
    if (mayKeep && (isReplaced || this.stamp !== directory.stamp))
      await this.read(isReplaced ? DROP_COPIES + (isAlone ? DROP_STRAYS : '') : undefined);
    const { state, given } = this;
    const hasWork = position.head || position.anchors.length > 0 || (state && (state.parents.size > 0 || this.hasLeft));
    const hasOtherRules = given && given.rules !== rules;
    const isUnsafe = hasWork && hasOtherRules && (await this.holdsHidden(source, view));
    // What is only staged can be staged again, so any doubt about what may be seen outweighs it.
    const keepsIndex = async () =>
      state && given?.hasStaged && !hasOtherRules && !(await this.holdsHidden(source, view));
    if (
      mayKeep &&
      !isUnsafe &&
      ((hasWork && source.template.history) || (state && !isReplaced) || (await keepsIndex()))
    ) {
      if (hasOtherRules) this.save({ ...given, rules });
      return [];
    }
    await this.renew(directory, source);
    this.given = this.state = this.written = undefined;
    this.stamp = directory.stamp;
    return isUnsafe ? [say.builtAnew] : given?.hasStaged ? [say.unstaged] : [];
  }

  /**
   * Takes the index from one commit to another with what is staged, as `git switch` does. Returns whether it could.
   * After a drop or a move, that may be what the person has dropped, so only what the new commit holds may stay.
   */
  private async carryIndex(from: HeadRef, to: HeadRef, mayBeDropped: boolean): Promise<boolean> {
    const [old, next] = [from, to].map(({ commit }) => (commit ? quoted(commit) : EMPTY_TREE));
    const script = `reindex read-tree -m -i ${old} ${next}${mayBeDropped ? `; git diff-index --cached --quiet ${next} --` : ''}`;
    const isCarried = Boolean(await this.confined(script).catch(() => undefined));
    await this.read();
    return isCarried;
  }

  /** Lists the refs that the agent has made or moved, which the person's must not replace. */
  private ownRefs(isMoved: boolean): [name: string, id: string][] {
    const { state, given, keepsCommits, standsStill } = this;
    const isOwn = (name: string, id: string) =>
      name === state?.head.branch ? standsStill && !isMoved : given?.refs[name] !== id;
    return [...(state?.refs ?? [])].filter(([name, id]) => name === STASH || (keepsCommits && isOwn(name, id)));
  }

  private async update(source: Source, position: Position, rules: string, isAlone: boolean): Promise<void> {
    const { directory, state, given, written, keepsCommits, hasLeft, wishes } = this;
    const { template } = source;
    const isMoved = given?.moves !== position.moves || (hasLeft && !keepsCommits && isAlone);
    const follows = isMoved ? !(keepsCommits && position.head) : !hasLeft && !(keepsCommits && position.head);
    const terms = JSON.stringify([wishes, follows, !keepsCommits && [...(state?.refs ?? [])]]);
    const isDropped = given?.drops !== position.drops;
    if (!isMoved && !isDropped && written?.source === source && written.terms === terms) return;
    // A command is at work in it, or has wrecked it. The next round tries again.
    if (given && (!state || directory.has('index.lock') || this.stamp !== directory.stamp)) return;

    // A repository that was built anew lacks the agent's commits, so its `HEAD` starts at their base.
    const has = async (id: string) =>
      this.isReal(id) || this.confined(`git cat-file -e ${quoted(id)}`).catch(() => false);
    const own =
      isMoved && position.head && !(await has(position.head.commit))
        ? { ...position.head, commit: position.bases[0] ?? '' }
        : position.head;
    const head = follows ? template.head : isMoved ? own : undefined;
    // The index of the single commit follows the files that come and go.
    const isOutdated = template.history
      ? !isDeepStrictEqual(head, state?.head)
      : written?.source.template.index !== template.index;
    const needsIndex = isMoved || (follows && isOutdated) || (isDropped && state?.hasStaged && !state.unfinished);
    const carries = needsIndex && keepsCommits && state?.hasStaged;
    const isCarried = carries && head && (await this.carryIndex(state.head, head, isMoved || isDropped));
    // A job may have committed meanwhile.
    if (carries && !isDeepStrictEqual(this.state?.head, state.head)) return;
    const persons = refsOf(source, keepsCommits);
    const refs = new Map([...persons, ...this.ownRefs(isMoved)]);
    if (head?.branch && head.commit) refs.set(head.branch, head.commit);
    const config = configOf(source, wishes);
    if (config !== written?.config) await directory.put('config', config);
    await putSurroundings(directory, source, { refs, withHooks: wishes.hooks === true });
    // A ref's own file would win over the list.
    for (const [name, id] of state?.refs ?? [])
      if (refs.get(name) !== id && directory.has(name)) await directory.remove(name);
    for (const name of isMoved ? [...Object.keys(UNFINISHED), 'sequencer'] : [])
      if (directory.has(name)) await directory.remove(name);
    if (head) await putHead(directory, head);
    const getsIndex = needsIndex && !isCarried;
    if (getsIndex) await putIndex(directory, source);
    if (getsIndex && carries) this.news.push(say.unstaged);
    if (follows) this.toldOf = undefined;
    if (isMoved && !follows && position.merging) await directory.put('MERGE_HEAD', asLines([position.merging]));

    this.save({
      head: follows || !given ? template.head : given.head,
      refs: Object.fromEntries(persons),
      moves: position.moves,
      drops: position.drops,
      rules,
    });
    this.written = { source, terms: JSON.stringify([wishes, follows, !keepsCommits && [...refs]]), config };
    this.state = { stashes: [], parents: new Map(), ...state, refs, head: head ?? state?.head ?? template.head };
    if (getsIndex) this.state = { ...this.state, hasStaged: false };
    if (isMoved) this.state = { ...this.state, unfinished: undefined, merging: undefined };
    this.stamp = directory.stamp;
    await directory.outlastTick();
    // Reading also flags the files that are hidden by now.
    if (template.history && !(follows && getsIndex))
      await this.read(getsIndex ? 'reindex read-tree --reset -i HEAD' : undefined);
  }
}
