import { attempt } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import { WHY_NOT } from '../../messages/suggest.ts';
import { withAccess } from '../../policy/access.ts';
import { type Policy, parsePolicy } from '../../policy/parse.ts';
import { namesOf } from '../../policy/patterns.ts';
import { type Permissions, permissionsOf, roleNames } from '../../policy/permissions.ts';
import { widenings } from '../../policy/widening.ts';
import { sourceWithAccess } from '../../policy/write-access.ts';
import { withoutAsking, withPatternApart } from '../../policy/write-unasked.ts';
import { innermost, mainCommands } from '../../shell/harmless.ts';
import { parseCommandLine } from '../../shell/parse.ts';
import { matchesPattern, parseCommandPattern } from '../../shell/rules.ts';
import type { Wish } from './wishes.ts';

/** The next edit that a wish needs: the policy's new text, why there is none, or nothing if it is met. */
type Edit = { source: string | undefined } | { whyNot: Text } | undefined;

/** The strictest rule wins, so one more rule would change nothing: each that names the command has to stop asking. */
function forCommand(permissions: Permissions, line: string): Edit {
  const commands = mainCommands(parseCommandLine(line)).map((command) => innermost(command).words);
  const rules = commands.map((words) => permissions.rulesNaming(words));
  if (permissions.anyBash.length > 0) return { whyNot: WHY_NOT.anyCommand };
  if (rules.length === 0 || rules.some((naming) => naming.length === 0)) return { whyNot: WHY_NOT.noLongerAllowed };
  if (rules.flat().some(({ ask, hasExtras }) => ask === 'always' || hasExtras)) return { whyNot: WHY_NOT.alwaysAsked };
  const [asking] = permissions.entries('shell_exec').flatMap(({ at, ask, allowed_commands = [] }) =>
    allowed_commands.flatMap((rule, index) => {
      const isNaming = commands.some((words) => matchesPattern(parseCommandPattern(rule.command), words));
      return isNaming && (rule.ask ?? ask) !== 'never' ? [[...at, 'allowed_commands', index]] : [];
    }),
  );
  return asking && { source: withoutAsking(permissions.policy.source, asking) };
}

/** Only a pattern that reaches no further than the folder did can stop asking. */
function forFolder(permissions: Permissions, folder: string): Edit {
  const covering = permissions.write.allow.matching(folder, true);
  const asking = covering.filter(({ ask }) => ask !== 'never');
  if (covering.length === 0) return { whyNot: WHY_NOT.widerRule };
  if (asking.some(({ ask }) => ask === 'always')) return { whyNot: WHY_NOT.alwaysAsked };
  const isJustIt = (pattern: string) =>
    namesOf('allow', pattern)
      .join('/')
      .replace(/\/\*\*$/, '') === folder;
  if (!asking.every(({ pattern }) => isJustIt(pattern))) return { whyNot: WHY_NOT.widerRule };
  for (const entry of permissions.entries('fs_write').filter(({ ask }) => !ask)) {
    const key = entry.paths ? 'paths' : 'allow_paths';
    const index = (entry[key] ?? []).findIndex(isJustIt);
    if (index >= 0) return { source: withPatternApart(permissions.policy.source, [...entry.at, key, index]) };
  }
  return undefined;
}

function nextEdit(policy: Policy, { role, kind, item }: Wish): Edit {
  if (!roleNames(policy.data).includes(role)) return { whyNot: WHY_NOT.noLongerAllowed };
  if (kind === 'any_command_grant') return policy.data.mode === 'standard' ? { whyNot: WHY_NOT.anyCommand } : undefined;
  if (kind === 'command_grant' || kind === 'folder_grant') {
    // No other mode has grants that `ask: never` could stand in for.
    if (policy.data.mode !== 'standard') return undefined;
    return (kind === 'command_grant' ? forCommand : forFolder)(permissionsOf(policy, role), String(item));
  }
  const access = { [kind]: [item] };
  const given = withAccess(policy, role, access);
  if (given === policy) return { whyNot: WHY_NOT.noLongerAllowed };
  return widenings(policy, given).length > 0 ? { source: sourceWithAccess(policy, role, access) } : undefined;
}

/** The policy as it would meet the wish, or why it cannot. */
function meeting(policy: Policy, wish: Wish): Policy | { whyNot: Text } {
  const edit = attempt(() => nextEdit(policy, wish));
  if (!edit || 'whyNot' in edit) return edit ?? policy;
  const { source } = edit;
  const next = source && attempt(() => parsePolicy(source, policy.file));
  if (!next) return { whyNot: WHY_NOT.layout };
  return wish.kind.endsWith('_grant') ? meeting(next, wish) : next;
}

export interface Additions {
  readonly policy: Policy;
  readonly met: readonly Wish[];
  readonly unmet: readonly (Wish & { readonly whyNot: Text })[];
}

/** A wish that the policy meets already is in neither list. */
export function additionsFor(current: Policy, wishes: readonly Wish[]): Additions {
  let policy = current;
  const met: Wish[] = [];
  const unmet: Additions['unmet'][number][] = [];
  for (const wish of wishes) {
    const next = meeting(policy, wish);
    if ('whyNot' in next) unmet.push({ ...wish, ...next });
    else if (next !== policy) {
      policy = next;
      met.push(wish);
    }
  }
  return { policy, met, unmet };
}
