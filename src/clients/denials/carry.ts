// A client's denials bind only its own tools. Once those are off they bind nothing, unless the policy says the same.
import { attempt } from '../../base/problem.ts';
import { allowedGitOperations } from '../../policy/judge-services.ts';
import { GIT_OPERATIONS } from '../../policy/names.ts';
import { type Policy, parsePolicy } from '../../policy/parse.ts';
import { checkPattern, expand, patternSet, sampleOf } from '../../policy/patterns.ts';
import type { Permissions } from '../../policy/permissions.ts';
import type { KeyPath } from '../../policy/schema.ts';
import { everyoneIn } from '../../policy/stages.ts';
import { withItems } from '../../policy/write-access.ts';
import { type DeniedCommand, parseDeniedCommand } from '../../shell/rules.ts';
import type { ClientDenial } from './denial.ts';

/** Items for one list of the policy. */
type Addition = readonly [list: KeyPath, items: readonly string[]];

const REACHING_FILES = ['fs_read', 'fs_write', 'shell_exec'] as const;

/** Paths that a pattern denies: near and far, as a denial of one level must not pass for one of all. */
function samplesOf(pattern: string): string[] {
  return expand(pattern).flatMap((form) => {
    const anchored = /\/./.test(form) ? form : `**/${form}`;
    const whole = anchored.replace(/\/$/, '/**');
    return [whole.replaceAll('**/', ''), whole.replaceAll('**', '_/_')].map(sampleOf);
  });
}

/** Nothing, if it cannot be said or an exception for commands would outlast it. */
function pathAdditions(permissions: Permissions, access: 'read' | 'write', pattern: string): Addition[] | undefined {
  checkPattern(pattern);
  if (REACHING_FILES.every((tool) => permissions.entries(tool).length === 0)) return [];
  const samples = samplesOf(pattern);
  const denied = patternSet('deny', [pattern]);
  const overlaps = (exceptions: readonly string[]) =>
    samples.some((path) => patternSet('deny', exceptions).covers(path)) ||
    exceptions.some((exception) => denied.covers(sampleOf(exception)));
  const holding = permissions[access].denied.flatMap((denial) => (overlaps(denial.except) ? [] : denial.pattern));
  if (samples.every((path) => patternSet('deny', holding).covers(path))) {
    return access === 'read' && overlaps(permissions.sandbox.exceptPaths) ? undefined : [];
  }
  const [writer] = permissions.entries('fs_write');
  if (access === 'read') return [[['deny_paths'], [pattern]]];
  return writer ? [[[...writer.at, 'deny_paths'], [pattern]]] : [];
}

/** The `git` tool takes no flags, so it can do only what a command without any does. */
function operationsOf({ program, flags, operands }: DeniedCommand): readonly string[] | undefined {
  if (program !== 'git' || flags.length > 0) return [];
  const [subcommand, more] = operands;
  if (subcommand === undefined) return GIT_OPERATIONS;
  const operation = ['checkout', 'switch'].includes(subcommand) ? 'branch' : subcommand;
  if (!GIT_OPERATIONS.some((known) => known === operation)) return [];
  // `git push origin main` is part of an operation, and an operation can only be denied whole.
  return more === undefined ? [operation] : undefined;
}

function commandAdditions(permissions: Permissions, command: string): Addition[] | undefined {
  const denied = parseDeniedCommand(command);
  const { program, flags, operands } = denied;
  const operations = operationsOf(denied);
  if (!operations || (program === 'gh' && operands.length > 0 && 'pr create'.startsWith(operands.join(' '))))
    return undefined;
  const [[shell], [git]] = [permissions.entries('shell_exec'), permissions.entries('git')];
  const additions: Addition[] = [];
  if (shell && !permissions.denialOf([program, ...operands, ...flags])) {
    additions.push([[...shell.at, 'deny_commands'], [command]]);
  }
  const open = allowedGitOperations(permissions).filter((operation) => operations.includes(operation));
  if (git && open.length > 0) additions.push([[...git.at, 'deny_operations'], open]);
  return additions;
}

/** What the policy lacks, at any stage and for any role. Nothing, if no addition would do. */
function lacking(policy: Policy, denial: ClientDenial): Addition[] | undefined {
  if (denial.kind === 'moot') return [];
  const found = everyoneIn(policy).map((permissions) =>
    attempt(() => {
      if ('command' in denial) return commandAdditions(permissions, denial.command);
      return 'path' in denial ? pathAdditions(permissions, denial.kind, denial.path) : undefined;
    }),
  );
  return found.every((additions) => additions !== undefined) ? found.flat() : undefined;
}

export interface Carried {
  readonly policy: Policy;
  /** The denials that it gained. */
  readonly added: readonly ClientDenial[];
  /** Those that it does not hold even now. */
  readonly unfit: readonly ClientDenial[];
}

/** The policy with the denials written in. It only ever narrows. */
export function carryDenials(written: Policy, denials: readonly ClientDenial[]): Carried {
  let policy = written;
  const added: ClientDenial[] = [];
  const unfit: ClientDenial[] = [];
  for (const denial of denials) {
    const before = policy;
    let additions = lacking(policy, denial);
    // One at a time, as an addition to one stage also serves the later ones.
    for (let first = additions?.[0]; first; first = additions?.[0]) {
      const source = withItems(policy.source, ...first);
      const next = source === undefined ? undefined : attempt(() => parsePolicy(source, policy.file));
      const left = next && lacking(next, denial);
      const helps = next && JSON.stringify(left?.[0]) !== JSON.stringify(first);
      if (helps) policy = next;
      additions = helps ? left : undefined;
    }
    if (!additions) unfit.push(denial);
    if (policy !== before) added.push(denial);
  }
  return { policy, added, unfit };
}
