import { z } from 'zod';
import type { Answer } from '../base/question.ts';

const part = z.enum(['land', 'drop', 'leave']);

/** Checks an answer that comes over HTTP. Whether it fits its request is checked when it is recorded. */
export const answerSchema = z.strictObject({
  choice: z.enum(['yes', 'grant', 'save', 'no']),
  comment: z.string().optional(),
  parts: z.record(z.string(), z.union([part, z.array(part)])).optional(),
  lineComments: z
    .array(
      z.strictObject({ path: z.string(), line: z.int().positive(), side: z.enum(['old', 'new']), text: z.string() }),
    )
    .optional(),
}) satisfies z.ZodType<Answer>;
