import { type AuthContext, type CommandEffect, isDenial } from './effects.ts';
import { isAmong, type Opening } from './env-files.ts';
import { rulesWithExtras, soleCommand } from './extras.ts';
import { judgeOutput } from './judge-paths.ts';
import { hidesIgnored, mayNameInside } from './naming.ts';
import { patternSet } from './patterns.ts';
import type { CommandRule, Permissions } from './permissions.ts';
import { isProtected } from './protected.ts';

/** Finds the entries that ask before each read of a file. A command cannot stop to ask, so it must not see it. */
const askingAbout = ({ read }: Permissions, file: string) =>
  read.allow.matching(file).filter(({ ask }) => ask === 'always');

/** Compiles one version of the policy, as it bears on one command. */
function compile(permissions: Permissions, extras: readonly CommandRule[]) {
  const { read, sandbox, commands } = permissions;
  // A role's commands share one working copy, so all of them see what any of their rules may write.
  const written = [...sandbox.outputPaths, ...commands.flatMap((rule) => [...rule.outputPaths, ...rule.writePaths])];
  const writePaths = extras.flatMap((rule) => rule.writePaths);
  const readPaths = patternSet('allow', sandbox.readPaths);
  const exceptions = patternSet('deny', sandbox.exceptPaths);
  const outputs = patternSet('allow', written);
  const claims = patternSet('allow', writePaths);
  const listedAsDenied = (path: string, isFolder: boolean) =>
    read.deny.matching(path, isFolder).some(({ except }) => !except?.covers(path, isFolder));
  const isWithheld = (path: string, isFolder: boolean) =>
    listedAsDenied(path, isFolder) || (!isFolder && askingAbout(permissions, path).length > 0);

  return {
    /** Holds all that the answers below rest on. */
    patterns: [
      permissions.write.allowedPatterns,
      permissions.entries('fs_read').map(({ at, rule, layer, ...entry }) => entry),
      [read.deniedPatterns, sandbox.readProject, sandbox.readPaths, sandbox.exceptPaths, written, writePaths],
      sandbox.envFiles,
    ],
    claims,
    writePaths,
    denied: (path: string, isFolder: boolean) =>
      isAmong(sandbox.envFiles, { path }) ||
      (isWithheld(path, isFolder) && !exceptions.covers(path, isFolder) && !claims.covers(path)),
    readable: (path: string, isFolder: boolean) =>
      read.allow.covers(path, isFolder) || readPaths.covers(path, isFolder),
    alsoShown: (path: string, isFolder: boolean) =>
      outputs.covers(path, isFolder) || (exceptions.covers(path, isFolder) && listedAsDenied(path, isFolder)),
    mayHold: (folder: string) => [read.allow, readPaths, outputs].some((paths) => paths.reachesInto(folder)),
  };
}

/**
 * Answers what one command may see and keep, by path from the root. The sandbox asks this, and has no rules of its own.
 * Its other fields are private, so two views compare as equal exactly when their keys do.
 */
export class CommandView {
  /** Identifies the view. Equal keys promise equal answers, which the sandbox then remembers between commands. */
  readonly key: string;
  /** Says that all that git does not ignore is shown. */
  readonly wholeProject: boolean;
  readonly envFiles: readonly Opening[];
  readonly #auth: AuthContext;
  #shared: CommandView | undefined;
  readonly #words: readonly string[] | undefined;
  readonly #versions: readonly ReturnType<typeof compile>[];

  /** Builds the view of `effect`, or without one, that of a command whose rule has no extras. */
  constructor(auth: AuthContext, effect?: CommandEffect) {
    this.#auth = auth;
    this.#words = effect && soleCommand(auth.policy, effect);
    this.#versions = auth.policy.versions.map((version) =>
      compile(version, effect ? rulesWithExtras(version, effect) : []),
    );
    this.key = [...new Set(this.#versions.map(({ patterns }) => JSON.stringify(patterns)))].join();
    this.wholeProject = auth.policy.allAllow(({ sandbox }) => sandbox.readProject);
    this.envFiles = auth.policy.accepted.sandbox.envFiles.filter(
      (opening) =>
        !isProtected(auth.protectedPlaces, 'read', opening.path) &&
        auth.policy.allAllow(({ sandbox }) => isAmong(sandbox.envFiles, opening)),
    );
  }

  /** Returns what the role's other commands see. It lacks only the denied files that this one's rule may write. */
  get shared(): CommandView {
    const hasClaims = this.#versions.some(({ writePaths }) => writePaths.length > 0);
    this.#shared ??= hasClaims ? new CommandView(this.#auth) : this;
    return this.#shared;
  }

  denied(path: string, isFolder: boolean): boolean {
    if (isProtected(this.#auth.protectedPlaces, 'read', path)) return true;
    return this.#versions.some((version) => version.denied(path, isFolder));
  }

  /** Tests whether it is shown, with the files in each folder on the way. An `ignoredAt` must be named by a pattern. */
  readable(path: string, isFolder: boolean, ignoredAt?: string): boolean {
    if (ignoredAt && this.#auth.policy.versions.some((each) => hidesIgnored(each, path, ignoredAt, isFolder)))
      return false;
    return this.#versions.every((version) => version.readable(path, isFolder));
  }

  /** Tests whether it is shown too, without opening any folder on the way. */
  alsoShown(path: string, isFolder: boolean): boolean {
    return this.#versions.every((version) => version.alsoShown(path, isFolder));
  }

  /** Tests whether something `readable` or `alsoShown` could lie below this folder. */
  mayHold(folder: string, ignoredAt?: string): boolean {
    if (ignoredAt && !this.#auth.policy.allAllow((each) => mayNameInside(each, folder, ignoredAt))) return false;
    return this.#versions.every((version) => version.mayHold(folder));
  }

  /** Tests whether the `write_paths` of the command's rule name it, which makes it a change even if git ignores it. */
  claimed(path: string): boolean {
    return this.#versions.every(({ claims }) => claims.covers(path));
  }

  /** Tests whether `write_paths` name the path, or something in a folder of that name that they spell out. */
  mayClaim(path: string): boolean {
    return (
      this.claimed(path) ||
      this.#versions.every(({ writePaths }) => writePaths.some((each) => each.startsWith(`${path}/`)))
    );
  }

  /** Tests whether `decide` would let it be kept as build output. */
  output(path: string, isFolder: boolean): boolean {
    const place = { real: path, label: path, isFolder };
    return this.#auth.policy.allAllow((version) => !isDenial(judgeOutput(this.#auth, version, place, this.#words)));
  }

  /** Lists the patterns that hide a denied path. A reply gives these, as the path's name may be a secret too. */
  patternsHiding(path: string): string[] {
    return this.#auth.policy.versions
      .flatMap((version) => [...version.read.deny.matching(path, true), ...askingAbout(version, path)])
      .map(({ pattern }) => pattern);
  }
}
