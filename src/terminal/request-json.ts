import type { Request } from '../approvals/requests.ts';
import { plainLines } from '../base/question.ts';
import type { Language } from '../base/text.ts';
import { renderPreviews } from './question.ts';

/** A request as `pending --json` and the hub's API give it. */
export function requestJson(request: Omit<Request, 'channels' | 'seen'>, language: Language) {
  const { id, serial, tool, role, task, expires, question } = request;
  const { grant = null, ...lines } = plainLines(question, language);
  return {
    id,
    request: `${id}.${serial}`,
    tool,
    role,
    task,
    ...lines,
    preview: renderPreviews(question.previews, { language, plain: true }).text,
    grant,
    rule: question.rule ?? null,
    expires: new Date(expires).toISOString(),
  };
}
