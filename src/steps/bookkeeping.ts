import { Problem } from '../base/problem.ts';
import { verbatim } from '../base/text.ts';
import type { Action, Result } from '../gate/action.ts';
import type { Step } from '../gate/tool.ts';

/** An action that touches only Duckgate's own records. It is logged, and never asked about. */
export function bookkeeping<Plan>(subject: string, plan: Plan): Action<Plan> {
  return {
    effects: [{ kind: 'bookkeeping' }],
    plan,
    subject,
    denialKeys: [],
    describe: () => ({ summary: verbatim(subject), risks: [], scope: verbatim(subject), previews: [] }),
  };
}

/** Takes a step that its call cannot go on without. Gives its text, or throws what stopped it. */
export async function followOrThrow<Plan>(
  follow: (step: Step<Plan>) => Promise<Result & { text: string }>,
  step: Step<Plan>,
) {
  let failure: unknown;
  const noting = async <Value>(work: () => Value | Promise<Value>): Promise<Value> => {
    try {
      return await work();
    } catch (error) {
      failure = error;
      throw error;
    }
  };
  const { status, code, text } = await follow({
    ...step,
    prepare: (context) => noting<Action<Plan>>(() => step.prepare(context)),
    perform: (permit, context) => noting<Result>(() => step.perform(permit, context)),
  });
  if (status !== 'done') throw failure instanceof Problem ? failure : new Problem(code ?? 'cancelled', verbatim(text));
  return text;
}
