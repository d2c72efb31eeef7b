import { accessKeys } from '../../approvals/refusals.ts';
import { remembered } from '../../base/remembered.ts';
import type { SpawnedCall } from '../../gate/action.ts';
import type { PerformContext } from '../../gate/tool.ts';
import * as say from '../../messages/access.ts';
import { mayIOpenRegistry } from '../../messages/toolchains.ts';
import { partsOf } from '../../policy/access.ts';
import type { InstallTerms } from '../../policy/command-terms.ts';
import { isOpen } from '../../policy/extras.ts';
import { bookkeeping } from '../bookkeeping.ts';

const openQuestionsOf = remembered((_session: object) => new Map<string, SpawnedCall>());

/**
 * Asks whether the task may reach an install rule's hosts, because one of its `commands` tries to. It is a request for
 * access like any other. Commands that try meanwhile share the question.
 */
export function askForRegistry(
  context: PerformContext,
  { program, domains }: InstallTerms,
  commands: readonly string[],
) {
  const { session } = context;
  const open = openQuestionsOf(session);
  const key = [session.taskId, ...domains].join(' ');
  const known = open.get(key);
  if (known) return known;

  const access = { domains };
  const call = context.spawn('request_access', {
    interrupts: true,
    prepare: ({ auth }) => ({
      ...bookkeeping(`domains: ${domains.join(', ')}`, undefined),
      // Another command's question may have been answered since this one started.
      ...(!auth.policy.allAllow((version) => isOpen(version, domains)) && {
        effects: [{ kind: 'access', access }],
        denialKeys: accessKeys(access),
      }),
      describe: () => ({
        summary: mayIOpenRegistry(program, domains),
        risks: [say.RISKS.domains],
        scope: say.scope(auth.mode),
        previews: commands.map((body) => ({ kind: 'command', title: 'bash', body })),
      }),
    }),
    perform: () => ({ text: say.given(partsOf(access)) }),
  });
  open.set(key, call);
  void call.outcome.finally(() => open.delete(key));
  return call;
}
