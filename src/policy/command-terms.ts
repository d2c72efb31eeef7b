import { DEFAULT_PROCESSES } from '../base/command-limits.ts';
import type { Text } from '../base/text.ts';
import { CommandView } from './command-view.ts';
import { coversDomain } from './domains.ts';
import type { EffectivePolicy } from './effective.ts';
import type { AuthContext, CommandEffect } from './effects.ts';
import { managerOf, rulesWithExtras, soleCommand, withheldExtras } from './extras.ts';
import type { Permissions } from './permissions.ts';

/** Lists what lies outside the sandbox and is within reach all the same. */
export interface NetworkReach {
  readonly domains: readonly string[];
  readonly localPorts: readonly number[];
  readonly publishPorts: readonly number[];
}

/** Holds what the policy's install rules give one package manager. */
export interface InstallTerms {
  readonly program: string;
  readonly domains: readonly string[];
}

/** Holds all that the policy gives a command. It goes into the plan, so nothing asks the policy after the yes. */
export interface CommandTerms extends NetworkReach {
  readonly view: CommandView;
  readonly network: boolean;
  /** Says that its rule has extras, so it gets its own `HOME` and `/tmp`: no earlier command can steer it. */
  readonly fresh: boolean;
  /** Says that its rule has `write_paths` or `output_paths` of its own. */
  readonly writesMore: boolean;
  readonly writePaths: readonly string[];
  readonly outputPaths: readonly string[];
  /** Lists the installs of all the role's rules, whichever rule names this command. */
  readonly installs: readonly InstallTerms[];
  readonly toolchainPaths: readonly string[];
  /** Names the gate's variables that are passed in. */
  readonly variables: readonly string[];
  readonly registryLogins: boolean;
  readonly timeout: number;
  readonly gitHistory: boolean;
  readonly keepsCommits: boolean;
  /** Says that its git runs the person's commit hooks. */
  readonly hooks: boolean;
  /** Limits its processes, as `maxMemory` limits its bytes. Each is undefined where the policy sets none. */
  readonly maxProcesses?: number;
  readonly maxMemory?: number;
  /** Explains why the line does not get the extras of a rule that names one of its commands, and how to get them. */
  readonly withheld: readonly Text[];
  /** Holds the words of the line's one command, if its rule's extras hold. They judge its writes and connections. */
  readonly byCommand?: readonly string[];
  /** Runs in place of the line's usual script, where a rule's extras hold. */
  readonly script?: string;
}

function commonDomains(policy: EffectivePolicy, listed: (version: Permissions) => readonly string[]): string[] {
  const lists = policy.versions.map(listed);
  return [...new Set(lists.flat())].filter((domain) => lists.every((list) => coversDomain(list, domain)));
}

/** Returns what every command of the role gets, whatever its rule. */
export function entryReach(policy: EffectivePolicy): NetworkReach {
  return {
    domains: commonDomains(policy, ({ sandbox }) => sandbox.domains),
    localPorts: policy.common(({ sandbox }) => sandbox.localPorts),
    publishPorts: policy.common(({ sandbox }) => sandbox.publishPorts),
  };
}

function installsOf(policy: EffectivePolicy): InstallTerms[] {
  const rulesOf = ({ commands }: Permissions, program: string) =>
    commands.filter((rule) => managerOf(rule) === program);
  return policy
    .common(({ commands }) => [...new Set(commands.flatMap((rule) => managerOf(rule) ?? []))])
    .map((program) => ({
      program,
      domains: commonDomains(policy, (version) => rulesOf(version, program).flatMap(({ domains }) => domains)),
    }));
}

/** Returns the tightest limit. A version that sets no limit holds the other to the default. */
function limitOf(policy: EffectivePolicy, key: 'maxProcesses' | 'maxMemory', byDefault: number): number | undefined {
  if (policy.versions.every(({ sandbox }) => sandbox[key] === undefined)) return undefined;
  return policy.least(({ sandbox }) => sandbox[key] ?? byDefault);
}

/** Works out what one command may see, write and reach, by every version of the policy in force. */
export function commandTerms(auth: AuthContext, effect: CommandEffect): CommandTerms {
  const { policy } = auth;
  const extras = (version: Permissions) => rulesWithExtras(version, effect);
  const { accepted } = policy;
  const { soleScript } = effect.line;
  const fresh = extras(accepted).length > 0;
  return {
    view: new CommandView(auth, effect),
    network: policy.allAllow((version) => extras(version).some(({ network }) => network)),
    fresh,
    writesMore: extras(accepted).some((rule) => rule.writePaths.length + rule.outputPaths.length > 0),
    // These two are only for the question. An edit can only make them cover less, and `view` has the last word.
    writePaths: extras(accepted).flatMap((rule) => rule.writePaths),
    outputPaths: [accepted.sandbox, ...extras(accepted)].flatMap(({ outputPaths }) => outputPaths),
    installs: installsOf(policy),
    toolchainPaths: policy.common(({ sandbox }) => sandbox.toolchainPaths),
    variables: policy.common(({ sandbox }) => sandbox.env),
    registryLogins: policy.allAllow(({ sandbox }) => sandbox.registryLogins),
    timeout: policy.least(({ sandbox }) => sandbox.timeout),
    gitHistory: policy.allAllow(({ sandbox }) => sandbox.gitHistory),
    keepsCommits: effect.keepsCommits === true,
    hooks: auth.mode === 'draft' && !policy.skipsHooks,
    ...entryReach(policy),
    domains: commonDomains(policy, (version) =>
      [version.sandbox, ...extras(version)].flatMap(({ domains }) => domains),
    ),
    maxProcesses: limitOf(policy, 'maxProcesses', DEFAULT_PROCESSES),
    maxMemory: limitOf(policy, 'maxMemory', Infinity),
    // With no sandbox there is nothing to withhold.
    withheld: effect.confinement.state === 'confined' ? withheldExtras(policy, effect) : [],
    byCommand: soleCommand(policy, effect),
    ...(fresh && soleScript && { script: soleScript }),
  };
}
