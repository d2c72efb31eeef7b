import { openRequests } from '../../approvals/requests.ts';
import { lines, verbatim } from '../../base/text.ts';
import { nothingPending } from '../../messages/commands.ts';
import { draftLine } from '../../messages/draft-commands.ts';
import { finishAnswers } from '../../review/by-person.ts';
import { asItStands } from '../../review/seen.ts';
import { listDrafts } from '../../tasks/drafts.ts';
import type { Handler } from '../../terminal/command.ts';
import { renderRequest } from '../../terminal/question.ts';
import { requestJson } from '../../terminal/request-json.ts';
import { print } from '../../terminal/style.ts';

export const pending: Handler = async ({ project, options, language, say, json }) => {
  for (const ending of await finishAnswers(project)) say(ending);
  const requests = await Promise.all(openRequests(project.store).map((request) => asItStands(project, request)));
  if (options.json) return json(requests.map((request) => requestJson(request, language)));
  if (requests.length === 0) say(nothingPending);
  for (const request of requests) {
    const exact = `${request.id}.${request.serial}`;
    print(renderRequest(request, { language, whole: true }).text);
    const { review, save } = request.question;
    const ways = [
      `approve ${exact}`,
      ...(save ? [`approve ${exact} --save`] : []),
      `deny ${exact}`,
      ...(review ? [`draft review ${review.draft}`] : []),
    ];
    say(verbatim(`\n${ways.map((way) => `  duckgate ${way}\n`).join('')}`));
  }
  for (const draft of listDrafts(project.store)) {
    if (draft.state !== 'submitted') say(lines(draftLine(draft), verbatim(`  duckgate draft review ${draft.id}`)));
  }
};
