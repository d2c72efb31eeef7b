import { verbatim } from '../base/text.ts';
import type { Action } from '../gate/action.ts';

/** Makes an action that touches only Duckgate's own records. It is logged, and never asked about. */
export function bookkeeping<Plan>(subject: string, plan: Plan): Action<Plan> {
  return {
    effects: [{ kind: 'bookkeeping' }],
    plan,
    subject,
    denialKeys: [],
    describe: () => ({ summary: verbatim(subject), risks: [], scope: verbatim(subject), previews: [] }),
  };
}
