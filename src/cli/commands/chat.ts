import { Problem } from '../../base/problem.ts';
import { type EndpointOptions, endpointFor } from '../../chat/endpoint.ts';
import { statOrNothing } from '../../files/paths.ts';
import * as words from '../../messages/chat-setup.ts';
import { unknownRole } from '../../messages/policy.ts';
import { roleNames } from '../../policy/permissions.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Handler, Invocation } from '../../terminal/command.ts';
import { accept } from '../../terminal/commands/policy-accept.ts';
import { hasTerminal } from '../../terminal/style.ts';

interface Options extends EndpointOptions {
  readonly prompt?: string;
  readonly plan?: boolean;
  readonly roleModel?: readonly string[];
  readonly context?: string;
}

const DEFAULT_CONTEXT = 100_000;
const LEAST_CONTEXT = 4000;

function contextOf(given = `${DEFAULT_CONTEXT}`): number {
  if (/^\d{1,9}$/.test(given) && Number(given) >= LEAST_CONTEXT) return Number(given);
  throw new Problem('invalid_arguments', words.badContext(LEAST_CONTEXT));
}

function modelsByRole(pairs: readonly string[], roles: readonly string[]): Map<string, string> {
  return new Map(
    pairs.map((pair) => {
      const [, role, model] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
      if (!role || !model) throw new Problem('invalid_arguments', words.badRoleModel);
      if (!roles.includes(role)) throw new Problem('unknown_role', unknownRole(role, roles));
      return [role, model];
    }),
  );
}

async function offerToWritePolicy(invocation: Invocation): Promise<boolean> {
  invocation.say(words.noPolicyYet(invocation.project.policyFile.name));
  if (!(await confirm(invocation, words.writePolicyNow))) return false;
  const { init } = await import('./init.ts');
  return !(await init({ ...invocation, options: { ...invocation.options, client: [] } }));
}

/** Offers to write a missing policy, or to accept one that does not count yet. False if there is still none that does. */
async function settlePolicy(invocation: Invocation, atTerminal: boolean): Promise<boolean> {
  const { project, say } = invocation;
  if (atTerminal && !statOrNothing(project.policyFile.path)) return offerToWritePolicy(invocation);
  const written = project.policyFile.valid();
  const accepted = project.accepted(written);
  if (accepted === written) return true;
  if (!atTerminal) {
    if (accepted) return true;
    throw new Problem('policy_unaccepted', words.acceptFirst(written.file));
  }
  say(accepted ? words.policyEdited(written.file) : words.policyIsNew(written.file));
  if (!(await accept(invocation))) return true;
  if (!accepted) say(words.comeBack(written.file));
  return accepted !== undefined;
}

export const chat: Handler<Options> = async (given) => {
  // Nothing in a conversation is confirmed in advance, least of all a policy.
  const invocation = { ...given, options: { ...given.options, yes: false } };
  const { options, project } = invocation;
  const atTerminal = hasTerminal();
  const endpoint = endpointFor(options, process.env);
  const context = contextOf(options.context);
  if (options.prompt === undefined && !atTerminal) throw new Problem('no_terminal', words.needsTerminal);
  if (options.prompt?.trim() === '') throw new Problem('invalid_arguments', words.emptyPrompt);
  if (!(await settlePolicy(invocation, atTerminal))) return 1;
  const models = modelsByRole(options.roleModel ?? [], roleNames(project.policies().accepted.data));

  const { Session } = await import('../../chat/session.ts');
  const session = new Session(invocation, { endpoint, models, context, plan: options.plan ?? false, atTerminal });
  try {
    return await (options.prompt === undefined ? session.converse() : session.turn(options.prompt));
  } finally {
    await session.close();
  }
};
