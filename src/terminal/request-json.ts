import { NEVER, type Request } from '../approvals/requests.ts';
import { plainLines } from '../base/question.ts';
import type { Language } from '../base/text.ts';
import { renderPreviews } from './question.ts';

/** A request as `pending --json` and the hub's API give it. */
export function requestJson(request: Omit<Request, 'channels' | 'seen'>, language: Language) {
  const { id, serial, tool, role, agent, task, expires, question } = request;
  const { grant = null, save = null, ...lines } = plainLines(question, language);
  const { review } = question;
  return {
    id,
    request: `${id}.${serial}`,
    tool,
    role,
    agent: agent ?? null,
    task,
    ...lines,
    preview: renderPreviews(question.previews, { language, plain: true }).text,
    grant,
    save,
    rule: question.rule ?? null,
    expires: expires === NEVER ? null : new Date(expires).toISOString(),
    ...(review && {
      draft: review.draft,
      files: review.files.map(({ path }) => path),
      checks: review.checks,
      commands: review.commands,
    }),
  };
}
