import { mayNow, opens, readsDenied } from '../../messages/secrets.ts';
import * as say from '../../messages/widening.ts';
import { mayNeedNoRule } from '../../shell/harmless.ts';
import { isAmong } from '../env-files.ts';
import { addsToBranch, allowedGitOperations, gitRisk, listedBranches } from '../judge-services.ts';
import type { CommandRule, PathRules, Permissions } from '../permissions.ts';
import { allowances } from './allowances.ts';
import { type Change, type Compare, newItems, possiblyWidens, unlessWithin, widens } from './compare.ts';
import { ALLOW_PATTERNS, COMMANDS, DENIED_COMMANDS, DENY_PATTERNS, EXACT, type Sets, UPSTREAM_CALLS } from './sets.ts';

// This file compares the keys of a role's tools that need more than a flag, a list or a limit.

type Access = 'read' | 'write';
type Denied = PathRules['denied'][number];

const patternsOf = (rules: readonly { pattern: string }[]) => rules.map(({ pattern }) => pattern);

export const allowedPaths = (access: Access) =>
  allowances(
    (permissions, key) =>
      permissions[access].allowed.map(({ pattern, ask }) => ({
        item: pattern,
        label: `${key} ${pattern}`,
        risk: access === 'read' ? 'low' : 'high',
        ask,
      })),
    ALLOW_PATTERNS,
  );

const alwaysAsked = ({ allowed }: PathRules) => patternsOf(allowed.filter(({ ask }) => ask === 'always'));
const overlapsAny = (pattern: string, others: readonly string[]) =>
  others.some((other) => ALLOW_PATTERNS.overlap(pattern, other));

/** Lists the patterns that had `ask: always`, and may not have it now. */
function noLongerAlwaysAsked(before: PathRules, after: PathRules): string[] {
  const isKept = ALLOW_PATTERNS.within(alwaysAsked(after));
  return alwaysAsked(before).filter((pattern) => isKept(pattern) !== 'yes');
}

/** Reports a lost `ask: always` on reads, which also hid files from commands and guarded listings on the way. */
export const alwaysAskedReads: Compare<Permissions> = (before, after, key) =>
  noLongerAlwaysAsked(before.read, after.read).flatMap((pattern) => {
    if (after.commands.length > 0) return [widens(say.commandsMaySee(after.role, pattern))];
    return overlapsAny(pattern, alwaysAsked(after.read)) ? [possiblyWidens(`${key} (${pattern})`)] : [];
  });

/** Reports a lost `ask: always` on writes, which also held for what a command's own `write_paths` allow. */
export const alwaysAskedWrites: Compare<Permissions> = (before, after, key) => {
  const ofCommands = after.commands.flatMap(({ writePaths }) => writePaths);
  return noLongerAlwaysAsked(before.write, after.write)
    .filter((pattern) => overlapsAny(pattern, ofCommands))
    .map((pattern) => possiblyWidens(`${key} (${pattern})`));
};

/** Tests whether `denials` deny all that a denial does. One with a further exception cannot stand in for it. */
function deniedBy(denials: readonly Denied[]) {
  const byExceptions = new Map<string, ReturnType<Sets<string>['within']>>();
  return ({ pattern, except }: Denied) => {
    const key = JSON.stringify(except);
    let isDenied = byExceptions.get(key);
    if (!isDenied) {
      const isExcepted = DENY_PATTERNS.within(except);
      const asStrict = denials.filter((other) => other.except.every((each) => isExcepted(each) === 'yes'));
      isDenied = DENY_PATTERNS.within(patternsOf(asStrict));
      byExceptions.set(key, isDenied);
    }
    return isDenied(pattern);
  };
}

export function deniedPaths(access: Access): Compare<Permissions> {
  return (before, after, key) => {
    const isStillDenied = deniedBy(after[access].denied);
    return before[access].denied.flatMap((denied) => {
      const answer = isStillDenied(denied);
      if (answer === 'yes') return [];
      const except = after[access].denied.find(({ pattern }) => pattern === denied.pattern)?.except;
      return unlessWithin(
        answer,
        `${key} ${denied.pattern}`,
        say.denialLifted(after.role, access, denied.pattern, except),
      );
    });
  };
}

export const exceptions: Compare<Permissions> = (before, { role, sandbox }, key) => {
  const wasExcepted = DENY_PATTERNS.within(before.sandbox.exceptPaths);
  return sandbox.exceptPaths.flatMap((pattern) =>
    unlessWithin(wasExcepted(pattern), `${key} ${pattern}`, mayNow(role, readsDenied(pattern))),
  );
};

export const envFiles: Compare<Permissions> = (before, { role, sandbox }) =>
  sandbox.envFiles.flatMap((each) => (isAmong(before.sandbox.envFiles, each) ? [] : widens(mayNow(role, opens(each)))));

/** Reports files that a new denial shows: commands see what is both denied and excepted, even if git ignores it. */
export const newlyShown: Compare<Permissions> = (before, after) => {
  const wasDenied = deniedBy(before.read.denied);
  const added = after.read.denied.filter((denied) => wasDenied(denied) !== 'yes');
  const shown = after.sandbox.exceptPaths.filter(
    (pattern) =>
      before.sandbox.exceptPaths.length > 0 &&
      added.some((denied) => DENY_PATTERNS.overlap(denied.pattern, pattern)) &&
      wasDenied({ pattern, except: [] }) !== 'yes',
  );
  return shown.map((pattern) => widens(say.commandsMaySee(after.role, pattern)));
};

const listedCommands = allowances(
  ({ commands }, key) =>
    commands.map(({ pattern, source, ask, hasExtras }) => ({
      item: pattern,
      label: `${key} ${source}`,
      risk: 'high',
      ask,
      noGrant: hasExtras,
    })),
  COMMANDS,
);

export const allowedCommands: Compare<Permissions> = (before, after, key) => {
  // Under `*`, a rule that names a filter such as `grep` is asked about as it says. Without `*`, filters need no rule.
  const losesAnyBash = before.anyBash.length > 0 && after.anyBash.length === 0;
  const asksLess = (now: CommandRule, old: CommandRule) =>
    now.ask !== old.ask && (now.ask === 'never' || old.ask === 'always');
  const filtersMayPass =
    losesAnyBash && after.commands.some((now) => before.commands.some((old) => asksLess(now, old)));
  // A rule that names `echo` or `timeout` is asked about too. Once it goes, the other command's rule speaks alone.
  const ridersMayPass = before.commands.some(
    (old) =>
      mayNeedNoRule(old.pattern.words[0]) &&
      rulesCovering(after, old).length === 0 &&
      after.commands.some((now) => old.hasExtras || asksLess(now, old)),
  );
  // With no sandbox, `*` still has its say about a named command, but only if it has extras.
  const insists = ({ anyBash }: Permissions) => anyBash.some(({ ask, hasExtras }) => ask === 'always' && hasExtras);
  const namedMayPass = insists(before) && !insists(after) && after.commands.length > after.anyBash.length;
  const mayPass = filtersMayPass || ridersMayPass || namedMayPass;
  return [...listedCommands(before, after, key), ...(mayPass ? [possiblyWidens(key)] : [])];
};

/** Reports a name gone from `env`: under `*`, a line that sets it loses its rule's extras, so a grant can cover it. */
export const extrasLost: Compare<Permissions> = (before, after, key) => {
  const matters = after.anyBash.length > 0 && before.commands.some(({ hasExtras }) => hasExtras);
  const lost = matters ? before.sandbox.env.filter((name) => !after.sandbox.env.includes(name)) : [];
  return lost.map((name) => possiblyWidens(`${key} ${name}`));
};

export const deniedCommands: Compare<Permissions> = (before, after, key) => {
  const isStillDenied = DENIED_COMMANDS.within(after.deniedCommands.map(({ denied }) => denied));
  return before.deniedCommands.flatMap(({ denied, source }) =>
    unlessWithin(isStillDenied(denied), `${key} ${source}`, say.denialLifted(after.role, 'run', source)),
  );
};

/** Lists the rules that are sure to apply whenever `rule` does. */
const rulesCovering = ({ commands }: Permissions, rule: CommandRule) =>
  commands.filter(({ pattern }) => COMMANDS.within([pattern])(rule.pattern) === 'yes');

/** Compares a list that a command's own rule carries. Each item that this command did not have widens. */
export function ofEachCommand(
  read: (rule: CommandRule) => readonly string[],
  sets: Pick<Sets<string>, 'within'> = EXACT,
): Compare<Permissions> {
  return (before, after, key) =>
    after.commands
      .filter((rule) => read(rule).length > 0)
      .flatMap((rule) => {
        const label = (item: string) => `${[key, item].join(' ').trimEnd()} (${rule.source})`;
        return newItems(rulesCovering(before, rule).flatMap(read), read(rule), sets, label);
      });
}

/** Reports paths that leave a rule's `write_paths`: those are always reviewed, and `fs_write` may be laxer. */
export const unclaimed: Compare<Permissions> = (before, after, key) =>
  before.commands.flatMap((rule) => {
    if (rule.writePaths.length === 0 || !after.commands.some(({ pattern }) => COMMANDS.overlap(pattern, rule.pattern)))
      return [];
    const isClaimed = ALLOW_PATTERNS.within(rulesCovering(after, rule).flatMap(({ writePaths }) => writePaths));
    return rule.writePaths
      .filter((path) => isClaimed(path) !== 'yes' && overlapsAny(path, after.write.allowedPatterns))
      .map((path) => possiblyWidens(`${key} ${path} (${rule.source})`));
  });

export const gitOperations = allowances((permissions, key) => {
  const allowed = allowedGitOperations(permissions);
  return permissions
    .entries('git')
    .flatMap(({ allowed_operations = [], ask }) =>
      allowed_operations
        .filter((operation) => allowed.includes(operation))
        .map((item) => ({ item, label: `${key} ${item}`, risk: gitRisk(item), ask, noGrant: true }) as const),
    );
}, EXACT);

/** Reports each branch that loses its protection, if the role can add to branches at all. */
export const protectedBranches: Compare<Permissions> = (before, after, key) => {
  if (!allowedGitOperations(after).some(addsToBranch)) return [];
  const [old, now] = [before, after].map(listedBranches);
  if (!old && !now) return [];
  const defaults = ['main', 'master'];
  const isProtected = DENY_PATTERNS.within((now ?? defaults).map((pattern) => `/${pattern}`));
  const changes = (old ?? defaults).flatMap((pattern): Change[] => {
    const answer = isProtected(`/${pattern}`);
    // A listed `main` also protects `main/x`, which the default does not.
    return unlessWithin(
      answer === 'yes' && !now ? 'maybe' : answer,
      `${key} ${pattern}`,
      say.branchUnprotected(after.role, pattern),
    );
  });
  const losesDefault = !old && isProtected('/**') !== 'yes' && !now?.includes('*');
  return losesDefault ? [...changes, widens(say.defaultBranchUnprotected(after.role))] : changes;
};

export const pullRequests = allowances(
  ({ entries, role }) =>
    entries('pr_create').map(({ ask }) => ({
      item: '',
      label: `${role}: pr_create`,
      risk: 'high',
      ask,
      noGrant: true,
    })),
  EXACT,
);

export const upstreamTools = allowances(
  ({ entries }, key) =>
    entries('mcp').flatMap(({ server, tools, arguments: schema, risk = 'high', ask }) =>
      tools.map((tool) => ({
        item: { server, tool, schema },
        label: `${key} ${server}/${tool}${schema ? ' (arguments)' : ''}`,
        risk,
        ask,
        noGrant: true,
      })),
    ),
  UPSTREAM_CALLS,
);
