import type { Text } from '../../base/text.ts';
import * as say from '../../messages/running.ts';
import type { AuthContext, CommandEffect } from '../../policy/effects.ts';
import { rulesWithExtras } from '../../policy/judge-command.ts';
import { patternSet } from '../../policy/patterns.ts';
import type { CommandRule, Permissions } from '../../policy/permissions.ts';
import { isProtected } from '../../policy/protected.ts';
import type { HiddenBecause, ViewRules } from '../../sandbox/view.ts';

type Shape = Omit<ViewRules, 'key' | 'protected'>;

const serials = new WeakMap<Permissions, number>();
let lastSerial = 0;

function serialOf(permissions: Permissions): number {
  if (!serials.has(permissions)) serials.set(permissions, ++lastSerial);
  return serials.get(permissions) ?? 0;
}

/** The entries that want a question before each read of a file. A command cannot stop to ask, so it must not see it. */
const askingAbout = (read: Permissions['read'], file: string) =>
  read.allow.matching(file).filter(({ ask }) => ask === 'always');

function shapeOf({ read, write, sandbox }: Permissions, extras: readonly CommandRule[]): Shape {
  const readPaths = patternSet('allow', sandbox.readPaths);
  const exceptions = patternSet('deny', sandbox.exceptPaths);
  const outputs = patternSet('allow', [...sandbox.outputPaths, ...extras.flatMap((rule) => rule.outputPaths)]);
  const claims = patternSet(
    'allow',
    extras.flatMap((rule) => rule.writePaths),
  );
  const listedAsDenied = ({ deny }: typeof read, path: string, isFolder: boolean) =>
    deny.matching(path, isFolder).some(({ except }) => !except?.covers(path, isFolder));
  const isWithheld = (path: string, isFolder: boolean) =>
    listedAsDenied(read, path, isFolder) || (!isFolder && askingAbout(read, path).length > 0);

  return {
    wholeProject: sandbox.readProject,
    denied: (path, isFolder) =>
      isWithheld(path, isFolder) && !exceptions.covers(path, isFolder) && !claims.covers(path),
    readable: (path, isFolder) => read.allow.covers(path, isFolder) || readPaths.covers(path, isFolder),
    alsoShown: (path, isFolder) =>
      outputs.covers(path, isFolder) ||
      claims.covers(path) ||
      (exceptions.covers(path, isFolder) && listedAsDenied(read, path, isFolder)),
    mayHold: (folder) => [read.allow, readPaths, outputs, claims].some((paths) => paths.reachesInto(folder)),
    output: (path, isFolder) => outputs.covers(path, isFolder),
    unwritable: (path, isFolder) => listedAsDenied(write, path, isFolder),
    claimed: (path) => claims.covers(path),
  };
}

/** What a command may see and keep. While the policy has edits that are not accepted, both versions must agree. */
export function viewRulesFor(auth: AuthContext, effect: CommandEffect): ViewRules {
  const { permissions, edited, protectedPlaces } = auth;
  const policies = (edited ? [permissions, edited] : [permissions]).map((policy) => ({
    policy,
    extras: rulesWithExtras(policy, effect),
  }));
  const shapes = policies.map(({ policy, extras }) => shapeOf(policy, extras));
  return {
    key: JSON.stringify(policies.map(({ policy, extras }) => [serialOf(policy), extras.map(({ rule }) => rule)])),
    wholeProject: shapes.every((shape) => shape.wholeProject),
    denied: (path, isFolder) =>
      isProtected(protectedPlaces, 'read', path) || shapes.some((shape) => shape.denied(path, isFolder)),
    readable: (path, isFolder) => shapes.every((shape) => shape.readable(path, isFolder)),
    alsoShown: (path, isFolder) => shapes.every((shape) => shape.alsoShown(path, isFolder)),
    mayHold: (folder) => shapes.every((shape) => shape.mayHold(folder)),
    output: (path, isFolder) => shapes.every((shape) => shape.output(path, isFolder)),
    claimed: (path) => shapes.every((shape) => shape.claimed(path)),
    unwritable: (path, isFolder) => shapes.some((shape) => shape.unwritable(path, isFolder)),
    protected: (path) => isProtected(protectedPlaces, 'write', path),
  };
}

/** One line on what the command could not see. What is denied goes by its pattern, as its name may be a secret too. */
export function hiddenNote({ permissions }: AuthContext, hidden: ReadonlyMap<string, HiddenBecause>): Text | undefined {
  const because = (reason: HiddenBecause) => [...hidden].flatMap(([path, why]) => (why === reason ? path : [])).sort();
  const { read } = permissions;
  const patterns = because('denied').flatMap((path) => [...read.deny.matching(path, true), ...askingAbout(read, path)]);
  const groups = [
    [because('unlisted'), permissions.sandbox.readProject ? 'read_paths' : 'read_project: true'],
    [because('ignored'), 'read_paths'],
    [[...new Set(patterns.map(({ pattern }) => pattern))], 'except_paths'],
  ] as const;
  const present = groups.filter(([names]) => names.length > 0);
  return present.length > 0 ? say.hidden(present) : undefined;
}
