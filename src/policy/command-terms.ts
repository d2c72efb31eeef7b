import { CommandView } from './command-view.ts';
import type { AuthContext, CommandEffect } from './effects.ts';
import { rulesWithExtras } from './judge-command.ts';
import type { Permissions } from './permissions.ts';

/** All that the policy gives one command. It goes into the plan, so nothing asks the policy after the yes. */
export interface CommandTerms {
  readonly view: CommandView;
  readonly network: boolean;
  /** Its rule has extras, so it gets a `HOME` and `/tmp` of its own: nothing left by an earlier command can steer it. */
  readonly fresh: boolean;
  readonly writePaths: readonly string[];
  readonly outputPaths: readonly string[];
  readonly toolchainPaths: readonly string[];
  /** Names of the gate's variables that are passed in. */
  readonly variables: readonly string[];
  readonly timeout: number;
}

export function commandTerms(auth: AuthContext, effect: CommandEffect): CommandTerms {
  const { policy } = auth;
  const extras = (version: Permissions) => rulesWithExtras(version, effect);
  const { accepted } = policy;
  return {
    view: new CommandView(auth, effect),
    network: policy.allAllow((version) => extras(version).some(({ network }) => network)),
    fresh: extras(accepted).length > 0,
    // For the question. An edit can only make these two cover less, and `view` has the last word.
    writePaths: extras(accepted).flatMap((rule) => rule.writePaths),
    outputPaths: [accepted.sandbox, ...extras(accepted)].flatMap(({ outputPaths }) => outputPaths),
    toolchainPaths: policy.common(({ sandbox }) => sandbox.toolchainPaths),
    variables: policy.common(({ sandbox }) => sandbox.env),
    timeout: policy.least(({ sandbox }) => sandbox.timeout),
  };
}
