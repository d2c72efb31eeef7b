import type { Context } from 'hono';
import { z } from 'zod';
import { Problem } from '../../base/problem.ts';
import { badRequest } from '../../messages/page.ts';

export const counter = z.coerce.number().int().positive();

/** Checks a request's input against a schema, or throws `bad_request`. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Problem('bad_request', badRequest(z.prettifyError(error)));
  return data;
}

export const bodyOf = (context: Context) => context.req.json().catch(() => undefined);
