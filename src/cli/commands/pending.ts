import { openRequests, type Request } from '../../approvals/requests.ts';
import { plainLines } from '../../base/question.ts';
import { type Language, verbatim } from '../../base/text.ts';
import { nothingPending } from '../../messages/commands.ts';
import type { Handler } from '../../terminal/command.ts';
import { renderPreviews, renderRequest } from '../../terminal/question.ts';

function toJson({ id, serial, tool, role, task, expires, question }: Request, language: Language) {
  const { grant = null, ...lines } = plainLines(question, language);
  return {
    id,
    request: `${id}.${serial}`,
    tool,
    role,
    task,
    ...lines,
    preview: renderPreviews(question.previews, { language, plain: true }).text,
    grant: grant,
    rule: question.rule ?? null,
    expires: new Date(expires).toISOString(),
  };
}

export const pending: Handler = ({ project, options, language, say, json }) => {
  const requests = openRequests(project.store);
  if (options.json) return json(requests.map((request) => toJson(request, language)));
  if (requests.length === 0) say(nothingPending);
  for (const request of requests) {
    const exact = `${request.id}.${request.serial}`;
    process.stdout.write(`${renderRequest(request, { language, whole: true }).text}\n`);
    say(verbatim(`\n  duckgate approve ${exact}\n  duckgate deny ${exact}\n`));
  }
};
