import { fingerprint } from '../../approvals/refusals.ts';
import { Problem } from '../../base/problem.ts';
import { maskedJson } from '../../base/secrets.ts';
import { type Action, type PrepareContext, PrepareError } from '../../gate/action.ts';
import type { Permit } from '../../gate/permit.ts';
import type { PerformContext, Step, Tool } from '../../gate/tool.ts';
import { badArguments } from '../../messages/outcomes.ts';
import { missingKey } from '../../messages/policy.ts';
import { serverChanged } from '../../messages/upstream.ts';
import { decide } from '../../policy/decide.ts';
import type { Effect } from '../../policy/effects.ts';
import type { Permissions } from '../../policy/permissions.ts';
import { declaresPurpose, describeCall, describeTool } from './describe.ts';
import type { GuardedServer } from './guarded-server.ts';
import { type Listed, listedTools } from './listed.ts';
import { resultOf } from './result.ts';

type Arguments = Record<string, unknown>;

interface Plan {
  readonly tool: string;
  readonly args: Arguments;
}

const DEFAULT_TIMEOUT = 2 * 60_000;
const withoutPurpose = ({ purpose: _, ...args }: Arguments) => args;

function listing(name: string, permissions: Permissions | undefined): Listed {
  const listed = permissions && listedTools(permissions).get(name);
  if (!listed) throw new Error(`${name} is not listed for this role`);
  return listed;
}

type Validator = (args: Arguments) => { errorMessage?: string };
const validators = new WeakMap<object, Validator>();

/** Gives a call's effect. `argumentsFor` gives what would be sent, as an entry's schema has to see it. */
async function effectOf({ server, tool }: Listed, argumentsFor: (schema: Arguments) => Arguments): Promise<Effect> {
  const { AjvJsonSchemaValidator } = await import('@modelcontextprotocol/server/validators/ajv');
  return {
    kind: 'upstream',
    server,
    tool,
    misfit(schema) {
      const validate = validators.get(schema) ?? new AjvJsonSchemaValidator().getValidator(schema);
      validators.set(schema, validate);
      return validate(argumentsFor(schema))
        .errorMessage?.replace(/\bdata\b/g, 'arguments')
        .slice(0, 500);
    },
  };
}

async function prepare(name: string, given: Arguments, context: PrepareContext, server?: GuardedServer) {
  const listed = listing(name, context.auth.policy.accepted);
  const { tool } = listed;
  // Until the server has said whether `purpose` is an argument of its own, the entry's schema is the only witness.
  const unasked = await effectOf(listed, (schema) => (declaresPurpose(schema) ? given : withoutPurpose(given)));
  const definition = await server?.ready(tool, context.signal).catch((error) => {
    throw error instanceof Problem ? new PrepareError(error, [unasked]) : error;
  });

  const usesPurpose = definition !== undefined && declaresPurpose(definition.inputSchema);
  const args = usesPurpose ? given : withoutPurpose(given);
  const effects = [definition ? await effectOf(listed, () => args) : unasked];
  const hasPurpose = typeof given.purpose === 'string' && given.purpose.trim() !== '';
  if (!hasPurpose && !usesPurpose && decide(context.auth, effects).risk === 'high') {
    throw new PrepareError(new Problem('invalid_arguments', badArguments([missingKey('purpose')])), effects);
  }

  const action: Action<Plan> = {
    effects,
    plan: { tool, args },
    subject: maskedJson(server?.upstream.redactor.json(args) ?? args).slice(0, 1000),
    usesPurpose,
    describe: () => describeCall(listed, args, server?.settings),
    verify({ policy }) {
      // A yes to a call on the test database must not reach the one that the policy names by now.
      const now = policy.settings.servers?.[listed.server];
      if (fingerprint(now ?? null) !== fingerprint(server?.settings ?? null))
        throw new Problem('stale', serverChanged(listed.server));
    },
  };
  return action;
}

async function perform({ plan }: Permit<Plan>, run: PerformContext, personWasAsked: boolean, server?: GuardedServer) {
  if (!server) throw new Error('no accepted policy lists this server');
  const { upstream, settings } = server;
  // A question may have been open for long. The server can have died, or changed the tool, since.
  await server.ready(plan.tool, run.signal, !personWasAsked);
  const timeout = settings.timeout ?? DEFAULT_TIMEOUT;
  const reply = await upstream.call(plan.tool, plan.args, {
    signal: run.signal,
    timeout,
    onProgress: ({ progress, total, message }) =>
      run.progress({ progress, total, message: message && upstream.redactor.text(message) }),
  });
  return resultOf(reply, upstream, timeout, run.language);
}

function stepFor(name: string, given: Arguments, server?: GuardedServer): Step<Plan> {
  let personWasAsked = false;
  return {
    async prepare(context) {
      const action = await prepare(name, given, context, server);
      const describe = () => {
        personWasAsked = true;
        return action.describe();
      };
      return { ...action, describe };
    },
    perform: (permit, run) => perform(permit, run, personWasAsked, server),
  };
}

/** Makes the tool `SERVER__TOOL`. Without a `server` it can be judged, and nothing more. */
export function proxiedTool(name: string, server?: GuardedServer): Tool {
  return {
    name,
    offeredTo: (permissions) => listedTools(permissions).has(name),
    describe(permissions) {
      const listed = listing(name, permissions);
      return describeTool(listed, server?.accepted(listed.tool));
    },
    bind: (given) => stepFor(name, given, server),
  };
}
