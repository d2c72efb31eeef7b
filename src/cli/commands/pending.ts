import { openRequests, type Request } from '../../gate/requests.ts';
import { nothingPending } from '../../messages/commands.ts';
import { type Language, verbatim } from '../../messages/text.ts';
import { visibleLine } from '../../messages/visible.ts';
import type { Handler } from '../command.ts';
import { renderPreviews, renderRequest } from '../terminal/question.ts';

function toJson({ id, serial, tool, role, task, expires, question }: Request, language: Language) {
  return {
    id,
    request: `${id}.${serial}`,
    tool,
    role,
    task,
    risk: question.risk,
    summary: visibleLine(question.summary[language]),
    purpose: visibleLine(question.purpose),
    risks: question.risks.map((risk) => visibleLine(risk[language])),
    scope: visibleLine(question.scope[language]),
    preview: renderPreviews(question.previews, { language, plain: true }).text,
    grant: question.grant ? visibleLine(question.grant[language]) : null,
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
