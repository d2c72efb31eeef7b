import { Problem } from '../base/problem.ts';
import { type InformedAnswer, type Review, ticksOf } from '../base/question.ts';
import { maskSecrets } from '../base/secrets.ts';
import { badParts, tooManyComments } from '../messages/reviews.ts';

const MOST_COMMENTS = 200;
const LONGEST_COMMENT = 2000;

// A review's comments stay in the store for an agent that comes later, so they are masked.
const kept = (comment: string) => maskSecrets(comment.trim()).slice(0, LONGEST_COMMENT);

/** Returns the answer as it is stored. Throws unless its parts fit the review: a misread part must not land. */
export function checkedAnswer({ files, checks }: Review, answer: InformedAnswer): InformedAnswer {
  // An answer that names no ticks was given to the question as it was asked.
  const { choice, comment, parts, lineComments = [], ticks = ticksOf(checks) } = answer;
  const hunkCounts = new Map(files.map(({ path, hunks }) => [path, hunks]));
  for (const [path, part] of Object.entries(parts ?? {})) {
    const hunks = hunkCounts.get(path);
    const fits = hunks !== undefined && (!Array.isArray(part) || (hunks > 0 && part.length === hunks));
    const isKnown = [part].flat().every((each) => ['land', 'drop', 'leave'].includes(each));
    if (!fits || !isKnown) throw new Problem('invalid_arguments', badParts(path));
  }
  if (lineComments.length > MOST_COMMENTS)
    throw new Problem('invalid_arguments', tooManyComments(lineComments.length, MOST_COMMENTS));
  const stray = lineComments.find(({ path }) => !hunkCounts.has(path));
  if (stray) throw new Problem('invalid_arguments', badParts(stray.path));
  return {
    choice: choice === 'yes' ? 'yes' : 'no',
    ticks,
    comment: comment && kept(comment),
    parts: choice === 'yes' ? parts : undefined,
    lineComments: lineComments.map(({ path, line, side, text }) => ({ path, line, side, text: kept(text) })),
  };
}
