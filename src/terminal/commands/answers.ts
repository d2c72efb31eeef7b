import { reopen as liftRefusal } from '../../approvals/refusals.ts';
import { answerRequest, serialOf } from '../../approvals/requests.ts';
import { Problem } from '../../base/problem.ts';
import type { Answer } from '../../base/question.ts';
import { compose, verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as words from '../../messages/commands.ts';
import { noGrants, noRefusals, noSuchRefusal, refusalLine, reopened } from '../../messages/permissions.ts';
import { revokeAndTell } from '../../records/grants.ts';
import { refusalRecords } from '../../records/refusals.ts';
import { endingOf } from '../../review/by-person.ts';
import { activeGrants } from '../../tasks/active-grants.ts';
import type { Handler, Invocation } from '../command.ts';
import { withInstallShown } from '../install-progress.ts';

async function answer({ args: [id = ''], project, say, language }: Invocation, given: Answer): Promise<number> {
  const serial = serialOf(project.store, id);
  // These commands show no checks.
  const question = answerRequest(project.store, serial, { ...given, ticks: [] }, 'inbox');
  say(compose((language) => visibleLine(question.summary[language])));
  const ending = question.review && (await withInstallShown(project, language, endingOf(project, serial)));
  say(ending?.text ?? words.acknowledge(given.choice, question.grant));
  return ending?.failed ? 1 : 0;
}

export const approve: Handler<{ grant?: boolean; save?: boolean }> = (invocation) => {
  const { grant, save } = invocation.options;
  return answer(invocation, { choice: save ? 'save' : grant ? 'grant' : 'yes' });
};

export const deny: Handler<{ message?: string }> = (invocation) =>
  answer(invocation, { choice: 'no', comment: invocation.options.message });

export const reopen: Handler = ({ args: [id], project: { store }, options, say, json }) => {
  if (id !== undefined) {
    if (!liftRefusal(store, id)) throw new Problem('not_found', noSuchRefusal(id));
    return say(reopened(id));
  }
  const refusals = refusalRecords(store);
  if (options.json)
    return json(refusals.map(({ id, task, label, comment }) => ({ id, task, subject: label, comment })));
  if (refusals.length === 0) say(noRefusals);
  for (const refusal of refusals) say(refusalLine(refusal));
};

export const grants: Handler = ({ project: { store }, options, language, say, json }) => {
  const active = activeGrants(store);
  if (options.json) {
    return json(
      active.map(({ id, task, label, created }) => ({
        id,
        task,
        scope: label[language],
        time: new Date(created).toISOString(),
      })),
    );
  }
  if (active.length === 0) say(noGrants);
  for (const { id, label } of active) say(verbatim(`${id}  ${visibleLine(label[language])}`));
};

export const revoke: Handler = ({ args: [id = ''], project: { store }, say }) => {
  say(revokeAndTell(store, id));
};
