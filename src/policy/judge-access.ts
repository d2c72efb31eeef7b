import * as say from '../messages/access.ts';
import { deniedCommand, outsideTask } from '../messages/verdicts.ts';
import { isGitCommand, isLocalGitCommand, needsRemote } from '../shell/git-advice.ts';
import { matchesPattern, parseCommandPattern } from '../shell/rules.ts';
import { type Access, partsOf, requestableKeys, targetOf } from './access.ts';
import { type AuthContext, type Denial, type Finding, isDenial, type WriteEffect } from './effects.ts';
import { judgeWrite, pathDenial, taskDenial } from './judge-paths.ts';
import { deepSampleOf, expand, sampleOf } from './patterns.ts';
import type { Permissions } from './permissions.ts';
import { isProtected } from './protected.ts';

// This file judges what `may_request` puts to the person: a request for access, and a change to an unlisted path.

function uselessPath(auth: AuthContext, permissions: Permissions, use: 'read' | 'write', pattern: string): Denial[] {
  const samples = expand(pattern).flatMap((form) => [sampleOf(form), deepSampleOf(form)]);
  const denials = samples.map((real) => {
    const place = { real, label: pattern, isFolder: true };
    return pathDenial(auth, permissions, use, place) ?? (use === 'write' ? taskDenial(auth, place) : undefined);
  });
  return denials.every((denial) => denial !== undefined) ? denials.slice(0, 1) : [];
}

function uselessCommand(auth: AuthContext, permissions: Permissions, command: string): Denial[] {
  const { words } = parseCommandPattern(command);
  if (
    isGitCommand(words) &&
    !(permissions.sandbox.gitHistory && (isLocalGitCommand(words) || (auth.mode === 'draft' && !needsRemote(words))))
  )
    return [{ code: 'use_git_tool', reason: say.gitNotRequestable(command) }];
  const hit = permissions.denialOf(words);
  if (hit) {
    const reason = deniedCommand(command, hit.source, permissions.commandSources);
    return [{ code: 'denied_command', reason, rule: hit.rule }];
  }
  return auth.tasks
    .filter(({ commands }) => commands && !commands.some((pattern) => matchesPattern(pattern, words)))
    .map(({ id, commandPatterns = [] }) => ({
      code: 'outside_task',
      reason: outsideTask(`\`${command}\``, id, commandPatterns),
    }));
}

function portsTwice({ sandbox }: Permissions, { ports = [], publish_ports = [] }: Access): Denial[] {
  const local = [...sandbox.localPorts, ...ports];
  return [...sandbox.publishPorts, ...publish_ports]
    .filter((port) => local.includes(port))
    .map((port) => ({ code: 'not_allowed', reason: say.portBothWays(port) }));
}

/**
 * Judges a request for access. A denial only spares the person a question whose yes would change nothing: it guards
 * nothing, as each action is judged when it is tried.
 */
export function judgeAccess(auth: AuthContext, permissions: Permissions, access: Access): Finding[] {
  const rule = permissions.policy.ruleAt(['may_request']);
  const requestable = requestableKeys(permissions);
  const [stray] = partsOf(access).find(([key]) => !requestable.includes(key)) ?? [];
  if (stray) return [{ code: 'not_allowed', reason: say.notRequestable(stray, requestable), rule }];
  const { read_paths = [], write_paths = [], commands = [] } = access;
  return [
    ...read_paths.flatMap((pattern) => uselessPath(auth, permissions, 'read', pattern)),
    ...write_paths.flatMap((pattern) => uselessPath(auth, permissions, 'write', pattern)),
    ...commands.flatMap((command) => uselessCommand(auth, permissions, command)),
    ...(access.env_files ?? []).flatMap(({ path }) =>
      isProtected(auth.protectedPlaces, 'read', path) ? uselessPath(auth, permissions, 'read', path) : [],
    ),
    ...portsTwice(permissions, access),
    { risk: 'high', rule, needsPerson: { code: 'needs_person', reason: say.accessNeedsPerson } },
  ];
}

/** Judges a write to an unlisted path. In a draft it waits for review, unless a command with extras would see it. */
export function judgeOffered(
  auth: AuthContext,
  permissions: Permissions,
  { place, byCommand, reachesExtras }: WriteEffect,
): Finding[] {
  const findings = judgeWrite(auth, permissions, place, byCommand);
  const unlisted = findings.filter(isDenial).find(({ code }) => code === 'not_allowed');
  if (!unlisted || taskDenial(auth, place) || !requestableKeys(permissions).includes('write_paths')) return findings;
  const rule = permissions.policy.ruleAt(['may_request']);
  if (auth.mode !== 'draft' || reachesExtras) return [{ risk: 'high', rule, needsPerson: unlisted }];
  return [{ risk: 'high', rule, ask: targetOf(permissions, 'write_paths')?.ask, noGrant: true }];
}
